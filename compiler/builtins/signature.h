#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/kernel_info.h"

namespace clscope::compiler {

/// A parameter's type, without const, volatile or _Atomic.
struct ParameterType {
  std::string element;  ///< As it is mangled: "f", "Dh", "11ocl_sampler".
  unsigned lanes = 1;
  std::optional<AddressSpace> pointer;  ///< If set, the rest describes the pointee.

  bool isHalf() const { return element == "Dh"; }
  bool isSignedInteger() const;
  /// The size of one lane, or 0 unless that is a number.
  unsigned elementBytes() const;

  bool operator==(const ParameterType&) const = default;
};

/// One overload of a built-in function.
struct Signature {
  /// Reads a mangled name. A pointer to a struct that is named like an opaque type stands for that type, and images
  /// lose their access qualifier: so the library can see into them, and needs one function for all qualifiers.
  static std::optional<Signature> parse(std::string_view symbol);

  /// The name in the library: mangled, without abbreviations.
  std::string symbol() const;

  std::string name;
  std::vector<ParameterType> parameters;

  bool operator==(const Signature&) const = default;
};

/// The function's name within a symbol, which need not be mangled.
std::string_view sourceName(std::string_view symbol);

/// The name that the library would know the symbol by.
std::string librarySymbol(std::string_view symbol);

}  // namespace clscope::compiler
