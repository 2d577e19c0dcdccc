#pragma once

#include <map>
#include <string>

#include "tools/launcher/recordings/replay_device.h"

namespace clscope::launcher {

/// Builds each recorded program once, so that its program-scope variables last from launch to launch.
class ReplayPrograms {
 public:
  ReplayPrograms(const ReplayDevice& device, std::string scratchFolder)
      : device_(device), scratchFolder_(std::move(scratchFolder)) {}

  /// Throws std::runtime_error, with the build log if there is one.
  cl_kernel kernelFor(const recording::Launch& launch);

 private:
  struct Built {
    Owned<cl_program> program{nullptr, nullptr};
    std::string failure;
    std::map<std::string, Owned<cl_kernel>> kernels;
  };

  Owned<cl_program> make(const recording::Launch& launch);
  Owned<cl_program> fromSource(const std::string& source) const;
  Owned<cl_program> fromBinary(const std::string& binary) const;
  Owned<cl_program> build(Owned<cl_program> program, const std::string& options) const;
  Owned<cl_program> compileAndLink(const recording::Program& program);
  recording::Unit mirror(const recording::Unit& unit);
  void requireBuilt(cl_int code, cl_program program) const;

  const ReplayDevice& device_;
  std::string scratchFolder_;
  unsigned mirrors_ = 0;
  std::map<const recording::Program*, Built> programs_;
};

}  // namespace clscope::launcher
