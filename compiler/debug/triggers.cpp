// Makes the form of a debugged kernel that runs as machine code.
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

#include "compiler/calls.h"
#include "compiler/debug/debug_kernel.h"
#include "compiler/debug/expression.h"
#include "compiler/debug/hook_calls.h"
#include "compiler/debug/hooks.h"
#include "compiler/passes.h"
#include "compiler/prepare/abi_values.h"
#include "compiler/prepare/inlining.h"
#include "compiler/program_ir.h"
#include "compiler/run_guarded.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

bool isOfInterest(const CallInst& access, const Triggers& triggers) {
  const Value* object = getUnderlyingObject(access.getArgOperand(2));
  const auto space = static_cast<AddressSpace>(object->getType()->getPointerAddressSpace());
  return space != AddressSpace::Private && (space != AddressSpace::Local || triggers.localMemory);
}

/// Whether the condition only looks. One that loops, writes or prints is left to the interpreter, which can stop it
/// and take back what it did.
bool isHarmless(Module& condition) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
  FindFunctionBackedges(*condition.getFunction(abi::kEntry), backEdges);
  const auto writes = [](const CallInst* guard) { return constantArgument(*guard, 4) != 0; };
  const auto isForeignHost = [](const Function& function) {
    return function.getName().starts_with(abi::kHostPrefix) &&
           !is_contained({hook::kVariable, hook::kGuard, hook::kDivide, hook::kResult}, function.getName());
  };
  return backEdges.empty() && none_of(hookCalls(condition, hook::kGuard), writes) && none_of(condition, isForeignHost);
}

/// Copies a condition into the module as a function, or gives null.
Function* importCondition(const Expression& condition, Module& module) {
  SmallVector<char> bitcode;
  {
    const std::scoped_lock lock(condition.kernel->program->ir().mutex);
    if (!isHarmless(*condition.kernel->module)) return nullptr;
    raw_svector_ostream stream(bitcode);
    WriteBitcodeToFile(*condition.kernel->module, stream);
  }
  const MemoryBufferRef buffer(StringRef(bitcode.data(), bitcode.size()), "condition");
  std::unique_ptr<Module> copy = cantFail(parseBitcodeFile(buffer, module.getContext()));
  const std::string name = "__clscope_condition";
  copy->getFunction(abi::kEntry)->setName(name);
  if (Linker::linkModules(module, std::move(copy))) return nullptr;
  return module.getFunction(name);
}

class TriggerInserter {
 public:
  TriggerInserter(const DebugKernel& kernel, Module& module)
      : kernel_(kernel), module_(module), entry_(*module.getFunction(abi::kEntry)) {}

  void run(const Triggers& triggers) {
    for (CallInst* declare : hookCalls(module_, hook::kDeclare)) {
      privateVariables_[constantArgument(*declare, 1)] = declare->getArgOperand(2);
      declare->eraseFromParent();
    }
    for (CallInst* point : hookCalls(module_, hook::kPoint)) {
      for (const Triggers::Point& trigger : triggers.points) {
        if (trigger.place == constantArgument(*point, 1)) addTrigger(*point, trigger.condition.get());
      }
      point->eraseFromParent();
    }
    for (CallInst* written : hookCalls(module_, hook::kWritten)) written->eraseFromParent();
    for (CallInst* write : hookCalls(module_, hook::kWrite)) {
      if (!isOfInterest(*write, triggers)) write->eraseFromParent();
    }
    for (CallInst* read : hookCalls(module_, hook::kRead)) {
      if (!triggers.reads || !isOfInterest(*read, triggers)) read->eraseFromParent();
    }
  }

 private:
  void addTrigger(CallInst& point, const Expression* condition) {
    Function* test = condition != nullptr ? importCondition(*condition, module_) : nullptr;
    Instruction* hit = point.clone();
    hit->insertBefore(point.getIterator());
    if (test == nullptr) return;

    IRBuilder<>(hit).CreateCall(test);
    inlineCalls(entry_, [&](const Function& callee) { return &callee == test; });
    test->eraseFromParent();
    for (CallInst* variable : hookCalls(module_, hook::kVariable)) {
      variable->replaceAllUsesWith(addressOf(constantArgument(*variable, 1)));
      variable->eraseFromParent();
    }
    for (CallInst* result : hookCalls(module_, hook::kResult)) {
      IRBuilder<> builder(result);
      Value* holds = builder.CreateIsNotNull(
          builder.CreateLoad(builder.getInt32Ty(), result->getArgOperand(1)->stripPointerCasts()));
      hit->moveBefore(SplitBlockAndInsertIfThen(holds, result->getIterator(), false)->getIterator());
      result->eraseFromParent();
    }
  }

  Value* addressOf(VariableId id) {
    const std::optional<uint32_t> offset = kernel_.info().variables[id].localOffset;
    if (!offset) return privateVariables_.at(id);
    return ConstantExpr::getAddrSpaceCast(localMemoryAt(module_, *offset),
                                          pointerInto(module_.getContext(), AddressSpace::Generic));
  }

  const DebugKernel& kernel_;
  Module& module_;
  Function& entry_;
  std::map<VariableId, Value*> privateVariables_;
};

std::shared_ptr<PreparedKernel> clone(const PreparedKernel& kernel) {
  auto copy = std::make_shared<PreparedKernel>();
  copy->program = kernel.program;
  copy->info = kernel.info;
  copy->module = CloneModule(*kernel.module);
  copy->layout = kernel.layout;
  copy->barriers = kernel.barriers;
  copy->localVariables = kernel.localVariables;
  copy->instructionCount = kernel.instructionCount;
  copy->checks = kernel.checks;
  return copy;
}

/// A round trip through the generic space would keep a variable in memory.
void removeRoundTrips(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const auto* outer = dyn_cast<AddrSpaceCastInst>(&instruction);
    const auto* inner = outer != nullptr ? dyn_cast<AddrSpaceCastOperator>(outer->getPointerOperand()) : nullptr;
    if (inner != nullptr && inner->getOperand(0)->getType() == outer->getType()) {
      instruction.replaceAllUsesWith(inner->getOperand(0));
      instruction.eraseFromParent();
    }
  }
}

}  // namespace

std::shared_ptr<const PreparedKernel> withTriggers(const DebugKernel& kernel, const Triggers& triggers) {
  const std::scoped_lock lock(kernel.prepared()->program->ir().mutex);
  std::shared_ptr<PreparedKernel> copy;
  runGuarded([&] {
    copy = clone(*kernel.prepared());
    StripDebugInfo(*copy->module);
    TriggerInserter(kernel, *copy->module).run(triggers);
    Function& entry = *copy->module->getFunction(abi::kEntry);
    removeRoundTrips(entry);
    runPasses(entry, "dce,sroa<preserve-cfg>,early-cse");
  });
  return copy;
}

}  // namespace clscope::compiler
