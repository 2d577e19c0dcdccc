#include "compiler/passes.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>

#include <stdexcept>

namespace clscope::compiler {
namespace {

class PassRunner {
 public:
  PassRunner(const llvm::Module& module, llvm::TargetMachine* machine)
      : library_(module.getTargetTriple()), builder_(machine) {
    // A kernel's functions are never the C library's, whatever their names.
    library_.disableAllFunctions();
    functions_.registerPass([this] { return llvm::TargetLibraryAnalysis(library_); });
    builder_.registerPipelineParsingCallback([](llvm::StringRef name, llvm::LoopPassManager& loops, auto /*inner*/) {
      if (name == "narrow-indvars") loops.addPass(llvm::IndVarSimplifyPass(/*WidenIndVars=*/false));
      return name == "narrow-indvars";
    });
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(cycles_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, cycles_, modules_);
  }

  void run(llvm::Function& function, std::string_view pipeline) {
    parse<llvm::FunctionPassManager>(pipeline).run(function, functions_);
  }
  void run(llvm::Module& module, std::string_view pipeline) {
    parse<llvm::ModulePassManager>(pipeline).run(module, modules_);
  }

 private:
  template <typename Manager>
  Manager parse(std::string_view pipeline) {
    Manager manager;
    if (llvm::Error error = builder_.parsePassPipeline(manager, pipeline)) {
      throw std::logic_error(llvm::toString(std::move(error)));
    }
    return manager;
  }

  llvm::TargetLibraryInfoImpl library_;
  llvm::PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager cycles_;
  llvm::ModuleAnalysisManager modules_;
};

}  // namespace

void runPasses(llvm::Function& function, std::string_view pipeline, llvm::TargetMachine* machine) {
  PassRunner(*function.getParent(), machine).run(function, pipeline);
}

void runPasses(llvm::Module& module, std::string_view pipeline, llvm::TargetMachine* machine) {
  PassRunner(module, machine).run(module, pipeline);
}

}  // namespace clscope::compiler
