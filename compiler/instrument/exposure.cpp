#include "compiler/instrument/exposure.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "compiler/builtins/builtins.h"
#include "compiler/builtins/plain_ir.h"
#include "compiler/calls.h"
#include "compiler/prepare/inlining.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

SmallVector<CallInst*> builtinCalls(Function& entry, function_ref<bool(const Function&)> wanted) {
  SmallVector<CallInst*> found;
  for (Instruction& instruction : instructions(entry)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    const Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
    if (callee != nullptr && !callee->isDeclaration() && wanted(*callee)) found.push_back(call);
  }
  return found;
}

/// The front end's marker stands beside the subscript. Passing the index through it ties it to the access.
void tieSubscripts(Function& entry) {
  for (CallInst* marker : callsTo(entry, kArrayIndexMarker)) {
    auto* index = dyn_cast<Instruction>(marker->getArgOperand(0));
    if (index == nullptr) continue;
    const auto use = find_if(index->uses(), [](const Use& use) { return isa<GetElementPtrInst>(use.getUser()); });
    if (use == index->use_end()) continue;
    Use& subscript = *use;
    Builder builder(cast<Instruction>(subscript.getUser()));
    subscript.set(emitCall(builder, kSubscriptMarker, index->getType(), {index, marker->getArgOperand(1)}));
    marker->eraseFromParent();
  }
}

void exposeWaits(Function& entry) {
  constexpr uint64_t kMaxUnrolled = 8;
  for (CallInst* wait : callsTo(entry, kAsyncWait)) {
    Builder builder(wait);
    const auto waitFor = [&](Value* index) {
      Type* event = builder.getPtrTy(static_cast<unsigned>(AddressSpace::Constant));
      Value* address = builder.CreateGEP(event, wait->getArgOperand(1), index);
      emitCall(builder, kEventWaitMarker, builder.getVoidTy(), builder.CreateLoad(event, address));
    };
    Value* count = wait->getArgOperand(0);
    // Without a loop the events can stay in registers, where a proof can follow them.
    if (const auto* few = dyn_cast<ConstantInt>(count); few != nullptr && few->getZExtValue() <= kMaxUnrolled) {
      for (uint64_t index = 0; index < few->getZExtValue(); ++index) waitFor(builder.getInt64(index));
    } else {
      Instruction* ifAny = addConditionalBlock(builder, builder.CreateICmpSGT(count, builder.getInt32(0)));
      const auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, ifAny->getIterator());
      builder.SetInsertPoint(body);
      builder.SetCurrentDebugLocation(wait->getDebugLoc());
      waitFor(index);
    }
    wait->eraseFromParent();
  }
}

/// Built-ins such as sincos compute much and store once. They get a temporary, so that only the store is checked.
void isolateSecondResults(Emitter& emitter) {
  const auto hasSecondResult = [](const Function& callee) {
    return is_contained({"fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"}, StringRef(builtinName(callee)));
  };
  for (CallInst* call : builtinCalls(emitter.entry(), hasSecondResult)) {
    Builder builder(call);
    Function* callee = call->getCalledFunction();
    const bool isInteger = is_contained({"frexp", "lgamma_r", "remquo"}, StringRef(builtinName(*callee)));
    Type* type = isInteger ? call->getType()->getWithNewType(builder.getInt32Ty()) : call->getType();
    const SmallVector<Value*> inputs(drop_end(call->args()));
    Value* pointer = call->getArgOperand(inputs.size());

    SmallVector<Type*> types(drop_end(callee->getFunctionType()->params()));
    StructType* results = StructType::get(call->getType(), type);
    Function* pure = Function::Create(FunctionType::get(results, types, false), GlobalValue::InternalLinkage,
                                      "both_results", emitter.module());
    Builder inner(BasicBlock::Create(pure->getContext(), "", pure));
    AllocaInst* second = inner.CreateAlloca(type);
    SmallVector<Value*> arguments(make_pointer_range(pure->args()));
    arguments.push_back(inner.CreateAddrSpaceCast(second, pointer->getType()));
    Value* first = inner.CreateInsertValue(PoisonValue::get(results), inner.CreateCall(callee, arguments), 0);
    inner.CreateRet(inner.CreateInsertValue(first, inner.CreateLoad(type, second), 1));

    Value* pair = builder.CreateCall(pure, inputs);
    builder.CreateStore(builder.CreateExtractValue(pair, 1), pointer);
    call->replaceAllUsesWith(builder.CreateExtractValue(pair, 0));
    call->eraseFromParent();
  }
}

std::string colourName(const Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return (type->isFPOrFPVectorTy() ? "f" : "i") + std::to_string(type->getScalarSizeInBits()) + "x" +
         std::to_string(vector == nullptr ? 1 : vector->getNumElements());
}

bool accessesImage(const Function& callee) {
  const StringRef name = builtinName(callee);
  return name.starts_with("read_image") || name.starts_with("write_image");
}

