#pragma once

#include <string_view>

namespace llvm {
class Module;
}

namespace clscope::compiler {

/// For those who work on the compiler: with CLSCOPE_DUMP=PREFIX, each stage of the last compilation is written to a
/// file named PREFIX and the stage's suffix.
bool isDumping();
void dump(const char* suffix, const llvm::Module& module);
void dump(const char* suffix, std::string_view bytes);

}  // namespace clscope::compiler
