#include "debugger/session/kernel_source.h"

#include <algorithm>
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
    for (const compiler::CodeLine& line : compiler::linesWithCode(*code_->program())) {
      codeLines_.push_back({code_->sourceMap().locate(line.location), line.function});
    }
  }
  return codeLines_;
}

std::optional<runtime::Location> KernelSource::resolve(const SourceSpot& spot) {
  const runtime::Location* best = nullptr;
  const runtime::Location* above = nullptr;
  for (const auto& [location, function] : codeLines()) {
    if (spot.function.empty() ? !namesFile(spot.file, location.file) : function != spot.function) continue;
    if (location.line < spot.line) {
      above = &location;
    } else if (best == nullptr || location.line < best->line) {
      best = &location;
    }
  }
  if (best == nullptr) return std::nullopt;
  if (!spot.function.empty() || best->line == spot.line) return *best;
  // A line above all the code is the program's only if its text is: it may belong to another string of the same file.
  const bool isInside = above != nullptr || !code_->sourceMap().programLines(best->file, spot.line).empty();
  return isInside ? std::optional(*best) : std::nullopt;
}

std::vector<PlaceId> KernelSource::pointsAt(const SourceSpot& spot, const runtime::Location& location) {
  const compiler::DebugInfo& info = forms().info();
  std::vector<PlaceId> points;
  std::set<compiler::ScopeId> entered;
  for (PlaceId place = 0; place < info.places.size(); ++place) {
    const compiler::PointKind kind = info.places[place].kind;
    if (kind != compiler::PointKind::Line && kind != compiler::PointKind::LoopTurn) continue;
    const compiler::Scope& scope = info.scopeOf(place);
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
