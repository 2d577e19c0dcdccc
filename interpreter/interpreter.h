#pragma once

#include <memory>
#include <span>

#include "compiler/abi.h"
#include "compiler/prepared_kernel.h"

namespace clscope::interpreter {

/// A kernel as register bytecode. Any number of threads may run it.
struct Code;

std::shared_ptr<const Code> decode(const compiler::PreparedKernel& kernel,
                                   std::span<const abi::HostFunction> hostFunctions);

/// Runs work-groups one after another on the calling thread, reusing its work-items' storage.
class GroupRunner {
 public:
  GroupRunner(std::shared_ptr<const Code> code, size_t maxItems);
  ~GroupRunner();

  /// The range for GroupHeader::privateBegin and privateEnd.
  std::span<std::byte> privateMemory();

  /// Between barriers, work-items run in ascending order. Sub-groups run in ascending order too, each as far as its
  /// next work-group barrier.
  abi::GroupEnd run(const abi::GroupFrame& frame);
};

}  // namespace clscope::interpreter
