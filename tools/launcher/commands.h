#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clscope::launcher {

/// The exit status for a mistake on the command line, or other trouble of our own.
inline constexpr int kTroubleStatus = 2;

inline constexpr std::string_view kSummary = "run, check and debug OpenCL programs on a software device";

/// The first are in the order of OptionGroup.
inline constexpr std::array kFlagHeadings{"Reports", "Execution", "Device", "Debugger", "Recording"};

struct Flag {
  std::string name;       ///< With its dashes.
  std::string valueName;  ///< Empty for a switch.
  std::string help;
  std::string heading;
};

struct GivenFlag {
  std::string name;
  std::string value;  ///< "1" for a switch.
};

struct Invocation {
  std::vector<GivenFlag> flags;      ///< In the order typed.
  std::vector<std::string> program;  ///< Or the folders, for a command that takes those.
};

/// A subcommand. The parser, --help, the manual page and shell completion all read this table.
struct Command {
  std::string name;
  std::string arguments;
  std::string summary;
  bool takesFolders = false;  ///< Then flags may follow them.
  std::vector<Flag> flags;
  std::vector<std::string> examples;
  /// Returns the exit status. Throws std::exception with a message for the user.
  int (*run)(const Invocation& invocation);
};

std::span<const Command> commands();

}  // namespace clscope::launcher
