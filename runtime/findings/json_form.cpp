#include "runtime/findings/json_form.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "runtime/findings/source_tokens.h"
#include "support/paths.h"

namespace clscope::runtime {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) { return json.dump(-1, ' ', true, Json::error_handler_t::replace); }

Json locationJson(const Location& location) {
  Json json{{"file", displayPath(location.file)},
            {"line", location.line},
            {"column", location.column},
            {"text", location.text}};
  if (!location.expanded.empty()) json["expanded"] = location.expanded;
  return json;
}

Json workItemJson(const std::optional<WorkItem>& item) {
  if (!item) return nullptr;
  return {{"global", item->global}, {"local", item->local}, {"group", item->group}};
}

Json stackJson(const HostStack& stack) {
  Json frames = Json::array();
  for (const HostFrame& frame : stack.frames()) {
    frames.push_back({{"file", displayPath(frame.file)}, {"line", frame.line}, {"function", frame.function}});
  }
  return frames;
}

std::string uriOf(const std::string& file) {
  const std::string path = displayPath(file);
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char letter : path) {
    const bool isPlain = isWordCharacter(letter) || letter == '/' || letter == '.' || letter == '-';
    uri += isPlain ? std::string{letter} : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return uri;
}

Json sarifLocation(const Location& location) {
  Json json = Json::object();
  if (location.file.empty()) return json;
  Json& physical = json["physicalLocation"];
  physical["artifactLocation"]["uri"] = uriOf(location.file);
  if (location.line == 0) return json;
  physical["region"]["startLine"] = location.line;
  if (location.column != 0) {
    // SARIF counts characters, not bytes.
    const std::string_view before = std::string_view(location.text).substr(0, location.column - 1);
    physical["region"]["startColumn"] = location.column - std::ranges::count_if(before, isContinuation);
  }
  if (!location.text.empty()) physical["region"]["snippet"]["text"] = location.text;
  return json;
}

}  // namespace

std::string findingAsJson(const Finding& finding) {
  Json related = Json::array();
  for (const RelatedPlace& place : finding.related) {
    related.push_back({{"message", place.message},
                       {"location", locationJson(place.location)},
                       {"work_item", workItemJson(place.workItem)}});
  }
  const auto& range = finding.range;
  return dump({{"kind", nameOf(finding.kind)},
               {"detail", finding.detail},
               {"severity", "error"},
               {"message", finding.message},
               {"hint", finding.hint},
               {"kernel", finding.kernel.empty() ? Json() : Json(finding.kernel)},
               {"launch", finding.launch == 0 ? Json() : Json(finding.launch)},
               {"count", finding.count},
               {"location", locationJson(finding.location)},
               {"work_item", workItemJson(finding.workItem)},
               {"global_size", range ? Json(range->global) : Json()},
               {"local_size", range ? Json(range->local) : Json()},
               {"related", related},
               {"host_stack", stackJson(finding.hostStack)},
               {"created_at", stackJson(finding.createdAt)}});
}

std::string findingAsSarif(const Finding& finding) {
  Json result{{"ruleId", nameOf(finding.kind)}, {"level", "error"}};
  result["message"]["text"] = finding.message + (finding.hint.empty() ? "" : "\nhint: " + finding.hint);
  result["locations"].push_back(sarifLocation(finding.location));
  for (size_t index = 0; index < finding.related.size(); ++index) {
    Json location = sarifLocation(finding.related[index].location);
    location["id"] = index;
    location["message"]["text"] = finding.related[index].message;
    result["relatedLocations"].push_back(location);
  }

  Json stack;
  for (const HostFrame& frame : finding.hostStack.frames()) {
    Json stackFrame;
    stackFrame["location"] = sarifLocation({.file = frame.file, .line = frame.line});
    stackFrame["location"]["message"]["text"] = frame.function;
    stack["frames"].push_back(stackFrame);
  }
  if (!stack.is_null()) result["stacks"].push_back(stack);
  result["properties"] = {{"detail", finding.detail},
                          {"kernel", finding.kernel},
                          {"count", finding.count},
                          {"work_item", workItemJson(finding.workItem)}};
  return dump(result);
}

}  // namespace clscope::runtime
