#include "compiler/vectorise/vectorise.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/abi.h"
#include "compiler/calls.h"
#include "compiler/vectorise/control_flow.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

bool hasLaneTypes(const Instruction& instruction) {
  const auto fitsLane = [](const Type* type) { return !type->isVectorTy() && !type->isAggregateType(); };
  if (isa<ExtractValueInst>(instruction)) return fitsLane(instruction.getType());
  if (!all_of(instruction.operand_values(), [&](const Value* operand) { return fitsLane(operand->getType()); }))
    return false;
  const Type* type = instruction.getType();
  if (type->isStructTy() && isa<CallInst, AtomicCmpXchgInst>(instruction)) return all_of(type->subtypes(), fitsLane);
  return fitsLane(type);
}

/// Whether a branch of the loop depends on what this access finds in memory. Watching for an interrupt does not count.
bool steersLoop(const Instruction& access, const Loop& loop, const SmallPtrSetImpl<const BasicBlock*>& abandoning) {
  SmallVector<const Instruction*> pending{&access};
  SmallPtrSet<const Instruction*, 16> seen;
  while (!pending.empty()) {
    for (const User* user : pending.pop_back_val()->users()) {
      const auto* instruction = cast<Instruction>(user);
      if (!loop.contains(instruction) || !seen.insert(instruction).second) continue;
      if (!instruction->isTerminator()) {
        pending.push_back(instruction);
      } else if (none_of(successors(instruction),
                         [&](const BasicBlock* block) { return abandoning.contains(block); })) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

bool canVectorise(Function& function, Remarks& remarks) {
  const LoopInfo loops{DominatorTree(function)};
  SmallPtrSet<const BasicBlock*, 8> abandoning;
  for (const CallInst* call : callsTo(function, abi::kAbandon)) abandoning.insert(call->getParent());

  for (const Instruction& instruction : instructions(function)) {
    const Loop* loop = loops.getLoopFor(instruction.getParent());
    const bool mayWait = loop != nullptr && (instruction.isAtomic() || instruction.isVolatile()) &&
                         steersLoop(instruction, *loop->getOutermostLoop(), abandoning);
    if (mayWait || !hasLaneTypes(instruction)) {
      LaneBuilder::addRemark(remarks, instruction, Remark::Kind::NotVectorised);
      return false;
    }
  }
  return true;
}

Function& vectorise(Function& function, unsigned lanes, ArrayRef<Shape> parameters, Remarks& remarks) {
  normaliseControlFlow(function);
  const ControlTree tree(function);
  const ShapeAnalysis shapes(tree, [&](const Value& value) -> std::optional<Shape> {
    const auto* parameter = dyn_cast<Argument>(&value);
    if (parameter == nullptr || parameter->getArgNo() >= parameters.size()) return std::nullopt;
    return parameters[parameter->getArgNo()];
  });

  Function* wide = Function::Create(function.getFunctionType(), GlobalValue::InternalLinkage, "", function.getParent());
  wide->copyAttributesFrom(&function);
  LaneBuilder builder(*wide, shapes, lanes, remarks);
  for (Argument& parameter : function.args()) {
    Value* base = wide->getArg(parameter.getArgNo());
    // Changes nothing, but lets guards on alignment fold before their other arm is emitted.
    if (const int64_t highest = shapes.shapeOf(&parameter).highest(); highest != 0) {
      base = builder.CreateAnd(base,
                               ConstantInt::getSigned(base->getType(), -static_cast<int64_t>(NextPowerOf2(highest))));
    }
    builder.define(&parameter, {builder.simplified(base)});
  }
  emitControlFlow(builder, shapes);
  return *wide;
}

}  // namespace clscope::compiler
