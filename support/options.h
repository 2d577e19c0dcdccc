#pragma once

#include <span>
#include <string>
#include <string_view>

#include "support/settings.h"

namespace clscope {

inline constexpr unsigned kMaxWorkGroupSize = 8192;
inline constexpr size_t kMaxLocalMemSize = size_t{16} << 20U;

enum class OptionGroup { Reports, Execution, Device, Debugger, Hidden };

/// A row of the table that yields the launcher's flags, the CLSCOPE_* variables and their help.
struct Option {
  std::string_view name;       ///< "cl-version" is --cl-version and CLSCOPE_CL_VERSION.
  std::string_view valueName;  ///< Empty for a switch, whose variable is 1 or 0.
  OptionGroup group;
  std::string_view help;
  /// Throws std::invalid_argument, saying what is wrong with the value.
  void (*apply)(Settings& settings, std::string_view value);
  /// The flag may be given several times; the variable holds one value a line.
  bool repeatable = false;

  std::string variable() const;
  /// For the text of the variable, which has a line for each value if the option is repeatable.
  void applyText(Settings& settings, std::string_view text) const;
  /// Applies the variable, if it is set. Throws std::invalid_argument, naming it, for a bad value.
  void applyVariable(Settings& settings) const;
};

std::span<const Option> options();
/// The row with this name, which must exist.
const Option& option(std::string_view name);

/// Throws std::invalid_argument, naming the variable, for a bad value.
Settings settingsFromEnvironment();

}  // namespace clscope
