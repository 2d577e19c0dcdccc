#include "compiler/instrument/memory_operations.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/builtins/builtins.h"
#include "compiler/calls.h"
#include "compiler/instrument/exposure.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

AtomicOrdering orderingOf(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return load->getOrdering();
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return store->getOrdering();
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return update->getOrdering();
  const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return swap == nullptr ? AtomicOrdering::NotAtomic : swap->getMergedOrdering();
}

/// Clang places an assignment at its operator, and the address at the start of what is assigned.
DebugLoc locationOf(const Instruction& instruction, const Value* pointer) {
  const DebugLoc& own = instruction.getDebugLoc();
  const auto* address = dyn_cast<GetElementPtrInst>(pointer);
  if (!own || address == nullptr || isa<CallInst>(instruction)) return own;
  const DebugLoc& start = address->getDebugLoc();
  const bool isBeside = start && start.getLine() == own.getLine() && start.getInlinedAt() == own.getInlinedAt();
  return isBeside ? start : own;
}

class OperationFinder {
 public:
  OperationFinder(Emitter& emitter, const ObjectTable& objects)
      : emitter_(emitter), plan_(emitter.plan()), origins_(emitter, objects) {}

  std::vector<MemoryOperation> run() {
    SmallVector<Instruction*> instructions;
    for (BasicBlock* block : ReversePostOrderTraversal(&emitter_.entry())) {
      append_range(instructions, make_pointer_range(*block));
    }
    std::vector<MemoryOperation> operations;
    for (Instruction* instruction : instructions) {
      if (instruction->hasMetadata(kSafe)) continue;
      MemoryOperation operation{instruction};
      describe(operation);
      if (!operation.source && !operation.target) continue;
      operation.readsUnset = operation.source && onlyObject(*operation.source).kind == ObjectKind::Unset;
      operations.push_back(std::move(operation));
    }
    origins_.finish();
    for (CallInst* marker : callsTo(emitter_.entry(), kSubscriptMarker)) {
      marker->replaceAllUsesWith(marker->getArgOperand(0));
      marker->eraseFromParent();
    }
    for (MemoryOperation& operation : operations) {
      if (operation.source) settle(*operation.source);
      if (operation.target) settle(*operation.target);
    }
    return operations;
  }

 private:
  void describe(MemoryOperation& operation) {
    Instruction& at = *operation.instruction;
    Builder builder(&at);
    const auto sizeOf = [&](Type* type) { return builder.getInt64(emitter_.dataLayout().getTypeStoreSize(type)); };
    if (auto* load = dyn_cast<LoadInst>(&at)) {
      operation.source = access(at, SiteKind::Read, load->getPointerOperand(), sizeOf(at.getType()), load->getAlign());
    } else if (auto* store = dyn_cast<StoreInst>(&at)) {
      Value* size = sizeOf(operation.storedValue()->getType());
      operation.target = access(at, SiteKind::Write, store->getPointerOperand(), size, store->getAlign());
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(at)) {
      ConstantInt* size = sizeOf(operation.storedValue()->getType());
      operation.target = access(at, SiteKind::Update, at.getOperand(0), size, Align(size->getZExtValue()));
    } else if (auto* block = dyn_cast<MemIntrinsic>(&at)) {
      Value* size = builder.CreateZExt(block->getLength(), builder.getInt64Ty());
      if (auto* copy = dyn_cast<MemTransferInst>(block)) {
        operation.source = access(at, SiteKind::Read, copy->getRawSource(), size, copy->getSourceAlign().valueOrOne());
      }
      operation.target = access(at, SiteKind::Write, block->getRawDest(), size, block->getDestAlign().valueOrOne());
    } else if (calls(at, kAsyncCopy)) {
      Value* size = at.getOperand(kAsyncElementBytes);
      const Align alignment(cast<ConstantInt>(size)->getZExtValue());
      operation.source = access(at, SiteKind::AsyncRead, at.getOperand(kAsyncFrom), size, alignment);
      operation.target = access(at, SiteKind::AsyncWrite, at.getOperand(kAsyncTo), size, alignment);
    } else if (calls(at, kPixelReadMarker)) {
      operation.source = pixelAccess(builder, at, SiteKind::Read);
    } else if (calls(at, kPixelWriteMarker)) {
      operation.target = pixelAccess(builder, at, SiteKind::Write);
    } else if (calls(at, kArrayIndexMarker)) {
      operation.source = loneSubscript(builder, at);
    }
  }

