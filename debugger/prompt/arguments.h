#pragma once

#include <string>
#include <string_view>

#include "debugger/session/breakpoint.h"

namespace clscope::debugger {

/// What follows a command's name. Each method consumes what it reads, and throws std::runtime_error if it is not there.
class Arguments {
 public:
  explicit Arguments(std::string_view text);

  bool empty() const { return rest_.empty(); }
  void expectEnd() const;

  std::string_view word();
  bool accept(std::string_view keyword);
  uint64_t number();
  /// An optional repeat count, with nothing after it.
  uint64_t count();
  /// X[,Y[,Z]], with or without parentheses.
  runtime::Size3 id();
  /// What follows a slash, as in print/x. Empty without one.
  std::string_view format();
  /// LINE, +OFFSET, FILE:LINE or FUNCTION. The first two are relative to `here`.
  SourceSpot spot(const runtime::Location& here);
  /// All that is left, which must be something.
  std::string expression();
  /// The same up to `item`, `group` or `if`.
  std::string expressionBeforeQualifiers();
  /// [item X[,Y[,Z]] | group X[,Y[,Z]]] [if EXPR], and then the end.
  void qualifiers(Breakpoint& breakpoint);
  /// Consumes and returns what comes before a format string and its comma.
  Arguments beforeFormatString();

 private:
  std::string_view take(size_t length);

  std::string_view rest_;
};

}  // namespace clscope::debugger
