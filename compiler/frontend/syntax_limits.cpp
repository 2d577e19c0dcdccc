#include "compiler/frontend/syntax_limits.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/MacroArgs.h>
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
/// # takes time with the square of a string's length, and doubles its backslashes.
constexpr size_t kMaxStringifiedBytes = 65'536;
/// ## can double a token's length at each level.
constexpr size_t kMaxTokenBytes = size_t{256} << 20;
/// Each `[first ... last]` within another at least doubles Clang's work.
constexpr size_t kMaxNestedRanges = 8;
constexpr size_t kMaxInclusions = 100'000;

uintptr_t stackPosition() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

void limitStrings(const clang::MacroArgs& arguments) {
  for (unsigned index = 0; index < arguments.getNumMacroArguments(); ++index) {
    for (const clang::Token* token = arguments.getUnexpArgument(index); token->isNot(clang::tok::eof); ++token) {
      if (!token->isLiteral() || token->getLength() <= kMaxStringifiedBytes) continue;
      throw CompilerFailure("a string that is given to a macro with # is longer than the limit of " +
                            std::to_string(kMaxStringifiedBytes) + " bytes");
    }
  }
}

/// How many tokens the arguments put into the macro's body. It expands the arguments that Clang is about to, in the
/// same order, and Clang keeps the results.
size_t substitutedTokens(const clang::MacroInfo& macro, clang::MacroArgs& arguments,
                         clang::Preprocessor& preprocessor) {
  using namespace clang::tok;
  const llvm::ArrayRef<clang::Token> body = macro.tokens();
  size_t total = 0;
  for (size_t i = 0; i < body.size(); ++i) {
    const clang::IdentifierInfo* name = body[i].getIdentifierInfo();
    if (name == nullptr) continue;
    if (name->isStr("__VA_OPT__") && !arguments.invokedWithVariadicArgument(&macro, preprocessor)) break;
    const int index = macro.getParameterNum(name);
    if (index < 0) continue;
    const clang::Token* argument = arguments.getUnexpArgument(index);
    const bool isOperand =
        (i > 0 && body[i - 1].isOneOf(hash, hashhash)) || (i + 1 < body.size() && body[i + 1].is(hashhash));
    total += !isOperand && arguments.ArgNeedsPreexpansion(argument, preprocessor)
                 ? arguments.getPreExpArgument(index, preprocessor).size() - 1
                 : clang::MacroArgs::getArgLength(argument);
  }
  return total;
}

/// Limits the work that the parser never sees: macros, their arguments and directives.
class PreprocessorWatcher : public clang::PPCallbacks {
 public:
  explicit PreprocessorWatcher(clang::Preprocessor& preprocessor) : preprocessor_(&preprocessor) {}

  void MacroExpands(const clang::Token& /*name*/, const clang::MacroDefinition& definition,
                    clang::SourceRange /*range*/, const clang::MacroArgs* arguments) override {
    step();
    if (arguments == nullptr) return;
    const clang::MacroInfo& macro = *definition.getMacroInfo();
    const auto stringifies = [](const clang::Token& token) { return token.is(clang::tok::hash); };
    if (llvm::any_of(macro.tokens(), stringifies)) limitStrings(*arguments);
    // Clang makes all the copies before any of them is counted.
    requireRoomFor(substitutedTokens(macro, const_cast<clang::MacroArgs&>(*arguments), *preprocessor_));
  }

  void FileChanged(clang::SourceLocation /*place*/, FileChangeReason reason, clang::SrcMgr::CharacteristicKind /*kind*/,
                   clang::FileID /*previous*/) override {
    if (reason == EnterFile && ++inclusions_ > kMaxInclusions) {
      throw CompilerFailure("files are included more often than the limit of " + std::to_string(kMaxInclusions));
    }
  }

  /// Throws, as the preprocessor cannot be told to stop.
  void step() {
    requireRoomFor(1);
    ++steps_;
    if (stackPosition() < stackStart_ - 2 * kParserStackBytes)
      throw CompilerFailure("the macros or directives are nested too deeply");
  }

