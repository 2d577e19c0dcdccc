#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "compiler/abi.h"

namespace clscope::compiler {

/// An object file, loaded into this process by ORC until this is destroyed.
class LinkedCode {
 public:
  /// Throws std::runtime_error if the object is damaged or needs an unknown symbol.
  LinkedCode(std::string_view object, const char* entry, std::span<const abi::HostFunction> hostFunctions);
  ~LinkedCode();

  void* entry() const { return entry_; }

 private:
  struct Library;

  std::unique_ptr<Library> library_;
  void* entry_ = nullptr;
};

}  // namespace clscope::compiler
