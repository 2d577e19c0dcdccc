#include "debugger/session/kernel_source.h"

#include <set>

#include "compiler/debug/statements.h"
#include "support/paths.h"

namespace clscope::debugger {
namespace {

/// A user may give a whole path, or its last components.
bool namesFile(const std::string& name, const std::string& file) {
  return file == name || file.ends_with("/" + name) || file == absolutePath(name);
}

}  // namespace

KernelForms& KernelSource::forms() {
  if (!forms_) forms_ = std::make_shared<KernelForms>(*code_);
  return *forms_;
}

const runtime::Location& KernelSource::locate(PlaceId place) {
  const auto [entry, isNew] = locations_.try_emplace(place);
  if (isNew) entry->second = code_->sourceMap().locate(forms().info().places[place].location);
  return entry->second;
}

const std::vector<KernelSource::CodeLine>& KernelSource::codeLines() {
  if (codeLines_.empty()) {
    for (const compiler::CodeLine& line : compiler::linesWithCode(*code_->program(), usersLinesOf(*code_))) {
      codeLines_.push_back({code_->sourceMap().locate(line.location), line.function});
    }
  }
  return codeLines_;
}

std::optional<runtime::Location> KernelSource::resolve(const SourceSpot& spot) {
  const CodeLine* below = nullptr;
  std::set<std::string_view> functionsAbove;
  for (const CodeLine& line : codeLines()) {
    if (spot.function.empty() ? !namesFile(spot.file, line.location.file) : line.function != spot.function) continue;
    if (line.location.line < spot.line) {
      functionsAbove.insert(line.function);
    } else if (below == nullptr || line.location.line < below->location.line) {
      below = &line;
    }
  }
  if (below == nullptr) return std::nullopt;
  // A line outside the functions may belong to another program's string in the same file.
  const bool isOurs = !spot.function.empty() || below->location.line == spot.line ||
                      functionsAbove.contains(below->function) ||
                      !code_->sourceMap().programLines(below->location.file, spot.line).empty();
  return isOurs ? std::optional(below->location) : std::nullopt;
}

std::vector<PlaceId> KernelSource::pointsAt(const SourceSpot& spot, const runtime::Location& location) {
  const compiler::DebugInfo& info = forms().info();
  std::vector<PlaceId> points;
  std::set<compiler::ScopeId> entered;
  for (PlaceId place = 0; place < info.places.size(); ++place) {
    const compiler::PointKind kind = info.places[place].kind;
    if (kind != compiler::PointKind::Line && kind != compiler::PointKind::LoopTurn) continue;
    const compiler::SourceScope& scope = info.scopeOf(place);
    if (spot.function.empty() ? isSameLine(locate(place), location)
                              : scope.functionName == spot.function && entered.insert(scope.function).second) {
      points.push_back(place);
    }
  }
  return points;
}

std::vector<std::string> KernelSource::functionNames() {
  std::set<std::string> names;
  for (const CodeLine& line : codeLines()) names.insert(line.function);
  return {names.begin(), names.end()};
}

}  // namespace clscope::debugger
