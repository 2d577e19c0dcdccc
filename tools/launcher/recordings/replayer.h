#pragma once

#include <optional>
#include <vector>

#include "recording/compare/elements.h"
#include "tools/launcher/recordings/replay_memory.h"
#include "tools/launcher/recordings/replay_programs.h"

namespace clscope::launcher {

/// Takes the place of the host program. Each launch starts from its recorded inputs, so a difference does not spread.
class Replayer {
 public:
  Replayer(const ReplayDevice& device, const recording::Recording& recording,
           const std::vector<const recording::Launch*>& launches, const std::string& scratchFolder, uint64_t ulps);

  /// How the outcome differs from the recorded one. Throws std::runtime_error if the launch cannot be made.
  std::vector<recording::Difference> replay(const recording::Launch& launch);

 private:
  cl_int run(const recording::Launch& launch, cl_kernel kernel, const std::vector<recording::DeviceMemory>& views);
  void setArguments(const recording::Launch& launch, cl_kernel kernel,
                    const std::vector<recording::DeviceMemory>& views);
  std::vector<recording::Difference> compare(const recording::Launch& launch, cl_int status);

  const ReplayDevice& device_;
  const recording::Recording& recording_;
  recording::Terms terms_;
  ReplayPrograms programs_;
  ReplayMemory memory_;
  recording::Subjects subjects_;
  std::vector<Owned<cl_sampler>> samplers_;
};

}  // namespace clscope::launcher
