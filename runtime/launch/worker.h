#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/abi.h"
#include "runtime/launch/block.h"
#include "runtime/nd_range.h"

namespace clscope::compiler {
class CompiledKernel;
}

namespace clscope::runtime {

class Execution;
class WorkerChecks;

/// What one printf call printed.
struct Printed {
  uint64_t group;  ///< Linear ids.
  uint64_t item;
  std::string text;
};

/// What one thread needs to run work-groups of one launch, one after another. Host functions get its address.
class Worker {
 public:
  explicit Worker(Execution& execution);
  ~Worker();

  /// Runs the groups with linear ids in [begin, end) as machine code, or fewer if the launch is interrupted.
  void runGroups(const compiler::CompiledKernel& code, uint64_t begin, uint64_t end);

  /// An engine runs a group on frame() between these two calls.
  void beginGroup(uint64_t linearId);
  void endGroup(abi::GroupEnd end);
  const abi::GroupFrame& frame() const { return frame_; }
  void setPrivateMemory(std::span<const std::byte> memory);

  Execution& execution() const { return execution_; }
  abi::GroupHeader& groupBlock() const { return groupBlock_.as<abi::GroupHeader>(); }
  uint64_t groupIndex() const { return groupIndex_; }
  Size3 groupId() const;
  uint64_t itemCount() const;
  std::span<std::byte> localMemory() const;
  /// Only for instrumented kernels.
  WorkerChecks& checks() const { return *checks_; }
  std::vector<Printed>& printed() { return printed_; }

 private:
  void enterGroup(uint64_t linearId, const Size3& id);

  Execution& execution_;
  Block groupBlock_;
  Block localMemory_;
  std::vector<uint32_t> stops_;
  abi::GroupFrame frame_;
  uint64_t groupIndex_ = 0;
  std::unique_ptr<WorkerChecks> checks_;
  std::vector<Printed> printed_;
};

}  // namespace clscope::runtime
