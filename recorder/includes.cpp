#include "recorder/includes.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "recording/emulator.h"
#include "runtime/findings/host_stack.h"
#include "support/build_words.h"
#include "support/byte_order_mark.h"
#include "support/paths.h"
#include "support/text.h"

namespace clscope::recorder {
namespace {

namespace fs = std::filesystem;

/// What follows `#NAME` in the line, if it is that directive.
std::optional<std::string_view> directive(std::string_view line, std::string_view name) {
  // A program may put its own lines before a file's.
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  line = trim(line);
  if (const size_t close = line.find("*/"); line.starts_with("/*") && close != std::string_view::npos) {
    line = trim(line.substr(close + 2));
  }
  if (!line.starts_with('#') || !trim(line.substr(1)).starts_with(name)) return std::nullopt;
  return trim(trim(line.substr(1)).substr(name.size()));
}

/// A line that ends in a backslash goes on in the next.
std::vector<std::string> joinedLines(std::string_view text) {
  std::vector<std::string> lines(1);
  for (const std::string_view line : splitLines(text)) {
    const bool goesOn = line.ends_with('\\');
    lines.back() += line.substr(0, line.size() - (goesOn ? 1 : 0));
    if (!goesOn) lines.emplace_back();
  }
  return lines;
}

class IncludeSearch {
 public:
  explicit IncludeSearch(const recording::Unit& unit) : unit_(unit) {
    for (const std::string& folder : valuesOfBuildFlag(unit.options, "-I"))
      folders_.push_back(fs::path(unit.folder) / folder);
    folders_.emplace_back(unit.folder);
    for (const std::string& definition : valuesOfBuildFlag(unit.options, "-D")) addMacroWords(definition);
  }

  std::vector<recording::File> run() {
    scan(unit_.source, {});
    for (const recording::File& header : unit_.headers) scan(header.text, {});
    for (size_t scanned = 0, tried = 0;;) {
      if (scanned < found_.size()) {
        const recording::File file = found_[scanned++];
        scan(file.text, fs::path(file.path).parent_path());
      } else if (macroIncluder_ && tried < macroWords_.size()) {
        add(macroWords_[tried++], *macroIncluder_);
      } else {
        return std::move(found_);
      }
    }
  }

 private:
  void noteMacroInclude(std::string_view macro, const fs::path& folder) {
    if (!macroIncluder_) {
      for (const std::string& name : recording::emulator().includesOf(unit_)) addFile(fs::path(unit_.folder) / name);
    }
    macroIncluder_ = folder;
    addMacroWords(macro);
  }

  void scan(std::string_view text, const fs::path& folder) {
    for (const std::string& line : joinedLines(text)) {
      if (const auto definition = directive(line, "define")) addMacroWords(*definition);
      const std::optional<std::string_view> name = directive(line, "include");
      if (!name) continue;
      if (name->starts_with('"') || name->starts_with('<')) {
        add(name->substr(1, name->find_first_of("\">", 1) - 1), name->starts_with('"') ? folder : fs::path());
      } else {
        noteMacroInclude(*name, folder);
      }
    }
  }

  /// Another vendor's compiler may give a macro another value than clscope's does.
  void addMacroWords(std::string_view text) {
    while (!text.empty()) {
      const std::string_view word = text.substr(0, text.find_first_of("\"<>()=, \t"));
      if (word.find('.') != std::string_view::npos) macroWords_.emplace_back(word);
      text.remove_prefix(std::min(word.size() + 1, text.size()));
    }
  }

  void add(std::string_view name, const fs::path& ownFolder) {
    if (!ownFolder.empty() && addFile(ownFolder / name)) return;
    if (std::ranges::count(unit_.headers, name, &recording::File::path) != 0) return;
    for (const fs::path& folder : folders_) {
      if (addFile(folder / name)) return;
    }
  }

  bool addFile(const fs::path& file) {
    std::error_code error;
    if (!fs::is_regular_file(file, error)) return false;
    const std::string path = file.lexically_normal();
    if (!seen_.insert(path).second) return true;
    if (auto text = readFile(file)) found_.push_back({path, std::move(*text), runtime::isPyopenclFile(path)});
    return true;
  }

  const recording::Unit& unit_;
  std::vector<fs::path> folders_;
  std::vector<recording::File> found_;
  std::set<std::string> seen_;
  std::vector<std::string> macroWords_;
  std::optional<fs::path> macroIncluder_;
};

}  // namespace

std::vector<recording::File> findIncludes(const recording::Unit& unit) { return IncludeSearch(unit).run(); }

}  // namespace clscope::recorder
