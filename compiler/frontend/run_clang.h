#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/frontend/build_options.h"
#include "compiler/frontend/recipe.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace clscope::compiler {

/// The folder in which the headers given to clCompileProgram appear. It is searched before all others.
inline constexpr std::string_view kHeaderDirectory = "<headers>/";

/// Whether includes may come from the disk, or only from TranslationUnit::includes.
enum class DiskAccess { Allowed, None };

struct ClangOutput {
  std::unique_ptr<llvm::Module> module;  ///< SPIR, as Clang emits it. Null after an error.
  std::vector<KernelInfo> kernels;       ///< As far as their declarations describe them.
  std::vector<SourceFile> includes;      ///< Those that were read.
};

/// Appends Clang's messages to `log`.
ClangOutput runClang(const TranslationUnit& unit, const CompileOptions& options, DiskAccess disk,
                     llvm::LLVMContext& context, std::string& log);

}  // namespace clscope::compiler
