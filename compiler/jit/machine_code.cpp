#include "compiler/jit/machine_code.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/dump.h"
#include "compiler/error_collector.h"
#include "compiler/prepare/long_blocks.h"
#include "compiler/program_ir.h"
#include "compiler/run_guarded.h"
#include "compiler/target.h"
#include "support/per_thread.h"
#include "support/settings.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// The time that LLVM's optimising back end takes grows with the square of the code, and is seconds at this size.
bool isHuge(const Module& module) {
  constexpr uint64_t kHuge = 40'000;
  constexpr size_t kHugeBlock = 20'000;
  constexpr size_t kManyBlocks = 4'000;
  uint64_t size = 0;
  for (const Function& function : module) {
    if (function.size() > kManyBlocks) return true;
    if (any_of(function, [](const BasicBlock& block) { return block.size() > kHugeBlock; })) return true;
    for (const Instruction& instruction : instructions(function)) {
      // A store that the processor lacks becomes a test, a branch and a store for each lane.
      const auto* call = dyn_cast<IntrinsicInst>(&instruction);
      const bool scatters = call != nullptr && call->getIntrinsicID() == Intrinsic::masked_scatter;
      size += scatters ? 4 * cast<FixedVectorType>(call->getArgOperand(0)->getType())->getNumElements() : 1;
    }
  }
  return size > kHuge;
}

std::unique_ptr<TargetMachine> createHurriedMachine() {
  std::unique_ptr<TargetMachine> machine = createTargetMachine();
  machine->setOptLevel(CodeGenOptLevel::None);
  return machine;
}

/// The back end would join the pieces again, unless something holds their addresses.
void keepBlocksShort(Module& module) {
  std::vector<Constant*> addresses;
  for (Function& function : module) {
    for (BasicBlock* piece : splitLongBlocks(function)) addresses.push_back(BlockAddress::get(piece));
  }
  if (addresses.empty()) return;
  Constant* table = ConstantStruct::getAnon(addresses);
  module.insertGlobalVariable(new GlobalVariable(table->getType(), true, GlobalValue::InternalLinkage, table));
}

std::string emitObject(Module& module, TargetMachine& machine) {
  // A name of the user's may be one that the assembler or the C library has a use for.
  for (GlobalVariable& variable : module.globals()) {
    if (variable.hasLocalLinkage()) variable.setName("");
  }
  keepBlocksShort(module);
  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile);
  passes.run(module);
  return std::string(object);
}

}  // namespace

std::string bitcodeOf(const PreparedKernel& kernel) {
  const std::scoped_lock lock(kernel.program->ir().mutex);
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  runGuarded([&] { WriteBitcodeToFile(*kernel.module, stream); });
  return bitcode;
}

MachineCode generateMachineCode(std::string_view bitcode, const PreparedKernel& kernel,
                                const Specialisation& specialisation, CodeStyle style) {
  auto& machine = perThread<std::unique_ptr<TargetMachine>>();
  if (!machine) machine = createTargetMachine();
  LLVMContext context;
  context.setDiscardValueNames(true);
  const ErrorCollector& collector = ErrorCollector::installIn(context);
  Expected<std::unique_ptr<Module>> parsed = parseBitcodeFile(MemoryBufferRef(bitcode, kernel.info->name), context);
  if (!parsed) throw std::logic_error(toString(parsed.takeError()));
  Module& module = **parsed;
  // Only the profile's remarks need source lines.
  if (!settings().profile) StripDebugInfo(module);

  dump(".prepared.ll", module);
  MachineCode code{.description = lowerKernel(module, kernel, specialisation, style, *machine)};
  dump(".final.ll", module);
  const bool isHurried = !style.optimisesHugeCode && isHuge(module);
  if (isHurried) {
    std::vector<CodeStyle>& alternatives = code.description.alternatives;
    alternatives.insert(alternatives.begin(), style);
    for (CodeStyle& alternative : alternatives) alternative.optimisesHugeCode = true;
  }
  code.object = emitObject(module, isHurried ? *createHurriedMachine() : *machine);
  if (!collector.errors.empty()) throw CompilerFailure("internal compiler " + collector.errors);
  dump(".o", code.object);
  return code;
}

}  // namespace clscope::compiler
