#include "compiler/workgroup/aliasing.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/instrument/instrument.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// Argument `i` has the class FirstArgument + i.
enum MemoryClass : unsigned { Unknown, Unchanging, Private, Local, Shadow, Kept, FirstArgument };

void setClass(Instruction& access, unsigned memoryClass) {
  MDBuilder builder(access.getContext());
  MDNode* type = builder.createTBAAScalarTypeNode(std::to_string(memoryClass), builder.createTBAARoot("clscope"));
  access.setMetadata(LLVMContext::MD_tbaa, builder.createTBAAStructTagNode(type, type, 0));
}

class Classifier {
 public:
  Classifier(const Module& module, const PreparedKernel& kernel, bool distinctMemory)
      : layout_(module.getDataLayout()), launchBlock_(module.getNamedGlobal(abi::kLaunchBlock)) {
    for (const auto [index, argument] : enumerate(kernel.info->arguments)) {
      if (argument.kind != ArgumentKind::Buffer && argument.kind != ArgumentKind::Image) continue;
      // An image starts with the address of its pixels.
      classAtOffset_[kernel.layout.argumentOffsets[index]] = FirstArgument + (distinctMemory ? index : 0);
    }
  }

  unsigned classOf(const Instruction& access, const Value* pointer) const {
    const auto space = static_cast<AddressSpace>(pointer->getType()->getPointerAddressSpace());
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    // The shadow of a private variable is private too: the accesses that a copy of it is split into lose their tag.
    if (access.hasMetadata(kBookkeepingTag) && none_of(objects, IsaPred<AllocaInst>)) return Shadow;
    if (space == AddressSpace::Local) return Local;
    const auto classes = map_to_vector(objects, [this](const Value* object) { return classOfObject(object); });
    return !classes.empty() && all_equal(classes) ? classes.front() : Unknown;
  }

 private:
  unsigned classOfObject(const Value* object) const {
    if (isa<AllocaInst>(object)) return Private;
    if (const auto* variable = dyn_cast<GlobalVariable>(object)) {
      if (variable->isConstant()) return Unchanging;
      return variable->getName() == abi::kLocalMemory ? Local : Unknown;
    }
    if (const auto* cast = dyn_cast<IntToPtrInst>(object)) object = cast->getOperand(0);
    const auto* field = dyn_cast<LoadInst>(object);
    if (field == nullptr) return Unknown;
    int64_t offset = 0;
    if (GetPointerBaseWithConstantOffset(field->getPointerOperand(), offset, layout_) != launchBlock_) return Unknown;
    return classAtOffset_.lookup(offset);
  }

  const DataLayout& layout_;
  const GlobalVariable* launchBlock_;
  DenseMap<int64_t, unsigned> classAtOffset_;
};

const Value* writtenPointer(const Instruction& instruction) {
  if (const auto* copy = dyn_cast<MemIntrinsic>(&instruction)) return copy->getRawDest();
  if (isa<StoreInst>(instruction)) return instruction.getOperand(1);
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? instruction.getOperand(0) : nullptr;
}

}  // namespace

void markDisjointAccesses(Function& entry, const PreparedKernel& kernel, bool distinctMemory) {
  const Classifier classifier(*entry.getParent(), kernel, distinctMemory);
  SmallDenseSet<unsigned> written;
  for (Instruction& instruction : instructions(entry)) {
    instruction.setMetadata(LLVMContext::MD_tbaa, nullptr);
    const Value* pointer = writtenPointer(instruction);
    if (pointer == nullptr) continue;
    const unsigned memoryClass = classifier.classOf(instruction, pointer);
    written.insert(memoryClass);
    if (memoryClass != Unknown && !isa<MemIntrinsic>(instruction)) setClass(instruction, memoryClass);
  }
  const auto staysTheSame = [&](unsigned memoryClass) {
    return memoryClass == Unchanging ||
           (memoryClass >= FirstArgument && !written.contains(memoryClass) && !written.contains(Unknown));
  };
  MDNode* flag = MDNode::get(entry.getContext(), {});
  for (Instruction& instruction : instructions(entry)) {
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
      if (staysTheSame(classifier.classOf(*copy, copy->getRawSource()))) copy->setMetadata(kUnchangingSource, flag);
    } else if (auto* load = dyn_cast<LoadInst>(&instruction)) {
      const unsigned memoryClass = classifier.classOf(*load, load->getPointerOperand());
      if (memoryClass != Unknown) setClass(*load, memoryClass);
      if (load->isSimple() && staysTheSame(memoryClass)) load->setMetadata(LLVMContext::MD_invariant_load, flag);
    }
  }
}

void markAsKeptValue(Instruction& access) { setClass(access, Kept); }

}  // namespace clscope::compiler