  void measure(const clang::Token& token) {
    tokenBytes_ += token.isAnnotation() ? 0 : token.getLength();
    if (tokenBytes_ > kMaxTokenBytes) {
      throw CompilerFailure("the macros expand to more than the limit of " + std::to_string(kMaxTokenBytes) + " bytes");
    }
  }

 private:
  void requireRoomFor(size_t steps) const {
    if (steps_ + steps <= kMaxPreprocessorSteps) return;
    throw CompilerFailure("the macros expand to more than the limit of " + std::to_string(kMaxPreprocessorSteps) +
                          " tokens");
  }

  clang::Preprocessor* preprocessor_;
  uintptr_t stackStart_ = stackPosition();
  size_t steps_ = 0;
  size_t tokenBytes_ = 0;
  size_t inclusions_ = 0;
};

class TokenWatcher {
 public:
  TokenWatcher(clang::CompilerInstance& compiler, PreprocessorWatcher& inner)
      : compiler_(&compiler), preprocessor_(&compiler.getPreprocessor()), inner_(&inner) {}

  void operator()(const clang::Token& token) {
    inner_->measure(token);
    // Clang counts only the tokens that go to the parser.
    if (preprocessor_->getTokenCount() == tokens_) return inner_->step();
    tokens_ = preprocessor_->getTokenCount();
    clang::DiagnosticsEngine& diagnostics = preprocessor_->getDiagnostics();
    if (!diagnostics.hasFatalErrorOccurred()) {
      count(token);
      trackRanges(token);
      if (const std::string excess = excessAt(token); !excess.empty()) {
        endParse(diagnostics, token.getLocation(), excess);
      }
    }
    // The token is the parser's own, and the end of the file is the one thing at which it always returns.
    if (diagnostics.hasFatalErrorOccurred()) const_cast<clang::Token&>(token).setKind(clang::tok::eof);
  }

 private:
  /// Empty unless a limit is passed.
  std::string excessAt(const clang::Token& token) const {
    if (statementTokens_ > kMaxStatementTokens)
      return "this statement is longer than the limit of " + std::to_string(kMaxStatementTokens) + " tokens";
    if (tokens_ > kMaxTokens)
      return "the program is longer than the limit of " + std::to_string(kMaxTokens) + " tokens";
    if (stackPosition() < stackStart_ - kParserStackBytes || scopeDepth() > kMaxScopeDepth)
      return "the program is nested too deeply";
    if (isInTypedef_ && typedefDepth(token) >= kMaxTypedefDepth)
      return "this chain of typedefs is longer than the limit of " + std::to_string(kMaxTypedefDepth);
    if (rangeDepths_.size() > kMaxNestedRanges)
      return "these ranges are nested deeper than the limit of " + std::to_string(kMaxNestedRanges);
    return {};
  }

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

  /// A range lasts until the end of the element that it designates.
  void trackRanges(const clang::Token& token) {
    using namespace clang::tok;
    if (token.is(l_brace)) ++braceDepth_;
    if (token.is(ellipsis) && bracketDepth_ > 0) rangeDepths_.push_back(braceDepth_);
    bracketDepth_ += int(token.is(l_square)) - int(token.is(r_square));
    while (token.isOneOf(comma, r_brace) && !rangeDepths_.empty() && rangeDepths_.back() >= braceDepth_) {
      rangeDepths_.pop_back();
    }
    if (token.is(r_brace)) --braceDepth_;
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
  int braceDepth_ = 0;
  int bracketDepth_ = 0;
  std::vector<int> rangeDepths_;  ///< The depth in braces of each range that is open.
};

}  // namespace

void enforceSyntaxLimits(clang::CompilerInstance& compiler) {
  clang::Preprocessor& preprocessor = compiler.getPreprocessor();
  auto inner = std::make_unique<PreprocessorWatcher>(preprocessor);
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher(TokenWatcher(compiler, *inner));
  preprocessor.addPPCallbacks(std::move(inner));
}

void endParse(clang::DiagnosticsEngine& diagnostics, clang::SourceLocation place, const std::string& message) {
  diagnostics.Report(place, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0")) << message;
  // Clang otherwise counts the error as fatal only at the next diagnostic, in case a note follows.
  diagnostics.setLastDiagnosticIgnored(true);
}

}  // namespace clscope::compiler
