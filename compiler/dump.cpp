#include "compiler/dump.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/ScopedPrinter.h>

#include <fstream>

#include "support/paths.h"

namespace clscope::compiler {
namespace {

std::string prefix() { return std::string(environmentVariable("CLSCOPE_DUMP")); }

}  // namespace

bool isDumping() { return !prefix().empty(); }

void dump(const char* suffix, const llvm::Module& module) {
  if (isDumping()) dump(suffix, llvm::to_string(module));
}

void dump(const char* suffix, std::string_view bytes) {
  if (isDumping()) std::ofstream(prefix() + suffix, std::ios::binary) << bytes;
}

}  // namespace clscope::compiler
