#include "recorder/origins.h"

#include <map>
#include <set>

#include "recorder/likely_files.h"
#include "runtime/findings/mapped_text.h"
#include "support/text.h"

namespace clscope::recorder {
namespace {

/// A shorter gap between lines of a kernel is kept: it holds a template's placeholders, or nothing.
constexpr unsigned kLongestKeptGap = 3;

struct Excerpt {
  std::vector<std::string> lines;
  std::set<unsigned> used;

  std::string text() const {
    std::string text;
    unsigned previous = 0;
    for (const unsigned number : used) {
      const bool keepsGap = previous != 0 && number - previous - 1 <= kLongestKeptGap;
      for (++previous; previous < number; ++previous) text.append(keepsGap ? lines[previous - 1] : "").append("\n");
      text.append(lines[number - 1]).append("\n");
    }
    return text;
  }
};

}  // namespace

std::vector<recording::File> findOrigins(const recording::Program& program, const runtime::HostStack& builtAt) {
  const std::vector<runtime::SourceCandidate> candidates = runtime::findSourceCandidates(builtAt);
  std::map<std::string, Excerpt> excerpts;
  const auto search = [&](const std::string& source) {
    const std::vector<std::string_view> lines = splitLines(source);
    runtime::MappedText text("", {lines.begin(), lines.end()});
    text.search(likelyFiles(source, candidates));
    for (const auto& [path, numbers] : text.usedLines()) {
      excerpts[path].lines = text.files().at(path);
      excerpts[path].used.insert(numbers.begin(), numbers.end());
    }
  };
  for (const recording::Unit& unit : program.units) {
    search(unit.source);
    for (const recording::File& header : unit.headers) search(header.text);
  }

  std::vector<recording::File> origins;
  origins.reserve(excerpts.size());
  for (const auto& [path, excerpt] : excerpts) origins.push_back({path, excerpt.text(), runtime::isPyopenclFile(path)});
  return origins;
}

}  // namespace clscope::recorder
