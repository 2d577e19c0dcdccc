#include "compiler/debug/expression.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/debug/expression_ir.h"
#include "compiler/debug/splice.h"
#include "compiler/debug/statements.h"
#include "compiler/debug/tokens.h"
#include "compiler/run_guarded.h"
#include "support/text.h"

namespace clscope::compiler {
namespace {

/// The text without comments. Throws unless it stays inside the parentheses that it will be put in.
std::string enclosable(std::string_view text) {
  constexpr std::string_view kOpeners = "([{";
  constexpr std::string_view kClosers = ")]}";
  std::string clean(text);
  std::string awaited;
  for (const Token& token : tokenise(text)) {
    if (token.kind == Token::Kind::Comment)
      clean.replace(token.text.data() - text.data(), token.text.size(), token.text.size(), ' ');
    if (token.kind == Token::Kind::Directive) throw ExpressionError("unexpected '#'");
    if (token.kind != Token::Kind::Punctuation) continue;
    if (const size_t opener = kOpeners.find(token.text); opener != std::string_view::npos) {
      awaited += kClosers[opener];
    } else if (kClosers.find(token.text) != std::string_view::npos) {
      if (!awaited.ends_with(token.text)) throw ExpressionError(fmt::format("unexpected '{}'", token.text));
      awaited.pop_back();
    }
  }
  if (!awaited.empty()) throw ExpressionError(fmt::format("expected '{}'", awaited.back()));
  std::ranges::replace(clean, '\n', ' ');
  std::ranges::replace(clean, '\r', ' ');
  clean.erase(clean.find_last_not_of("; \t") + 1);
  if (clean.empty()) throw ExpressionError("expected an expression");
  return clean;
}

/// A void expression gets an int that nobody reads, so that one compilation serves both.
std::string probeFor(const std::string& text) {
  return fmt::format(
      R"(_Pragma("OPENCL EXTENSION cl_khr_fp16 : enable") )"
      "int {1} = 0; __typeof__(({0}))* {2}; "
      "__auto_type {3} = __builtin_choose_expr(__builtin_types_compatible_p(__typeof__(({0})), void), (({0}), 0), "
      "({0})); "
      "int {4} = 0;",
      text, probe::kBegin, probe::kType, probe::kValue, probe::kEnd);
}

bool mentions(std::string_view text, std::string_view word) {
  return std::ranges::count(tokenise(text), word, &Token::text) != 0;
}

/// Stand-ins for the variables that the text names and `wanted` accepts, which are bound by name like the real ones.
std::string declarationsFor(std::string_view text, const DebugInfo& info, PlaceId place, const auto& wanted) {
  std::string declarations;
  for (const VariableId id : info.variablesAt(place)) {
    const Variable& variable = info.variables[id];
    if (wanted(variable) && mentions(text, variable.name) && info.find(variable.name, place) == id) {
      declarations += fmt::format("__typeof__({}) {}; ", variable.type->name, variable.name);
    }
  }
  return declarations;
}

std::string firstError(std::string_view log) {
  constexpr std::string_view kMarker = "error: ";
  const size_t start = log.find(kMarker);
  if (start == std::string_view::npos) return "the expression does not compile";
  return std::string(splitLines(log.substr(start + kMarker.size())).front());
}

SourceFile withExpression(const DebugKernel& kernel, PlaceId place, const std::string& text) {
  const std::vector<SourceFile>& sources = kernel.prepared()->program->sources();
  const SourceLocation& location = kernel.info().places[place].location;
  const auto file = std::ranges::find(sources, location.file, &SourceFile::name);
  if (file != sources.end()) {
    // As in gdb, a variable exists from the start of its block. One that its own line declares may be a loop's, and
    // a condition on that must not hold before the loop starts.
    const std::string_view rest = textFrom(sources, {location.file, location.line});
    const bool startsLoop = mentions(rest.substr(0, rest.find_first_of("\r\n")), "for");
    const std::string early = declarationsFor(text, kernel.info(), place, [&](const Variable& variable) {
      return variable.line > location.line || (variable.line == location.line && !variable.isArgument && !startsLoop);
    });
    const size_t offset = file->text.size() - textFrom(sources, location).size();
    if (std::optional<std::string> spliced = spliceBefore(file->text, offset, early + probeFor(text))) {
      return {file->name, *spliced};
    }
  }
  // A macro hides the place, so the expression goes into a function of its own.
  const std::string all = declarationsFor(text, kernel.info(), place, [](const Variable&) { return true; });
  return {sources.front().name,
          fmt::format("{}\n\nvoid __clscope_stand_in(void) {{ {}{} }}\n", sources.front().text, all, probeFor(text))};
}

}  // namespace

std::shared_ptr<const Expression> compileExpression(const DebugKernel& kernel, PlaceId place, std::string_view text) {
  auto expression = std::make_shared<Expression>();
  const SourceFile changed = withExpression(kernel, place, enclosable(text));
  const BuildResult built = kernel.prepared()->program->rebuild(
      changed.name, changed.text, [&](llvm::Module& module) { extractExpression(module, kernel, place, *expression); });
  if (!built.program) throw ExpressionError(firstError(built.log));
  runGuarded([&] { prepareExpression(built.program, kernel, *expression); });
  return expression;
}

}  // namespace clscope::compiler
