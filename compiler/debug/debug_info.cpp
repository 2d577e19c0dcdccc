#include "compiler/debug/debug_info.h"

namespace clscope::compiler {

std::vector<VariableId> DebugInfo::variablesAt(PlaceId place) const {
  std::vector<VariableId> visible;
  for (std::optional<ScopeId> scope = places[place].scope; scope; scope = scopes[*scope].parent) {
    visible.insert(visible.end(), scopes[*scope].variables.begin(), scopes[*scope].variables.end());
  }
  return visible;
}

std::optional<VariableId> DebugInfo::find(std::string_view name, PlaceId place) const {
  std::optional<VariableId> declaredLater;
  for (const VariableId id : variablesAt(place)) {
    if (variables[id].name != name) continue;
    if (variables[id].line <= places[place].location.line) return id;
    if (!declaredLater) declaredLater = id;
  }
  return declaredLater;
}

std::vector<PlaceId> DebugInfo::callPath(PlaceId place) const {
  std::vector<PlaceId> path{place};
  while (const std::optional<PlaceId> caller = scopeOf(path.back()).calledAt) path.push_back(*caller);
  return path;
}

}  // namespace clscope::compiler
