#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "recording/emulator.h"
#include "recording/model.h"

namespace clscope::recording {

/// A value or a memory object, in the kernel's own terms.
struct Subject {
  std::string name;
  Layout layout;
  bool isArray = true;
  uint64_t origin = 0;  ///< The byte at which element 0 starts.
  std::optional<Image> image;
  Range bytes{0, UINT64_MAX};  ///< The part that is read in these terms.
};

/// The first argument through which the launch reaches one of its memory objects, if one does.
std::optional<size_t> argumentFor(const Launch& launch, size_t memory);
std::string argumentName(const Launch& launch, size_t argument);
std::string memoryName(const Launch& launch, size_t memory);

/// Drivers tell only the name of a type. For a struct or a typedef, this asks clscope's compiler, once.
class Subjects {
 public:
  Subject ofArgument(const Launch& launch, size_t argument);
  /// One for each argument that leads to it. Each takes the bytes up to where the next points, as in an SVM arena.
  std::vector<Subject> ofMemory(const Launch& launch, size_t memory);

 private:
  std::map<std::pair<const Program*, std::string>, std::vector<Parameter>> parameters_;
};

}  // namespace clscope::recording
