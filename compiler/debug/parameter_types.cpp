#include "compiler/debug/parameter_types.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include "compiler/debug/type_reader.h"
#include "compiler/program_ir.h"

namespace clscope::compiler {

std::vector<const SourceType*> parameterTypes(const Program& program, const std::string& kernel, TypeTable& table) {
  const std::scoped_lock lock(program.ir().mutex);
  const llvm::Function* function = program.ir().module->getFunction(kernel);
  if (function == nullptr || function->getSubprogram() == nullptr) return {};

  TypeReader reader(table);
  std::vector<const SourceType*> types;
  const auto signature = function->getSubprogram()->getType()->getTypeArray();
  // The first is the result's.
  for (unsigned index = 1; index < signature.size(); ++index) types.push_back(reader.read(signature[index]));
  return types;
}

}  // namespace clscope::compiler
