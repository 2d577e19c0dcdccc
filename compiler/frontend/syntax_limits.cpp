#include "compiler/frontend/syntax_limits.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

#include "compiler/run_guarded.h"

namespace clscope::compiler {
namespace {

/// An eighth of the stack that runGuarded gives: what comes after the parser may need several times as much for the
/// same nesting.
constexpr size_t kParserStackBytes = size_t{32} << 20;
/// A chain of operators is parsed in a loop, but walked by recursion.
constexpr size_t kMaxStatementTokens = 250'000;
/// An `if` or a loop opens two. Each use of a name is looked up through all of them.
constexpr unsigned kMaxScopeDepth = 16'384;
/// Clang walks down the whole chain at each use of a typedef.
constexpr unsigned kMaxTypedefDepth = 1024;
constexpr size_t kMaxTokens = 8'000'000;
constexpr size_t kMaxPreprocessorSteps = 2 * kMaxTokens;
constexpr size_t kMaxInclusions = 100'000;

uintptr_t stackPosition() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

/// Limits the work that the parser never sees: macros, their arguments and directives.
class PreprocessorWatcher : public clang::PPCallbacks {
 public:
  void MacroExpands(const clang::Token& /*name*/, const clang::MacroDefinition& /*definition*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    step();
  }

  void FileChanged(clang::SourceLocation /*place*/, FileChangeReason reason, clang::SrcMgr::CharacteristicKind /*kind*/,
                   clang::FileID /*previous*/) override {
    if (reason == EnterFile && ++inclusions_ > kMaxInclusions) {
      throw CompilerFailure("files are included more often than the limit of " + std::to_string(kMaxInclusions));
    }
  }

  /// Throws, as the preprocessor cannot be told to stop.
  void step() {
    if (++steps_ > kMaxPreprocessorSteps) {
      throw CompilerFailure("the macros expand to more than the limit of " + std::to_string(kMaxPreprocessorSteps) +
                            " tokens");
    }
    if (stackPosition() < stackStart_ - 2 * kParserStackBytes)
      throw CompilerFailure("the macros or directives are nested too deeply");
  }

 private:
  uintptr_t stackStart_ = stackPosition();
  size_t steps_ = 0;
  size_t inclusions_ = 0;
};

class TokenWatcher {
 public:
  TokenWatcher(clang::CompilerInstance& compiler, PreprocessorWatcher& inner)
      : compiler_(&compiler), preprocessor_(&compiler.getPreprocessor()), inner_(&inner) {}

  void operator()(const clang::Token& token) {
    // Clang counts only the tokens that go to the parser.
    if (preprocessor_->getTokenCount() == tokens_) return inner_->step();
    tokens_ = preprocessor_->getTokenCount();
    if (!hasStopped_) {
      count(token);
      if (statementTokens_ > kMaxStatementTokens) {
        stop(token, "this statement is longer than the limit of " + std::to_string(kMaxStatementTokens) + " tokens");
      } else if (tokens_ > kMaxTokens) {
        stop(token, "the program is longer than the limit of " + std::to_string(kMaxTokens) + " tokens");
      } else if (stackPosition() < stackStart_ - kParserStackBytes || scopeDepth() > kMaxScopeDepth) {
        stop(token, "the program is nested too deeply");
      } else if (isInTypedef_ && typedefDepth(token) >= kMaxTypedefDepth) {
        stop(token, "this chain of typedefs is longer than the limit of " + std::to_string(kMaxTypedefDepth));
      }
    }
    // The token is the parser's own, and the end of the file is the one thing at which it always returns.
    if (hasStopped_) const_cast<clang::Token&>(token).setKind(clang::tok::eof);
  }

 private:
  unsigned scopeDepth() const {
    const clang::Scope* scope = compiler_->hasSema() ? compiler_->getSema().getCurScope() : nullptr;
    return scope != nullptr ? scope->getDepth() : 0;
  }

  /// Through how many typedefs the token names a type; 0 if it names none.
  unsigned typedefDepth(const clang::Token& token) const {
    if (!token.is(clang::tok::identifier) || !compiler_->hasSema()) return 0;
    clang::IdentifierResolver& names = compiler_->getSema().IdResolver;
    const auto innermost = names.begin(token.getIdentifierInfo());
    const auto* name = innermost != names.end() ? llvm::dyn_cast<clang::TypedefNameDecl>(*innermost) : nullptr;
    unsigned depth = 0;
    for (; name != nullptr; ++depth) {
      const auto* inner = name->getUnderlyingType()->getAs<clang::TypedefType>();
      name = inner != nullptr ? inner->getDecl() : nullptr;
    }
    return depth;
  }

  /// Each element of an initialiser or an enum counts as a statement, so that tables can be long.
  void count(const clang::Token& token) {
    using namespace clang::tok;
    ++statementTokens_;
    if (token.is(l_brace) && (previous_ == equal || followsEnum_ || initialiserDepth_ > 0)) ++initialiserDepth_;
    if (token.is(r_brace) && initialiserDepth_ > 0) --initialiserDepth_;
    if (token.is(semi) || (token.is(comma) && initialiserDepth_ > 0)) statementTokens_ = 0;
    followsEnum_ = token.is(kw_enum) || (previous_ == kw_enum && token.is(identifier));
    isInTypedef_ = token.is(kw_typedef) || (isInTypedef_ && !token.is(semi));
    previous_ = token.getKind();
  }

  void stop(const clang::Token& token, const std::string& message) {
    clang::DiagnosticsEngine& diagnostics = preprocessor_->getDiagnostics();
    diagnostics.Report(token.getLocation(), diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
        << message;
    hasStopped_ = true;
  }

  clang::CompilerInstance* compiler_;
  clang::Preprocessor* preprocessor_;
  PreprocessorWatcher* inner_;
  uintptr_t stackStart_ = stackPosition();
  size_t tokens_ = 0;
  size_t statementTokens_ = 0;
  size_t initialiserDepth_ = 0;
  clang::tok::TokenKind previous_ = clang::tok::unknown;
  bool followsEnum_ = false;
  bool isInTypedef_ = false;
  bool hasStopped_ = false;
};

}  // namespace

void enforceSyntaxLimits(clang::CompilerInstance& compiler) {
  clang::Preprocessor& preprocessor = compiler.getPreprocessor();
  auto inner = std::make_unique<PreprocessorWatcher>();
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher(TokenWatcher(compiler, *inner));
  preprocessor.addPPCallbacks(std::move(inner));
}

}  // namespace clscope::compiler
