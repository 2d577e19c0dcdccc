#pragma once

#include "runtime/memory/mapping.h"

namespace clscope::runtime {

class Context;

/// The result of a clSVMAlloc.
struct SvmBlock : Region {
  const Context* context = nullptr;  ///< Only to compare: a block may outlive it.
  bool isFineGrained = false;
  MappingList mappings;
};

void* allocateSvm(const Context& context, cl_svm_mem_flags flags, size_t size, size_t alignment, HostStack createdAt);

/// Frees a block, unless it is already freed. With `quarantine`, the block keeps its addresses for a while, so that a
/// later use is recognised.
void freeSvm(const std::shared_ptr<SvmBlock>& block, HostStack freedAt, bool quarantine);

/// The live or quarantined block that holds this address or ends at it.
std::shared_ptr<SvmBlock> svmBlockAt(const void* address);

std::vector<std::shared_ptr<SvmBlock>> liveSvmBlocks();

}  // namespace clscope::runtime
