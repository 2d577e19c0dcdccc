#pragma once

#include "compiler/workgroup/regions.h"

namespace clscope::compiler {

inline constexpr const char* kGroupFunction = "run";

/// What compiled code is called with. The last four serve only code that runs one work-item through one region.
using GroupFunction = abi::GroupEnd (*)(const abi::LaunchHeader* launch, const abi::GroupHeader* group, void* local,
                                        void* scratch, const uint32_t* localId, uint32_t region, uint64_t meetingMask);

/// Makes kGroupFunction, which runs each region for all work-items of the group, a tile at a time, and goes on to the
/// region that they all reached. The regions' functions are inlined.
llvm::Function& buildGroupFunction(const Regions& regions, const Scratch& scratch, const GroupShape& group, Tile tile);

/// Makes kGroupFunction run one work-item through one region.
llvm::Function& buildStepFunction(const Regions& regions);

/// Lets loads of the blocks' fields move out of loops and branches.
void declareBlockSizes(llvm::Function& function, const KernelLayout& layout);

}  // namespace clscope::compiler
