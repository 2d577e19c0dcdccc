#include "compiler/workgroup/launch_constants.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <map>

#include "compiler/passes.h"
#include "compiler/prepare/abi_values.h"

namespace clscope::compiler {
namespace {

using namespace llvm;
using abi::GroupHeader;
using abi::LaunchHeader;

/// The values that an integer field can have, inclusive.
struct Range {
  uint64_t least;
  uint64_t most;
};

class FieldFolder {
 public:
  FieldFolder(Function& entry, const Specialisation& specialisation)
      : entry_(entry),
        specialisation_(specialisation),
        launchBlock_(entry.getParent()->getNamedGlobal(abi::kLaunchBlock)),
        groupBlock_(entry.getParent()->getNamedGlobal(abi::kGroupBlock)) {}

  /// Returns whether anything became a constant.
  bool fold() {
    std::map<std::tuple<const Value*, int64_t, Type*>, Value*> fields;
    bool folded = false;
    for (Instruction& instruction : make_early_inc_range(instructions(entry_))) {
      Value* replacement = nullptr;
      if (const std::optional<unsigned> dimension = localIdDimension(instruction)) {
        Value*& id = fields[{nullptr, *dimension, nullptr}];
        replacement = id = id != nullptr ? id : bound(instruction, Range{0, header().localSize[*dimension] - 1});
      } else if (auto* load = dyn_cast<LoadInst>(&instruction);
                 load != nullptr && isa<Constant>(load->getPointerOperand())) {
        int64_t offset = 0;
        const Value* block =
            GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, entry_.getDataLayout());
        if (block != launchBlock_ && block != groupBlock_) continue;
        Value*& field = fields[{block, offset, load->getType()}];
        replacement = field = field != nullptr ? field : valueOf(*load, block == launchBlock_, offset);
      }
      if (replacement == nullptr || replacement == &instruction) continue;
      folded |= isa<Constant>(replacement);
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
    return folded;
  }

 private:
  const LaunchHeader& header() const { return specialisation_.header(); }

  bool isKnown(uint64_t offset, uint64_t size) const {
    const ArrayRef<uint8_t> known(specialisation_.known);
    return offset < known.size() && size <= known.size() - offset && !is_contained(known.slice(offset, size), 0);
  }

  Value* valueOf(LoadInst& load, bool inLaunchBlock, uint64_t offset) const {
    const uint64_t size = entry_.getDataLayout().getTypeStoreSize(load.getType());
    if (inLaunchBlock && isKnown(offset, size)) {
      Constant* bytes =
          ConstantDataArray::get(load.getContext(), ArrayRef(specialisation_.launchBlock).slice(offset, size));
      if (Constant* value = ConstantFoldLoadFromConst(bytes, load.getType(), entry_.getDataLayout())) return value;
    }
    load.dropUnknownNonDebugMetadata();
    load.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load.getContext(), {}));
    return bound(load, load.getType()->isIntegerTy() ? rangeOf(inLaunchBlock, offset, size) : std::nullopt);
  }

  std::optional<Range> rangeOf(bool inLaunchBlock, uint64_t offset, uint64_t size) const {
    constexpr uint64_t kSmall = Specialisation::kSmallId / 2;
    for (size_t d = 0; d < 3; ++d) {
      const auto is = [&](size_t array, size_t element) { return size == element && offset == array + d * element; };
      const uint64_t local = header().localSize[d];
      const bool isUnused = d >= header().workDim;
      if (!inLaunchBlock && is(offsetof(GroupHeader, size), 4))
        return Range{specialisation_.uniformGroups[d] ? local : 1, local};
      if (!inLaunchBlock && is(offsetof(GroupHeader, id), 8) &&
          isKnown(offsetof(LaunchHeader, groupCount) + d * 8, 8)) {
        return Range{0, header().groupCount[d] - 1};
      }
      if (!specialisation_.smallIds) continue;
      const bool countsFromZero =
          inLaunchBlock ? is(offsetof(LaunchHeader, globalOffset), 8) : is(offsetof(GroupHeader, id), 8);
      if (countsFromZero) return Range{0, isUnused ? 0 : kSmall / (inLaunchBlock ? 1 : local)};
      if (inLaunchBlock && (is(offsetof(LaunchHeader, globalSize), 8) || is(offsetof(LaunchHeader, groupCount), 8))) {
        return Range{1, isUnused ? 1 : kSmall};
      }
    }
    return std::nullopt;
  }

  /// Moves the value to the start of the function.
  Value* bound(Instruction& value, std::optional<Range> range) const {
    if (range && range->least == range->most) return ConstantInt::get(value.getType(), range->least);
    if (range) {
      const unsigned bits = value.getType()->getIntegerBitWidth();
      value.setMetadata(
          LLVMContext::MD_range,
          MDBuilder(value.getContext()).createRange(APInt(bits, range->least), APInt(bits, range->most + 1)));
    }
    // Else LLVM takes it for possibly poison, and guards its uses with freezes that hide its range.
    if (auto* call = dyn_cast<CallInst>(&value)) {
      call->addRetAttr(Attribute::NoUndef);
    } else {
      value.setMetadata(LLVMContext::MD_noundef, MDNode::get(value.getContext(), {}));
    }
    if (&value != &entry_.getEntryBlock().front()) value.moveBefore(entry_.getEntryBlock().begin());
    return &value;
  }

  Function& entry_;
  const Specialisation& specialisation_;
  const GlobalVariable* launchBlock_;
  const GlobalVariable* groupBlock_;
};

}  // namespace

void applyLaunchConstants(Function& entry, const Specialisation& specialisation) {
  constexpr unsigned kMostRounds = 3;
  FieldFolder folder(entry, specialisation);
  folder.fold();
  // A field's address may become constant only once another field, or a variable, has.
  for (unsigned round = 0; round < kMostRounds; ++round) {
    runPasses(entry, "sroa<modify-cfg>,sccp,simplifycfg");
    if (!folder.fold()) break;
  }
}

}  // namespace clscope::compiler
