#include "runtime/findings/source_map.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/findings/mapped_text.h"
#include "runtime/findings/recorded_host.h"
#include "support/byte_order_mark.h"
#include "support/paths.h"
#include "support/text.h"

namespace clscope::runtime {
namespace {

std::vector<std::string> linesOf(const compiler::SourceFile& source) {
  const std::vector<std::string_view> lines = splitLines(source.text);
  return {lines.begin(), lines.end()};
}

/// Clang counts a byte order mark among the first line's columns.
unsigned visibleColumn(const compiler::SourceLocation& location, const compiler::Program& program) {
  if (location.line != 1 || location.column <= kByteOrderMark.size()) return location.column;
  const auto file = std::ranges::find(program.sources(), location.file, &compiler::SourceFile::name);
  const bool hasMark = file != program.sources().end() && file->text.starts_with(kByteOrderMark);
  return location.column - (hasMark ? kByteOrderMark.size() : 0);
}

/// The absolute path, if the compiler's name for a text is that of a file.
std::optional<std::string> findFile(const std::string& name, const std::filesystem::path& folder) {
  if (recordedHost != nullptr) return recordedHost->findFile(name);
  std::error_code error;
  const std::filesystem::path path = folder / name;
  return std::filesystem::is_regular_file(path, error) ? std::optional(absolutePath(path)) : std::nullopt;
}

bool names(const std::string& given, const std::string& file) {
  return file == given || file == absolutePath(given) || file.ends_with('/' + given);
}

}  // namespace

struct SourceMap::State {
  std::shared_ptr<const compiler::Program> program;
  HostStack builtAt;
  std::filesystem::path builtIn = absolutePath(".");  ///< The program may have left it by the time of a finding.
  std::mutex mutex;
  std::map<std::string, MappedText> texts;  ///< By the name that the compiler knows.

  std::unique_lock<std::mutex> lockSearched() {
    std::unique_lock lock(mutex);
    if (texts.empty()) search();
    return lock;
  }

  void search() {
    const std::vector<SourceCandidate> candidates = findSourceCandidates(builtAt);
    for (const compiler::SourceFile& source : program->sources()) {
      if (const std::optional<std::string> path = findFile(source.name, builtIn)) {
        texts.try_emplace(source.name, *path, linesOf(source));
        continue;
      }
      const std::string name = source.name.starts_with('<') ? source.name : '<' + source.name + '>';
      const auto [text, isNew] = texts.try_emplace(source.name, name, linesOf(source));
      if (isNew) text->second.search(candidates);
    }
  }

  /// A name that is not among the program's sources comes from a #line directive.
  const MappedText& textNamed(const std::string& name) {
    if (const auto found = texts.find(name); found != texts.end()) return found->second;
    const std::string path = findFile(name, builtIn).value_or(name);
    return texts.try_emplace(name, path, readSourceLines(recordedHost != nullptr ? name : path)).first->second;
  }
};

SourceMap::SourceMap(std::shared_ptr<const compiler::Program> program, HostStack builtAt)
    : state_(std::make_unique<State>()) {
  state_->program = std::move(program);
  state_->builtAt = std::move(builtAt);
}

SourceMap::~SourceMap() = default;

Location SourceMap::locate(const compiler::SourceLocation& location) const {
  if (location.line == 0) return {};
  const auto lock = state_->lockSearched();
  return state_->textNamed(location.file).locate({location.line, visibleColumn(location, *state_->program)});
}

std::vector<compiler::SourceLocation> SourceMap::programLines(const std::string& file, unsigned line) const {
  const auto lock = state_->lockSearched();
  std::vector<compiler::SourceLocation> locations;
  for (const auto& [name, text] : state_->texts) {
    for (const auto& [path, lines] : text.files()) {
      if (!names(file, path) || line > lines.size()) continue;
      for (const auto position : text.positionsFrom(path, line)) locations.push_back({name, position.line, 0});
    }
  }
  return locations;
}

const std::vector<std::string>& SourceMap::fileLines(const std::string& file) const {
  static const std::vector<std::string> kNoLines;
  const auto lock = state_->lockSearched();
  for (const auto& [name, text] : state_->texts) {
    if (const auto found = text.files().find(file); found != text.files().end()) return found->second;
  }
  return kNoLines;
}

bool SourceMap::holdsUserCode() const {
  if (!state_->builtAt.isFromPyopenclAlgorithm()) return true;
  const auto lock = state_->lockSearched();
  return std::ranges::any_of(state_->texts, [](const auto& text) { return text.second.hasUserFile(); });
}

}  // namespace clscope::runtime
