#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/program.h"

namespace clscope::compiler {

/// All that it takes to compile one text again, without the disk.
struct TranslationUnit {
  SourceFile main;
  std::string options;
  std::string workingDirectory;
  std::vector<SourceFile> includes;
};

/// The name of the main text of a program's unit.
inline std::string mainFileName(size_t unit) {
  return unit == 0 ? "<source>" : "<source " + std::to_string(unit + 1) + ">";
}

/// What a program is made from. It is also the program's binary, which any release can therefore open.
struct Recipe {
  ProgramKind kind = ProgramKind::Executable;
  std::vector<TranslationUnit> units;

  std::vector<std::byte> encode() const;
  /// Gives nothing unless the bytes are, undamaged, what encode() gave.
  static std::optional<Recipe> decode(std::span<const std::byte> binary);
};

}  // namespace clscope::compiler
