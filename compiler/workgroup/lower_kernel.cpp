#include "compiler/workgroup/lower_kernel.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>

#include "compiler/calls.h"
#include "compiler/dump.h"
#include "compiler/prepare/barriers.h"
#include "compiler/prepare/inlining.h"
#include "compiler/vectorise/control_tree.h"
#include "compiler/workgroup/aliasing.h"
#include "compiler/workgroup/dead_ends.h"
#include "compiler/workgroup/group_function.h"
#include "compiler/workgroup/group_shapes.h"
#include "compiler/workgroup/launch_constants.h"
#include "compiler/workgroup/optimise.h"
#include "compiler/workgroup/outlining.h"
#include "compiler/workgroup/tiling.h"
#include "compiler/workgroup/unrolling.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// The library's long and rarely run functions stay calls where there are many, as they would be most of the code.
void inlineBuiltins(Function& entry) {
  constexpr unsigned kManyCalls = 8;
  const auto isRare = [](const Function& callee) { return callee.getName().starts_with("__clscope_rare_"); };
  inlineCalls(entry, std::not_fn(isRare));
  for (Function& function : *entry.getParent()) {
    function.removeFnAttr(Attribute::NoInline);
    if (!isRare(function) || !function.hasNUsesOrMore(kManyCalls)) continue;
    inlineCalls(function, [](const Function&) { return true; });
    function.addFnAttr(Attribute::NoInline);
  }
  inlineCalls(entry, [](const Function& callee) { return !callee.hasFnAttribute(Attribute::NoInline); });
}

bool waitsForSubGroups(Function& entry) {
  return any_of(barriersIn(entry),
                [](const CallInst* call) { return barrierKind(*call) != BarrierSite::Kind::WorkGroup; });
}

/// Where the whole group arrives together, every meeting is of a whole sub-group.
void holdFullMeetings(Function& entry, const GroupShape& group, uint32_t subGroupSize) {
  for (CallInst* meeting : callsTo(entry, abi::kSubGroupMeet)) {
    IRBuilder<> builder(meeting->getNextNode());
    Value* members = builder.getInt32(subGroupSize);
    if (!all_of(group.isFixed, std::identity()) || group.items() % subGroupSize != 0) {
      Value* first = builder.CreateAnd(group.emitLinearId(builder), ~(subGroupSize - 1));
      members = builder.CreateBinaryIntrinsic(Intrinsic::umin, members,
                                              builder.CreateSub(group.emitItemCount(builder), first));
    }
    Value* absent = builder.CreateZExt(builder.CreateSub(builder.getInt32(64), members), builder.getInt64Ty());
    meeting->replaceAllUsesWith(builder.CreateLShr(builder.getInt64(~uint64_t{0}), absent));
  }
}

/// The tile that the style names, or else the most promising. In that case it also lists the other styles worth trying.
Tile chooseTile(Function& entry, const GroupShape& group, CodeStyle style, std::vector<CodeStyle>& alternatives) {
  if (style.lanes != 0)
    return style.rows == 0 ? fitTile(group, style.lanes) : Tile{style.lanes / style.rows, style.rows};
  const std::vector<Tile> ranked = rankTiles(entry, group);
  if (!barriersIn(entry).empty() && !style.unrollsEagerly && requestUnrolling(entry, true)) {
    alternatives.push_back({.unrollsEagerly = true});
  }
  for (const Tile other : drop_begin(ranked)) alternatives.push_back({other.lanes(), other.rows});
  return ranked.front();
}

void vectoriseRegions(Regions& regions, Tile tile, Remarks& remarks) {
  const std::array ids{tile.shapeOfId(0), tile.shapeOfId(1)};
  for (Regions::Region& region : regions.regions)
    region.function = &vectorise(*region.function, tile.lanes(), ids, remarks);
}

/// LLVM takes its input on trust, and would end the user's process where this only fails a launch.
void verify(const Function& function) {
  std::string problem;
  raw_string_ostream stream(problem);
  if (verifyFunction(function, &stream)) throw std::logic_error("the compiler made invalid code: " + problem);
}

}  // namespace

LoweredKernel lowerKernel(Module& module, const PreparedKernel& kernel, const Specialisation& specialisation,
                          CodeStyle style, TargetMachine& machine) {
  Function& entry = *module.getFunction(abi::kEntry);
  const GroupShape group{std::to_array(specialisation.header().localSize), specialisation.uniformGroups};
  const bool isChecked = kernel.options.checked;
  bool wantsVectors = style.lanes != 1 && group.items() > 1;
  LoweredKernel lowered;

  inlineBuiltins(entry);
  applyLaunchConstants(entry, specialisation);
  markDisjointAccesses(entry, kernel, specialisation.distinctMemory);
  optimiseWorkItem(entry, wantsVectors, style.unrollsEagerly, machine);
  rejoinDeadEnds(entry);
  normaliseControlFlow(entry);
  if (wantsVectors) outlineSerialCode(entry);
  dump(".item.ll", module);

  if (waitsForSubGroups(entry)) {
    lowered.schedulesItems =
        !wantsVectors || !callsTo(entry, abi::kYield).empty() || !GroupShapes(entry, false).hasConvergentBarriers();
    if (!lowered.schedulesItems) holdFullMeetings(entry, group, specialisation.header().subGroupSize);
  }
  const bool hasBarriers = !barriersIn(entry).empty();
  wantsVectors = wantsVectors && !lowered.schedulesItems && canVectorise(entry, lowered.remarks);
  const Tile tile = wantsVectors ? chooseTile(entry, group, style, lowered.alternatives) : Tile{};

  Scratch scratch(module, group, tile, hasBarriers);
  placePrivateMemory(entry, scratch, tile);
  if (hasBarriers && tile.lanes() > 1) separateSharedSteps(entry, isChecked);
  Regions regions = splitAtBarriers(entry, scratch, {group, tile, isChecked, lowered.schedulesItems});
  if (tile.lanes() > 1) vectoriseRegions(regions, tile, lowered.remarks);
  StripDebugInfo(module);

  Function& function =
      lowered.schedulesItems ? buildStepFunction(regions) : buildGroupFunction(regions, scratch, group, tile);
  declareBlockSizes(function, kernel.layout);
  dump(".group.ll", module);
  verify(function);
  optimiseGroup(function, tile.lanes(), machine);
  lowered.scratchBytes = scratch.size();
  lowered.stopsOffset = regions.stopsOffset;
  lowered.barrierSites = std::move(regions.barrierSites);
  return lowered;
}

}  // namespace clscope::compiler
