#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "support/finding_kind.h"

namespace clscope {

enum class Mode { Check, Fast, Debug };
enum class Engine { Auto, Interpreter, Jit };
enum class DeviceType { Cpu, Gpu };
enum class ColorChoice { Auto, Always, Never };

/// What the user chose, through the launcher's flags or the CLSCOPE_* variables.
struct Settings {
  Mode mode = Mode::Check;
  CheckSet checks = CheckSet::all().without(FindingKind::Leak);
  Engine engine = Engine::Auto;
  unsigned threads = 0;  ///< 0: one for each core that the process may use.
  std::optional<double> timeoutSeconds;
  bool profile = false;
  std::string targetCpu;     ///< LLVM's name of the processor to compile for; empty for the host's.
  unsigned vectorWidth = 0;  ///< 0: the compiler chooses. 1: scalar code.

  unsigned clVersion = 300;  ///< 120 or 300.
  DeviceType deviceType = DeviceType::Cpu;
  unsigned subGroupSize = 32;  ///< A power of two, at most 64.
  size_t localMemSize = size_t{64} * 1024;
  size_t maxWorkGroupSize = 1024;

  std::string reportFile;  ///< A pattern for expandOutputPath, as is logFile.
  std::string logFile;
  std::string traceFile;  ///< Such a pattern too, or "-".
  std::vector<std::string> suppressionFiles;
  bool printSuppressions = false;
  int errorExitCode = 86;
  ColorChoice color = ColorChoice::Auto;

  std::vector<std::string> debuggerCommands;  ///< Those of -ex and the lines of -x files, in the order given.
  bool batch = false;

  bool underLauncher = false;
  std::string statusFile;  ///< Where the launcher counts the errors of all processes.
  std::string rerun;       ///< The launcher's device options, "--" and the program's command, quoted for the shell.

  /// False when a variable has a bad value. The error has been printed, and the platform must offer no device.
  bool valid = true;
};

/// The process's settings, read from the environment on first use.
const Settings& settings();

}  // namespace clscope
