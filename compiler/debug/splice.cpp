#include "compiler/debug/splice.h"

#include <fmt/format.h>

#include <vector>

#include "compiler/debug/tokens.h"

namespace clscope::compiler {
namespace {

/// What the grammar allows at a position.
enum class Form {
  Block,      ///< Among a block's statements.
  SoleChild,  ///< Before the one statement that an `if`, a loop or a label governs.
  Operand,    ///< At the start of a condition or of a `for`'s increment.
};

struct Slot {
  const char* position;
  Form form;
};

/// Follows the statement structure token by token, and remembers where the current statement starts.
class StatementFinder {
 public:
  /// The slot for the statement that this token belongs to.
  std::optional<Slot> add(const Token& token) {
    if (token.kind == Token::Kind::Directive && token.text.find("pragma") != std::string_view::npos) sawPragma_ = true;
    if (!token.isCode()) return slot_;
    const bool startsStatement = expected_.has_value();
    if (startsStatement) {
      // A loop's pragma must stay next to it.
      slot_ = {sawPragma_ ? previous_.text.data() + previous_.text.size() : token.text.data(), *expected_};
      firstWord_ = token.text;
    }
    expected_.reset();
    sawPragma_ = false;
    const std::optional<Slot> slot = open_.empty() ? std::nullopt : slot_;
    advance(token.text, startsStatement);
    previous_ = token;
    return slot;
  }

 private:
  enum class Bracket { Block, Control, Arguments, Other };

  void advance(std::string_view token, bool startsStatement) {
    const Bracket inside = open_.empty() ? Bracket::Other : open_.back();
    if (token == "(") {
      openParenthesis();
    } else if (token == "{") {
      const bool isBlock = startsStatement || previous_.text == "(" || (previous_.text == ")" && closedArguments_);
      open_.push_back(isBlock ? Bracket::Block : Bracket::Other);
      if (isBlock) expected_ = Form::Block;
    } else if ((token == ")" || token == "}") && !open_.empty()) {
      close();
    } else if (token == ";" && inside == Bracket::Control) {
      expected_ = Form::Operand;
    } else if (token == ";" && inside == Bracket::Block) {
      expected_ = Form::Block;
    } else if (token == "else" || token == "do" || (token == ":" && inside == Bracket::Block && endsLabel())) {
      expected_ = Form::SoleChild;
    }
  }

  void openParenthesis() {
    const std::string_view word = previous_.text;
    if (word == "if" || word == "while" || word == "switch" || word == "for") {
      open_.push_back(Bracket::Control);
      if (word != "for") expected_ = Form::Operand;
    } else {
      // Braces after a name's parentheses are a function's or a loop macro's; after a cast they are a literal's.
      open_.push_back(previous_.kind == Token::Kind::Word && word != "return" ? Bracket::Arguments : Bracket::Other);
    }
  }

  void close() {
    const Bracket closed = open_.back();
    open_.pop_back();
    closedArguments_ = closed == Bracket::Arguments;
    if (closed == Bracket::Control) expected_ = Form::SoleChild;
    if (closed == Bracket::Block && !open_.empty() && open_.back() == Bracket::Block) expected_ = Form::Block;
    if (open_.empty()) slot_.reset();
  }

  bool endsLabel() const { return firstWord_ == "case" || firstWord_.data() == previous_.text.data(); }

  std::vector<Bracket> open_;
  std::optional<Form> expected_;
  std::optional<Slot> slot_;
  std::string_view firstWord_;
  Token previous_{};
  bool sawPragma_ = false;
  bool closedArguments_ = false;
};

std::string wrap(Form form, std::string_view statements) {
  // The label makes Clang emit the statements even after a return, or where it could fold them away.
  const std::string block = fmt::format("{{ __clscope_here:; {} 0; }}", statements);
  if (form == Form::Block) return fmt::format(" {} ", block);
  return form == Form::SoleChild ? fmt::format(" if (({})) {{}} else ", block) : fmt::format(" (void)({}), ", block);
}

}  // namespace

std::optional<std::string> spliceBefore(std::string_view text, size_t offset, std::string_view statements) {
  StatementFinder finder;
  std::optional<Slot> slot;
  for (const Token& token : tokenise(text)) {
    if (token.text.data() > text.data() + offset) break;
    slot = finder.add(token);
  }
  if (!slot) return std::nullopt;
  return std::string(text).insert(slot->position - text.data(), wrap(slot->form, statements));
}

}  // namespace clscope::compiler
