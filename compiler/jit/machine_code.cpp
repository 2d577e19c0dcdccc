#include "compiler/jit/machine_code.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/dump.h"
#include "compiler/program_ir.h"
#include "compiler/target.h"
#include "support/settings.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

std::string emitObject(Module& module, TargetMachine& machine) {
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
  WriteBitcodeToFile(*kernel.module, stream);
  return bitcode;
}

MachineCode generateMachineCode(std::string_view bitcode, const PreparedKernel& kernel,
                                const Specialisation& specialisation, CodeStyle style) {
  thread_local const std::unique_ptr<TargetMachine> machine = createTargetMachine();
  LLVMContext context;
  context.setDiscardValueNames(true);
  Expected<std::unique_ptr<Module>> parsed = parseBitcodeFile(MemoryBufferRef(bitcode, kernel.info->name), context);
  if (!parsed) throw std::logic_error(toString(parsed.takeError()));
  Module& module = **parsed;
  // Only the profile's remarks need source lines.
  if (!settings().profile) StripDebugInfo(module);

  dump(".prepared.ll", module);
  MachineCode code{.description = lowerKernel(module, kernel, specialisation, style, *machine)};
  dump(".final.ll", module);
  code.object = emitObject(module, *machine);
  dump(".o", code.object);
  return code;
}

}  // namespace clscope::compiler
