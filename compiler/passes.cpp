#include "compiler/passes.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>

#include <stdexcept>

namespace clscope::compiler {
namespace {

/// Whether so many branches test one value as only a generated `switch` or chain of `if` brings about.
bool testsOneValueOften(llvm::Function& function) {
  constexpr unsigned kOften = 1000;
  llvm::DenseMap<const llvm::Value*, unsigned> tests;
  for (const llvm::BasicBlock& block : function) {
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
    const auto* test =
        branch != nullptr && branch->isConditional() ? llvm::dyn_cast<llvm::CmpInst>(branch->getCondition()) : nullptr;
    if (test == nullptr) continue;
    for (const llvm::Value* operand : test->operand_values()) {
      if (!llvm::isa<llvm::Constant>(operand) && ++tests[operand] > kOften) return true;
    }
  }
  return false;
}

/// InstCombine, unless it would take quadratic time: at each use of a value it looks at every branch on that value.
struct CombinePass : llvm::PassInfoMixin<CombinePass> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    if (testsOneValueOften(function)) return llvm::PreservedAnalyses::all();
    return llvm::InstCombinePass().run(function, analyses);
  }
};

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
    builder_.registerPipelineParsingCallback(
        [](llvm::StringRef name, llvm::FunctionPassManager& passes, auto /*inner*/) {
          if (name == "combine") passes.addPass(CombinePass());
          return name == "combine";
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
