#include "compiler/frontend/run_clang.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/CodeCompletionHandler.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <algorithm>
#include <array>

#include "compiler/embedded_files.h"
#include "compiler/frontend/ast_passes.h"
#include "compiler/frontend/syntax_limits.h"
#include "compiler/program.h"
#include "compiler/run_guarded.h"
#include "support/settings.h"

namespace clscope::compiler {
namespace {

constexpr llvm::StringLiteral kBaseHeader = "/<opencl>/opencl-c-base.h";

// clang-format off
constexpr std::array kFixedArguments{
    "-triple", "spir64-unknown-unknown", "-U__SPIR__", "-U__SPIR64__", "-x", "cl", "-cl-std=CL1.2",
    "-D__IMAGE_SUPPORT__", "-finclude-default-header", "-fdeclare-opencl-builtins",
    "-nostdsysteminc", "-nobuiltininc", "-internal-isystem", "/<opencl>",
    "-ferror-limit", "19", "-Wno-stack-exhausted", "-fbracket-depth", "4096",
    "-mlong-double-64",
    // No pass runs here. Without -O1, Clang would leave out the bodies of plain inline functions.
    "-O1", "-disable-lifetime-markers", "-relaxed-aliasing", "-no-enable-noundef-analysis",
    // With the root as its directory, debug information keeps each file's name whole.
    "-debug-info-kind=standalone", "-dwarf-version=5", "-fdebug-compilation-dir=/"};
// clang-format on

std::string extensionArgument() {
  std::string argument = "-cl-ext=-all";
  for (const auto list : {languageExtensions(), languageFeatures()}) {
    for (const LanguageFeature& feature : list) argument.append(",+").append(feature.name);
  }
  return argument;
}

std::vector<std::string> commandLine(const CompileOptions& options) {
  std::vector<std::string> arguments(kFixedArguments.begin(), kFixedArguments.end());
  arguments.push_back(extensionArgument());
  arguments.push_back("-D__OPENCL_VERSION__=" + std::to_string(settings().clVersion));
  // Clang offers sub-groups only from OpenCL C 2.0 on. Other devices offer them in the default version too.
  for (const LanguageFeature& extension : languageExtensions()) arguments.push_back("-D" + std::string(extension.name));
  if (!llvm::is_contained(options.clangArguments, "-Werror")) {
    // Recent versions of Clang refuse these. The compilers of other devices only warn.
    for (const std::string warning :
         {"incompatible-pointer-types", "int-conversion", "implicit-int", "return-mismatch"}) {
      arguments.push_back("-Wno-error=" + warning);
    }
  }
  arguments.insert(arguments.end(), options.clangArguments.begin(), options.clangArguments.end());
  arguments.push_back("-I" + std::string(kHeaderDirectory));
  for (const std::string& directory : options.includeDirectories) arguments.push_back("-I" + directory);
  arguments.emplace_back("-I.");
  return arguments;
}

/// The real files, up to the size that a source may have.
class Disk : public llvm::vfs::ProxyFileSystem {
 public:
  explicit Disk(std::string workingDirectory)
      : ProxyFileSystem(llvm::vfs::getRealFileSystem()), workingDirectory_(std::move(workingDirectory)) {}

  /// An overlay takes this for granted, but the process's own may have been removed.
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override { return workingDirectory_; }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    if (const auto found = status(path); found && found->isRegularFile() && found->getSize() > kMaxSourceBytes) {
      throw CompilerFailure("'" + path.str() + "' exceeds the limit of " + std::to_string(kMaxSourceBytes) + " bytes");
    }
    return ProxyFileSystem::openFileForRead(path);
  }

 private:
  std::string workingDirectory_;
};

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystem(const TranslationUnit& unit, const CompileOptions& options,
                                                           DiskAccess disk) {
  using llvm::MemoryBuffer;
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  std::ignore = memory->setCurrentWorkingDirectory(unit.workingDirectory);
  memory->addFile(kBaseHeader, 0, MemoryBuffer::getMemBuffer(embeddedBaseHeader()));
  for (const SourceFile& file : unit.includes) memory->addFile(file.name, 0, MemoryBuffer::getMemBuffer(file.text));
  if (disk == DiskAccess::Allowed) {
    auto both =
        llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::makeIntrusiveRefCnt<Disk>(unit.workingDirectory));
    both->pushOverlay(memory);
    return both;
  }
  // Clang skips folders that do not exist, but "../name" can be found through one that holds no include.
  memory->addFile("<folder>", 0, MemoryBuffer::getMemBuffer(""));
  for (const std::string& directory : options.includeDirectories) {
    memory->addFile(directory + "/<folder>", 0, MemoryBuffer::getMemBuffer(""));
  }
  return memory;
}

