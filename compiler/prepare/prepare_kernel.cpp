#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/builtins/builtins.h"
#include "compiler/calls.h"
#include "compiler/debug/statements.h"
#include "compiler/instrument/instrument.h"
#include "compiler/instrument/traps.h"
#include "compiler/passes.h"
#include "compiler/prepare/barriers.h"
#include "compiler/prepare/division.h"
#include "compiler/prepare/entry.h"
#include "compiler/prepare/inlining.h"
#include "compiler/prepare/long_blocks.h"
#include "compiler/prepare/long_switches.h"
#include "compiler/prepare/variables.h"
#include "compiler/prepared_kernel.h"
#include "compiler/program_ir.h"
#include "compiler/run_guarded.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

void describeHeader(KernelLayout& layout) {
  using abi::LaunchHeader;
  constexpr uint32_t kSizes = sizeof(LaunchHeader::globalSize);
  layout.launchFields = {
      {offsetof(LaunchHeader, globalSize), kSizes, Specialise::WhenSteady},
      {offsetof(LaunchHeader, globalOffset), kSizes, Specialise::WhenSteady},
      {offsetof(LaunchHeader, groupCount), kSizes, Specialise::WhenSteady},
      {offsetof(LaunchHeader, localSize), sizeof(LaunchHeader::localSize), Specialise::Always},
      {offsetof(LaunchHeader, workDim), sizeof(uint32_t), Specialise::Always},
      {offsetof(LaunchHeader, subGroupSize), sizeof(uint32_t), Specialise::Always},
  };
}

bool observesGroups(const PreparedKernel& kernel, const Function& entry) {
  constexpr std::array<StringRef, 5> kGlobalQueries{"get_global_id", "get_global_size", "get_global_offset",
                                                    "get_global_linear_id", "get_work_dim"};
  const auto isLocal = [](const ArgumentInfo& argument) { return argument.kind == ArgumentKind::Local; };
  if (kernel.info->localVariableBytes != 0 || any_of(kernel.info->arguments, isLocal)) return true;

  const auto observers = functionsReaching(*kernel.module, {abi::kLaunchBlock, abi::kGroupBlock, abi::kLocalId,
                                                            abi::kBarrier, abi::kSubGroupBarrier, abi::kSubGroupMeet});
  return any_of(instructions(entry), [&](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    const Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
    return observers.contains(callee) && !is_contained(kGlobalQueries, StringRef(builtinName(*callee)));
  });
}

void removeUnusedSymbols(Module& module, const Function& entry) {
  for (GlobalObject& symbol : module.global_objects()) {
    if (&symbol != &entry && !symbol.isDeclaration()) symbol.setLinkage(GlobalValue::InternalLinkage);
  }
  runPasses(module, "globaldce");
}

void tidy(Function& entry) {
  // For each comparison of a value, early-cse looks at all its other comparisons.
  constexpr size_t kManyBlocks = 10'000;
  runPasses(entry, entry.size() < kManyBlocks ? "sroa<preserve-cfg>,early-cse" : "sroa<preserve-cfg>");
  splitLongSwitches(entry);
}

void buildModule(PreparedKernel& kernel, const UsersLine& usersLine) {
  Function& function = extractKernel(kernel);
  Module& module = *kernel.module;
  if (usersLine) markStatements(module, kernel.program->sources(), usersLine);
  inlineCalls(function, [](const Function& callee) { return !isBuiltin(callee); });
  Function& entry = makeEntry(kernel, function);
  trapWhereUnreachable(entry);
  splitLongBlocks(entry);
  removeUnusedSymbols(module, entry);
  linkBuiltins(module);
  kernel.observesGroups = observesGroups(kernel, entry);
  const bool usesSubGroups = any_of(module, [](const Function& callee) {
    return isBuiltin(callee) && StringRef(builtinName(callee)).contains("sub_group");
  });
  numberBarriers(kernel, entry);

  if (kernel.options.checked || kernel.options.interruptible) {
    instrument(kernel);
    linkBuiltins(module);
  }
  for (CallInst* marker : callsTo(entry, kArrayIndexMarker)) marker->eraseFromParent();
  reportTraps(kernel);
  makeDivisionsSafe(entry);
  const auto asksForId = functionsReaching(module, {abi::kLocalId});
  inlineCalls(entry, [&](const Function& callee) { return asksForId.contains(&callee); });

  removeUnusedSymbols(module, entry);
  placeVariables(kernel);
  if (!kernel.options.debuggable) tidy(entry);
  if (usesSubGroups) yieldInWaitingLoops(kernel, entry);
  kernel.instructionCount = module.getInstructionCount();
}

std::shared_ptr<PreparedKernel> prepare(std::shared_ptr<const Program> program, const KernelInfo& info,
                                        PrepareOptions options, const UsersLine& usersLine) {
  auto kernel = std::make_shared<PreparedKernel>();
  kernel->program = std::move(program);
  kernel->info = &info;
  kernel->options = options;
  describeHeader(kernel->layout);
  const std::scoped_lock lock(kernel->program->ir().mutex);
  runGuarded([&] { buildModule(*kernel, usersLine); });
  return kernel;
}

}  // namespace

PreparedKernel::~PreparedKernel() {
  const std::scoped_lock lock(program->ir().mutex);
  destroyGuarded([&] { module.reset(); });
}

std::shared_ptr<PreparedKernel> prepareKernel(std::shared_ptr<const Program> program, const KernelInfo& info,
                                              PrepareOptions options) {
  return prepare(std::move(program), info, options, {});
}

std::shared_ptr<PreparedKernel> prepareMarkedKernel(std::shared_ptr<const Program> program, const KernelInfo& info,
                                                    const UsersLine& usersLine) {
  return prepare(std::move(program), info, {.debuggable = true}, usersLine);
}

}  // namespace clscope::compiler