  std::optional<Access> access(Instruction& at, SiteKind kind, Value* pointer, Value* size, Align alignment) {
    const auto isUnchecked = [&](ObjectId id) { return id == kTrusted || plan_.objects[id].kind == ObjectKind::Image; };
    if (any_of(listOf(origins_.candidatesOf(pointer)), isUnchecked)) return std::nullopt;

    Access access{emitter_.addSite(kind, locationOf(at, pointer)), {pointer}, origins_.locate(pointer), size};
    Site& site = plan_.sites[access.site];
    site.alignment = alignment.value();
    site.isConditional = isa<AtomicCmpXchgInst>(at);
    site.mayWriteBeforeLog = site.writes() && (isa<AtomicCmpXchgInst, MemIntrinsic>(at) || site.isAsync());
    if (const AtomicOrdering ordering = orderingOf(at); ordering != AtomicOrdering::NotAtomic) {
      site.scope = scopeOf(at);
      site.acquires = kind != SiteKind::Write && isAcquireOrStronger(ordering);
      site.releases = kind != SiteKind::Read && isReleaseOrStronger(ordering);
    }
    if (!site.isAsync()) addSubscripts(access, pointer);
    return access;
  }

  void addSubscripts(Access& access, Value* pointer) {
    std::vector<Dimension>& dimensions = plan_.sites[access.site].dimensions;
    for (; isa<GetElementPtrInst, AddrSpaceCastInst>(pointer); pointer = cast<Instruction>(pointer)->getOperand(0)) {
      if (isa<AddrSpaceCastInst>(pointer)) continue;
      for (auto step = gep_type_begin(cast<User>(pointer)); step != gep_type_end(cast<User>(pointer)); ++step) {
        if (!calls(*step.getOperand(), kSubscriptMarker) || dimensions.size() == kMaxSubscripts) continue;
        auto* marker = cast<CallInst>(step.getOperand());
        auto* bound = cast<ConstantInt>(marker->getArgOperand(1));
        access.subscripts.insert(access.subscripts.begin(), {marker->getArgOperand(0), bound});
        dimensions.insert(dimensions.begin(),
                          {bound->getZExtValue(), step.getSequentialElementStride(emitter_.dataLayout())});
      }
    }
    // The object's own bounds say as much as those of a plain array's only subscript.
    if (dimensions.size() == 1 && dimensions[0].length * dimensions[0].stride == onlyObject(access).size) {
      dimensions.clear();
      access.subscripts.clear();
    }
  }

  Access pixelAccess(Builder& builder, Instruction& marker, SiteKind kind) {
    Value* image = marker.getOperand(1);
    const auto field = [&](Type* type, size_t offset) {
      Value* address = builder.CreateConstGEP1_64(builder.getInt8Ty(), image, offset);
      return builder.CreateZExt(builder.CreateLoad(type, address), builder.getInt64Ty());
    };
    Access access{emitter_.addSite(kind, marker.getDebugLoc()),
                  {},
                  origins_.locate(image),
                  field(builder.getInt32Ty(), offsetof(abi::Image, pixelBytes))};
    const std::array<Value*, 3> strides{access.size, field(builder.getInt64Ty(), offsetof(abi::Image, rowPitch)),
                                        field(builder.getInt64Ty(), offsetof(abi::Image, slicePitch))};
    access.place.offset = builder.getInt64(0);
    for (unsigned axis = 0; axis < 3; ++axis) {
      Value* coordinate = marker.getOperand(2 + axis);
      Value* index = builder.CreateSExt(coordinate, builder.getInt64Ty());
      access.addressInputs.emplace_back(coordinate);
      access.subscripts.push_back(
          {index, field(builder.getInt32Ty(), offsetof(abi::Image, width) + axis * sizeof(abi::U32))});
      if (!isZero(index)) {
        access.place.offset = builder.CreateAdd(access.place.offset, builder.CreateMul(index, strides[axis]));
      }
    }
    for (const ObjectId object : access.place.candidates) {
      plan_.objects[object].isSampled |= kind == SiteKind::Read && !isZero(marker.getOperand(5));
    }
    return access;
  }

