#include "compiler/instrument/instrument.h"

#include <llvm/IR/InstIterator.h>

#include <atomic>

#include "compiler/instrument/control_checks.h"
#include "compiler/instrument/exposure.h"
#include "compiler/instrument/memory_checks.h"
#include "compiler/instrument/pattern_builder.h"
#include "compiler/instrument/promotion.h"
#include "compiler/instrument/race_inputs.h"
#include "compiler/instrument/updates.h"
#include "compiler/instrument/value_checks.h"
#include "compiler/passes.h"

namespace clscope::compiler {
namespace {

bool looksAtAddress(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::PtrToIntInst, llvm::ICmpInst>(instruction) &&
         instruction.getOperand(0)->getType()->isPointerTy();
}

void addChecks(Emitter& emitter, ObjectTable& objects) {
  llvm::Function& entry = emitter.entry();
  const bool isDebuggable = emitter.kernel().options.debuggable;
  objects.markUnsetVariables();
  exposeAccesses(emitter);
  removeAssumptions(entry);
  if (!isDebuggable) promoteVariables(entry);
  objects.collect();
  emitter.plan().looksAtAddresses = llvm::any_of(llvm::instructions(entry), looksAtAddress);

  std::vector<MemoryOperation> operations = findMemoryOperations(emitter, objects);
  findUpdates(emitter.plan(), operations);
  const LoopSites loops = findLoops(emitter);
  // The debugger can change any variable, which no proof survives.
  if (!isDebuggable) buildAccessPattern(emitter, operations, loops);

  const ValueFlow flow(emitter, operations);
  findRaceInputs(emitter, flow, operations);
  checkValues(emitter, flow, operations);
  checkMemory(emitter, objects, operations);
  reportSynchronisation(emitter);
  watchForInterrupts(emitter, loops);
  // The more thorough pass takes time in proportion to the square of the blocks.
  constexpr size_t kManyBlocks = 20'000;
  if (!isDebuggable) runPasses(entry, entry.size() < kManyBlocks ? "adce" : "bdce");
}

}  // namespace

void instrument(PreparedKernel& kernel) {
  static std::atomic<uint64_t> serial;
  auto plan = std::make_shared<CheckPlan>(CheckPlan{.serial = ++serial});
  Emitter emitter(kernel, *plan);
  ObjectTable objects(emitter);
  if (kernel.options.checked) {
    addChecks(emitter, objects);
  } else {
    watchForInterrupts(emitter, findLoops(emitter));
  }
  kernel.checks = std::move(plan);
}

}  // namespace clscope::compiler
