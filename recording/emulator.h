#pragma once

#include <CL/cl_icd.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "recording/compare/layout.h"
#include "recording/model.h"
#include "support/process.h"

namespace clscope::recording {

inline constexpr const char* kEmulatorName = "clscope OpenCL Emulator";

struct Parameter {
  std::string name;
  Layout layout;  ///< Of a value, or of what a pointer points to.
};

/// What libclscope.so does for the layer and the launcher, which hold no LLVM themselves. Both sides are one build.
class Emulator {
 public:
  virtual const cl_icd_dispatch& calls() = 0;
  virtual cl_platform_id platform() = 0;

  /// More than one frame where calls were inlined.
  virtual std::vector<Frame> symbolize(const CodeAddress& address) = 0;
  /// Empty if the program does not compile here.
  virtual std::vector<Parameter> parametersOf(const Program& program, const std::string& kernel) = 0;
  /// Empty unless the binary is one of this device's.
  virtual std::vector<Unit> unitsOf(std::string_view binary) = 0;
  /// The files that compiling the unit reads now, absolute or from the working directory. Empty if it does not compile.
  virtual std::vector<std::string> includesOf(const Unit& unit) = 0;
  /// A binary of the program's units, which reads nothing from the disk.
  virtual std::string binaryOf(const Program& program) = 0;
  /// Why clCreateProgramWithBinary refuses a binary.
  virtual std::string buildLogOf(std::string_view binary) = 0;

  /// From now on new memory holds zeros. It still counts as never written.
  virtual void zeroNewMemory() = 0;
  /// Runs `action`, whose calls are not the program's, without checks.
  virtual void runUnchecked(const std::function<void()>& action) = 0;

  /// From now on findings and the debugger see the recorded host program, and none of this machine's files.
  /// `rerun` is what follows `clscope replay` in a command that does the same. The launches must stay alive.
  virtual void beginReplay(const std::vector<const Launch*>& launches, const std::string& rerun) = 0;
  /// The calls that follow are made for this launch, from this place, which may be null.
  virtual void standIn(const Launch& launch, const std::shared_ptr<const Stack>& stack) = 0;

 protected:
  ~Emulator() = default;
};

/// Loads the library on first use. Throws std::runtime_error if that fails.
Emulator& emulator();

}  // namespace clscope::recording
