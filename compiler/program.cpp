#include "compiler/program.h"

#include <llvm/Linker/Linker.h>

#include <algorithm>

#include "compiler/error_collector.h"
#include "compiler/frontend/accept_module.h"
#include "compiler/frontend/executable.h"
#include "compiler/frontend/main_text.h"
#include "compiler/frontend/normalise.h"
#include "compiler/frontend/run_clang.h"
#include "compiler/program_ir.h"
#include "compiler/run_guarded.h"
#include "support/paths.h"
#include "support/text.h"

namespace clscope::compiler {
namespace {

using Status = BuildResult::Status;

TranslationUnit newUnit(std::string_view source, std::string_view options) {
  return {.main = {mainFileName(0), mainText(source)},
          .options = std::string(options),
          .workingDirectory = workingFolder()};
}

}  // namespace

struct Program::Parts {
  Recipe recipe;
  std::vector<KernelInfo> kernels;
  std::vector<SourceFile> sources;
  ProgramVariables variables;
  ProgramIr ir;
};

/// Every way to a program compiles its recipe, so objects and libraries need no form of their own.
class Program::Builder {
 public:
  static BuildResult make(Recipe recipe, DiskAccess disk, const std::function<void(llvm::Module&)>& edit = {}) {
    BuildResult result;
    try {
      runGuarded([&] {
        Builder builder(std::move(recipe), disk, result.log);
        result.status = builder.run(edit);
        if (result.status == Status::Success) result.program.reset(new Program(std::move(builder.parts_)));
      });
    } catch (const CompilerFailure& failure) {
      result = {.log = result.log + "error: " + failure.what() + "\n"};
    }
    // Programs print the log, and pyopencl decodes it as UTF-8.
    result.log = printableLines(result.log);
    return result;
  }

 private:
  Builder(Recipe recipe, DiskAccess disk, std::string& log) : disk_(disk), log_(log) {
    parts_->recipe = std::move(recipe);
  }

  Status run(const std::function<void(llvm::Module&)>& edit) {
    for (TranslationUnit& unit : parts_->recipe.units) {
      const std::optional<CompileOptions> options = parseCompileOptions(unit.options, log_);
      if (!options) return Status::InvalidOptions;
      if (!addUnit(unit, *options, /*isUsersText=*/!edit)) return Status::Failure;
    }
    if (parts_->recipe.kind != ProgramKind::Executable) return Status::Success;
    if (edit) edit(*parts_->ir.module);
    const bool canRun = resolveKernels(parts_->ir, parts_->kernels, parts_->sources, log_) &&
                        parts_->variables.allocate(parts_->ir, log_);
    return canRun ? Status::Success : Status::Failure;
  }

  bool addUnit(TranslationUnit& unit, const CompileOptions& options, bool isUsersText) {
    if (unit.main.text.size() > kMaxSourceBytes) {
      log_ += "error: the source exceeds the limit of " + std::to_string(kMaxSourceBytes) + " bytes\n";
      return false;
    }
    ClangOutput output = runClang(unit, options, disk_, parts_->ir.context, log_);
    if (!output.module || (isUsersText && !acceptNames(*output.module, log_))) return false;
    unit.includes = std::move(output.includes);
    parts_->sources.push_back(unit.main);
    for (const SourceFile& include : unit.includes) {
      if (std::ranges::count(parts_->sources, include.name, &SourceFile::name) == 0) parts_->sources.push_back(include);
    }
    std::ranges::move(output.kernels, std::back_inserter(parts_->kernels));
    normalise(*output.module);
    return acceptCode(*output.module, log_) && addModule(std::move(output.module));
  }

  bool addModule(std::unique_ptr<llvm::Module> module) {
    if (!parts_->ir.module) {
      parts_->ir.module = std::move(module);
      return true;
    }
    if (!linker_) linker_.emplace(*parts_->ir.module);
    const bool failed = linker_->linkInModule(std::move(module));
    log_ += std::exchange(collector_.errors, {});
    return !failed;
  }

  DiskAccess disk_;
  std::string& log_;
  std::unique_ptr<Parts> parts_ = std::make_unique<Parts>();
  std::optional<llvm::Linker> linker_;
  ErrorCollector& collector_ = ErrorCollector::installIn(parts_->ir.context);
};

BuildResult Program::build(std::string_view source, std::string_view options) {
  return Builder::make({ProgramKind::Executable, {newUnit(source, options)}}, DiskAccess::Allowed);
}

BuildResult Program::compile(std::string_view source, std::string_view options, std::span<const SourceFile> headers) {
  TranslationUnit unit = newUnit(source, options);
  for (const SourceFile& header : headers) {
    unit.includes.push_back({std::string(kHeaderDirectory) + header.name, header.text});
  }
  return Builder::make({ProgramKind::Object, {std::move(unit)}}, DiskAccess::Allowed);
}

BuildResult Program::link(std::span<const std::shared_ptr<const Program>> inputs, std::string_view options) {
  std::string log;
  const std::optional<LinkOptions> parsed = parseLinkOptions(options, log);
  if (!parsed) return {.status = Status::InvalidOptions, .log = log};
  Recipe recipe{.kind = parsed->createLibrary ? ProgramKind::Library : ProgramKind::Executable};
  for (const std::shared_ptr<const Program>& input : inputs) {
    for (TranslationUnit unit : input->parts_->recipe.units) {
      unit.main.name = mainFileName(recipe.units.size());
      recipe.units.push_back(std::move(unit));
    }
  }
  if (recipe.units.empty()) return {.log = "error: there is nothing to link\n"};
  return Builder::make(std::move(recipe), DiskAccess::None);
}

BuildResult Program::fromBinary(std::span<const std::byte> binary) {
  std::optional<Recipe> recipe = Recipe::decode(binary);
  if (!recipe) return {.log = "error: this is not a clscope program binary, or it is damaged\n"};
  return Builder::make(std::move(*recipe), DiskAccess::None);
}

BuildResult Program::rebuild(std::string_view fileName, std::string_view text,
                             const std::function<void(llvm::Module&)>& edit) const {
  Recipe recipe = parts_->recipe;
  for (TranslationUnit& unit : recipe.units) {
    unit.options += " -w";
    if (unit.main.name == fileName) unit.main.text = text;
    for (SourceFile& include : unit.includes) {
      if (include.name == fileName) include.text = text;
    }
  }
  return Builder::make(std::move(recipe), DiskAccess::None, edit);
}

Program::Program(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Program::~Program() {
  destroyGuarded([&] { parts_.reset(); });
}

ProgramKind Program::kind() const { return parts_->recipe.kind; }
const std::vector<KernelInfo>& Program::kernels() const { return parts_->kernels; }
const std::vector<SourceFile>& Program::sources() const { return parts_->sources; }
std::vector<std::byte> Program::binary() const { return parts_->recipe.encode(); }
std::span<std::byte> Program::variables() const { return parts_->variables.bytes(); }
ProgramIr& Program::ir() const { return parts_->ir; }

}  // namespace clscope::compiler