std::vector<SourceFile> includedFiles(const clang::SourceManager& sources) {
  std::vector<SourceFile> files;
  for (const auto& [file, content] : llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end())) {
    const std::optional<llvm::StringRef> text = content->getBufferDataIfLoaded();
    if (text && file.getName() != kBaseHeader) files.push_back({file.getName().str(), text->str()});
  }
  std::ranges::sort(files, {}, &SourceFile::name);
  return files;
}

/// Does not warn about a pragma that enables an extension which the device has.
class LogPrinter : public clang::TextDiagnosticPrinter {
 public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    const bool isAboutExtension = diagnostic.getID() == clang::diag::warn_pragma_unsupported_extension ||
                                  diagnostic.getID() == clang::diag::warn_pragma_unknown_extension;
    const auto isNamed = [&](const LanguageFeature& extension) {
      return diagnostic.getArgIdentifier(0)->getName() == extension.name;
    };
    if (level == clang::DiagnosticsEngine::Warning && isAboutExtension && llvm::any_of(languageExtensions(), isNamed)) {
      return;
    }
    TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
  }
};

/// Goes straight to Clang's IR generator: its usual action would bring every back end into the library.
class EmitAction : public clang::ASTFrontendAction {
 public:
  EmitAction(llvm::LLVMContext& context, ClangOutput& output) : context_(context), output_(output) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef name) override {
    std::unique_ptr<clang::CodeGenerator> generator = clang::CreateLLVMCodeGen(compiler, name, context_);
    generator_ = generator.get();
    enforceSyntaxLimits(compiler);
    // Takes the place of Clang's own, which crash on purpose, or write the source to the terminal as it is.
    compiler.getPreprocessor().AddPragmaHandler("clang", new clang::EmptyPragmaHandler("__debug"));
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(makeMemberLimiter());
    consumers.push_back(makeKernelDescriber(output_.kernels));
    consumers.push_back(makeChainBalancer());
    consumers.push_back(makeSubscriptMarker());
    consumers.push_back(std::move(generator));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void ExecuteAction() override {
    try {
      ASTFrontendAction::ExecuteAction();
    } catch (...) {
      // Clang's frames have no cleanups, and the preprocessor cannot be destroyed before its parser, which this is.
      delete getCompilerInstance().getPreprocessor().getCodeCompletionHandler();
      throw;
    }
  }

  void EndSourceFileAction() override {
    output_.module = generator_->ReleaseModule();
    output_.includes = includedFiles(getCompilerInstance().getSourceManager());
  }

  llvm::LLVMContext& context_;
  ClangOutput& output_;
  clang::CodeGenerator* generator_ = nullptr;
};

bool parseCommandLine(clang::CompilerInvocation& invocation, const CompileOptions& options, llvm::raw_ostream& log) {
  const std::vector<std::string> arguments = commandLine(options);
  std::vector<const char*> pointers(arguments.size());
  std::ranges::transform(arguments, pointers.begin(), &std::string::c_str);
  clang::DiagnosticOptions diagnosticOptions;
  clang::TextDiagnosticPrinter printer(log, diagnosticOptions);
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), diagnosticOptions, &printer, false);
  return clang::CompilerInvocation::CreateFromArgs(invocation, pointers, diagnostics);
}

}  // namespace

ClangOutput runClang(const TranslationUnit& unit, const CompileOptions& options, DiskAccess disk,
                     llvm::LLVMContext& context, std::string& log) {
  llvm::raw_string_ostream logStream(log);
  // Debug information names the variables. Names for all other values would cost a hash table in each function.
  context.setDiscardValueNames(true);
  clang::CompilerInstance compiler;
  if (!parseCommandLine(compiler.getInvocation(), options, logStream)) return {};
  // On a last line without an end, Clang takes quadratic time to count columns.
  const std::string text = unit.main.text + "\n";
  compiler.getFrontendOpts().Inputs.assign(
      {clang::FrontendInputFile(llvm::MemoryBufferRef(text, unit.main.name), clang::Language::OpenCL)});
  compiler.getCodeGenOpts().MainFileName = unit.main.name;
  compiler.setVirtualFileSystem(fileSystem(unit, options, disk));
  LogPrinter printer(logStream, compiler.getDiagnosticOpts());
  compiler.createDiagnostics(&printer, false);
  compiler.setVerboseOutputStream(logStream);

  ClangOutput output;
  EmitAction action(context, output);
  if (!compiler.ExecuteAction(action)) output.module.reset();
  return output;
}

}  // namespace clscope::compiler