  Access loneSubscript(Builder& builder, Instruction& marker) {
    const SiteId site = emitter_.addSite(SiteKind::Subscript, marker.getDebugLoc());
    plan_.sites[site].dimensions = {{cast<ConstantInt>(marker.getOperand(1))->getZExtValue(), 0}};
    return {.site = site,
            .addressInputs = {marker.getOperand(0)},
            .place = {{}, builder.getInt32(kNothing), builder.getInt64(0)},
            .size = builder.getInt64(0),
            .subscripts = {{marker.getOperand(0), marker.getOperand(1)}}};
  }

  /// Notes in the plan what the finished code says of the access.
  void settle(Access& access) {
    Site& site = plan_.sites[access.site];
    site.objects = access.place.candidates;
    const bool isPixel = access.addressInputs.size() > 1;
    const KnownBits known = computeKnownBits(access.place.offset, emitter_.dataLayout());
    site.mayBeMisaligned = known.countMinTrailingZeros() < Log2_32(site.alignment);

    const auto* size = dyn_cast<ConstantInt>(access.size);
    site.size = size == nullptr ? 0 : size->getLimitedValue(UINT32_MAX);
    const uint64_t granule = size == nullptr ? 1 : MinAlign(size->getZExtValue(), site.alignment);
    for (const ObjectId id : site.objects) {
      MemoryObject& object = plan_.objects[id];
      object.isRead |= site.reads();
      object.isWritten |= site.writes();
      object.alignment = std::max(object.alignment, site.alignment);
      if (!isPixel) object.granule = std::min<uint64_t>(object.granule, granule);
    }

    const MemoryObject& object = onlyObject(access);
    const auto* offset = dyn_cast<ConstantInt>(access.place.offset);
    const bool fits = size != nullptr && offset != nullptr && size->getZExtValue() <= object.size &&
                      offset->getZExtValue() <= object.size - size->getZExtValue();
    const bool isAllowed = object.kind != ObjectKind::Constant || !site.writes();
    access.isSafe = fits && isAllowed && !site.mayBeMisaligned && access.subscripts.empty();
  }

  /// The empty object if there are several.
  const MemoryObject& onlyObject(const Access& access) const {
    return plan_.objects[access.place.candidates.size() == 1 ? access.place.candidates[0] : kNothing];
  }

  Emitter& emitter_;
  CheckPlan& plan_;
  PointerOrigins origins_;
};

}  // namespace

SmallVector<const Access*, 2> MemoryOperation::accesses() const {
  SmallVector<const Access*, 2> both;
  if (source) both.push_back(&*source);
  if (target) both.push_back(&*target);
  return both;
}

Value* MemoryOperation::storedValue() const {
  if (isa<StoreInst>(instruction) || calls(*instruction, kPixelWriteMarker)) return instruction->getOperand(0);
  if (auto* update = dyn_cast<AtomicRMWInst>(instruction)) return update->getValOperand();
  auto* swap = dyn_cast<AtomicCmpXchgInst>(instruction);
  return swap == nullptr ? nullptr : swap->getNewValOperand();
}

bool MemoryOperation::isCopy() const {
  return isa<StoreInst>(instruction) ? !instruction->hasMetadata(kAssignment) : source && target;
}

bool MemoryOperation::keepsOldBits() const {
  const auto* update = dyn_cast<AtomicRMWInst>(instruction);
  return update == nullptr ? isa<AtomicCmpXchgInst>(instruction) : update->getOperation() != AtomicRMWInst::Xchg;
}

std::vector<MemoryOperation> findMemoryOperations(Emitter& emitter, const ObjectTable& objects) {
  return OperationFinder(emitter, objects).run();
}

Scope scopeOf(const Instruction& atomic) {
  const StringRef name =
      atomic.getContext().getSyncScopeName(getAtomicSyncScopeID(&atomic).value_or(SyncScope::System)).value_or("");
  if (name == kWorkItemScope) return Scope::None;
  if (name == kSubGroupScope) return Scope::SubGroup;
  return name == kWorkGroupScope ? Scope::WorkGroup : Scope::Device;
}

}  // namespace clscope::compiler
