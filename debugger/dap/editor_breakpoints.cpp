#include "debugger/dap/editor_breakpoints.h"

#include <fmt/format.h>

#include <algorithm>

#include "debugger/prompt/arguments.h"
#include "support/text.h"

namespace clscope::debugger {
namespace {

/// An expression, or the prompt's `item X`, `group X` and `if EXPR`.
void readCondition(const Json& request, Breakpoint& breakpoint) {
  const std::string text(trim(request.value("condition", "")));
  if (matchesGlob("item [(0-9]*", text) || matchesGlob("group [(0-9]*", text) || text.starts_with("if ")) {
    Arguments(text).qualifiers(breakpoint);
  } else {
    breakpoint.condition = text;
  }
}

bool isSameBreakpoint(Json one, Json other) {
  one.erase("id");
  other.erase("id");
  return one == other;
}

}  // namespace

Json EditorBreakpoints::setInSource(const Json& arguments) {
  const Json& source = arguments.at("source");
  const std::string file =
      source.value("sourceReference", 0) != 0 ? source.value("name", "") : source.value("path", "");
  return replace("source " + file, arguments, [&](const Json& request) {
    const std::string message = request.value("logMessage", "");
    return Breakpoint{.kind = message.empty() ? Breakpoint::Kind::Break : Breakpoint::Kind::Print,
                      .spot = {.file = file, .line = request.at("line")},
                      .text = message,
                      .isLogMessage = !message.empty()};
  });
}

Json EditorBreakpoints::setOnFunctions(const Json& arguments) {
  return replace("functions", arguments,
                 [](const Json& request) { return Breakpoint{.spot = {.function = request.at("name")}}; });
}

Json EditorBreakpoints::dataInfo(const std::string& expression) const {
  return {{"dataId", fmt::format("{} {}", threads_.selectedFrameId(), expression)},
          {"description", expression},
          {"accessTypes", Json::array({"write", "read"})}};
}

Json EditorBreakpoints::setOnData(const Json& arguments) {
  return replace("data", arguments, [&](const Json& request) {
    const std::string dataId = request.at("dataId");
    Arguments words(dataId);
    threads_.select(static_cast<int>(words.number()));
    const bool reads = request.value("accessType", "") == "read";
    return Breakpoint{.kind = reads ? Breakpoint::Kind::ReadWatch : Breakpoint::Kind::Watch,
                      .text = words.expression()};
  });
}

/// One that has not changed stays, as a watchpoint could not be bound again from another place.
Json EditorBreakpoints::replace(const std::string& set, const Json& arguments, const Maker& make) {
  const Json& requests = arguments.at("breakpoints");
  std::erase_if(entries_, [&](const Entry& entry) {
    const auto isIt = [&](const Json& request) { return isSameBreakpoint(request, entry.request); };
    if (find(entry.number) == nullptr) return true;
    if (entry.set != set || std::any_of(requests.begin(), requests.end(), isIt)) return false;
    session_.deleteBreakpoint(entry.number);
    return true;
  });

  Json answers = Json::array();
  for (const Json& request : requests) {
    try {
      auto entry = std::ranges::find_if(
          entries_, [&](const Entry& known) { return known.set == set && isSameBreakpoint(known.request, request); });
      if (entry == entries_.end()) {
        Breakpoint breakpoint = make(request);
        readCondition(request, breakpoint);
        entry = entries_.insert(entry, Entry{.set = set, .number = session_.addBreakpoint(breakpoint).number});
      }
      entry->request = request;
      answers.push_back(describe(*entry));
    } catch (const std::runtime_error& error) {
      answers.push_back({{"id", request.at("id")}, {"verified", false}, {"message", error.what()}});
      connection_.sendEvent("breakpoint", {{"reason", "changed"}, {"breakpoint", answers.back()}});
    }
  }
  return {{"breakpoints", answers}};
}

const Breakpoint* EditorBreakpoints::find(unsigned number) const {
  const auto found = std::ranges::find(session_.breakpoints(), number, &Breakpoint::number);
  return found != session_.breakpoints().end() ? &*found : nullptr;
}

Json EditorBreakpoints::describe(Entry& entry) const {
  const Breakpoint& breakpoint = *find(entry.number);
  entry.announcedLine = breakpoint.location ? breakpoint.location->line : breakpoint.spot.line;
  Json json{{"id", entry.request.at("id")}, {"verified", true}};
  if (entry.announcedLine != 0) json["line"] = entry.announcedLine;
  return json;
}

void EditorBreakpoints::announceMoves() {
  for (Entry& entry : entries_) {
    const Breakpoint* breakpoint = find(entry.number);
    if (breakpoint == nullptr || !breakpoint->location || breakpoint->location->line == entry.announcedLine) continue;
    connection_.sendEvent("breakpoint", {{"reason", "changed"}, {"breakpoint", describe(entry)}});
  }
}

Json EditorBreakpoints::idsOf(const Breakpoint& breakpoint) const {
  const auto entry = std::ranges::find(entries_, breakpoint.number, &Entry::number);
  return entry != entries_.end() ? Json::array({entry->request.at("id")}) : Json::array();
}

}  // namespace clscope::debugger
