#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace clscope {

enum class Mode { Check, Fast, Debug };
enum class Engine { Auto, Interpreter, Jit };
enum class DeviceType { Cpu, Gpu };

/// What the user chose, through the launcher's flags or the CLSCOPE_* variables.
struct Settings {
  Mode mode = Mode::Check;
  Engine engine = Engine::Auto;
  unsigned threads = 0;  ///< 0: one for each core that the process may use.
  std::optional<double> timeoutSeconds;
  unsigned clVersion = 300;  ///< 120 or 300.
  DeviceType deviceType = DeviceType::Cpu;
  unsigned subGroupSize = 32;  ///< A power of two, at most 64.
  size_t localMemSize = size_t{64} * 1024;
  size_t maxWorkGroupSize = 1024;
  std::string targetCpu;  ///< LLVM's name of the processor to compile for; empty for the host's.
  bool underLauncher = false;
};

/// The process's settings, read from the environment on first use.
const Settings& settings();

}  // namespace clscope
