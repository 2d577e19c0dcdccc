#include "debugger/session/breakpoint.h"

#include <fmt/format.h>

#include "support/paths.h"

namespace clscope::debugger {

std::string SourceSpot::text() const {
  return function.empty() ? fmt::format("{}:{}", displayPath(file), line) : function;
}

std::string Breakpoint::title() const {
  constexpr std::array kNouns{"Breakpoint", "Dprintf", "Watchpoint", "Read watchpoint", "Catchpoint"};
  return fmt::format("{} {}",
                     temporary && kind == Kind::Break ? "Temporary breakpoint" : kNouns.at(static_cast<size_t>(kind)),
                     number);
}

}  // namespace clscope::debugger