/// Inlines an image built-in, and gives its calls of the library's marker, of which every path has one.
SmallVector<CallBase*> inlineImageAccess(CallInst& call) {
  inlineCalls(*call.getCalledFunction(), accessesImage);
  for (Instruction& instruction : instructions(*call.getCalledFunction())) setFlag(instruction, kSafe);
  InlineFunctionInfo inlined;
  InlineFunction(call, inlined, /*MergeAttributes=*/false, /*CalleeAAR=*/nullptr, /*InsertLifetime=*/false);
  return filter_to_vector(inlined.InlinedCallSites, [](CallBase* inner) { return calls(*inner, kImageAccessMarker); });
}

/// The colour of a write, with zeros for the lanes that the image's format drops.
Value* storedColour(CallInst& write) {
  Builder builder(&write);
  Value* colour = write.getArgOperand(write.arg_size() - 1);
  Value* field =
      builder.CreateConstGEP1_64(builder.getInt8Ty(), write.getArgOperand(0), offsetof(abi::Image, storedLanes));
  Value* stored = builder.CreateLoad(builder.getInt32Ty(), field);
  for (unsigned lane = 0; lane < 4; ++lane) {
    Value* own = builder.CreateExtractElement(colour, lane);
    Value* isStored = builder.CreateIsNotNull(builder.CreateAnd(stored, 1U << lane));
    colour = builder.CreateInsertElement(
        colour, builder.CreateSelect(isStored, own, Constant::getNullValue(own->getType())), lane);
  }
  return colour;
}

void exposeImageWrite(CallInst& call) {
  Value* colour = storedColour(call);
  for (CallBase* marker : inlineImageAccess(call)) {
    Builder builder(marker);
    SmallVector<Value*> arguments{colour};
    append_range(arguments, drop_end(marker->args()));
    emitCall(builder, kPixelWriteMarker + colourName(colour->getType()), builder.getVoidTy(), arguments);
    marker->eraseFromParent();
  }
}

void exposeImageRead(CallInst& call) {
  constexpr unsigned kFirstCoordinate = 2;
  Builder builder(call.getNextNode());
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  Value* zero = builder.getInt32(0);
  Value* isSampled = builder.getInt1(call.getArgOperand(1)->getType()->isPointerTy());
  CallInst* result = emitCall(builder, kPixelReadMarker + colourName(call.getType()), call.getType(),
                              {&call, call.getArgOperand(0), zero, zero, zero, isSampled});
  call.replaceUsesWithIf(result, [&](const Use& use) { return use.getUser() != result; });

  const SmallVector<CallBase*> markers = inlineImageAccess(call);
  for (unsigned axis = 0; axis < 3; ++axis) {
    SSAUpdater coordinate;
    coordinate.Initialize(zero->getType(), "");
    for (CallBase* marker : markers) coordinate.AddAvailableValue(marker->getParent(), marker->getArgOperand(1 + axis));
    result->setArgOperand(kFirstCoordinate + axis, coordinate.GetValueAtEndOfBlock(result->getParent()));
  }
  for (CallBase* marker : markers) marker->eraseFromParent();
}

bool mustBeSeenThrough(const Function& callee) {
  const StringRef name = builtinName(callee);
  if (name.starts_with("vload") || name.starts_with("vstore") || name.starts_with("get_")) return true;
  if (callee.getName().starts_with(kScratchPrefix)) return true;
  // These may ignore or move the unwritten part of an argument.
  if (is_contained({"select", "bitselect", "shuffle", "shuffle2", "rotate", "upsample", "cross"}, name)) return true;
  const auto isIntegers = [](const Type* type) { return type->isIntOrIntVectorTy(); };
  if (name.starts_with("convert_") && all_of(callee.getFunctionType()->subtypes(), isIntegers)) return true;
  // These compute indices.
  return callee.getReturnType()->isIntegerTy() && is_contained({"min", "max", "clamp", "mul24", "mad24"}, name);
}

}  // namespace

void removeAssumptions(Function& entry) {
  entry.removeFnAttr(Attribute::MustProgress);
  removeHints(entry);
  for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
    if (instruction.hasMetadata(kSafe)) continue;
    instruction.dropPoisonGeneratingAnnotations();
    instruction.setMetadata(LLVMContext::MD_noundef, nullptr);
    if (isa<UnreachableInst>(instruction)) {
      Builder(&instruction).CreateRetVoid();
      instruction.eraseFromParent();
    }
  }
  EliminateUnreachableBlocks(entry);
}

void exposeAccesses(Emitter& emitter) {
  Function& entry = emitter.entry();
  tieSubscripts(entry);
  exposeWaits(entry);
  isolateSecondResults(emitter);
  inlineCalls(entry, mustBeSeenThrough);
  for (CallInst* call : builtinCalls(entry, accessesImage)) {
    (call->getType()->isVoidTy() ? exposeImageWrite : exposeImageRead)(*call);
  }
  for (Instruction& instruction : instructions(entry)) {
    if (isa<StoreInst>(instruction)) setFlag(instruction, kAssignment);
  }
}

}  // namespace clscope::compiler
