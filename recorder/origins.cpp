#include "recorder/origins.h"

#include <algorithm>
#include <map>
#include <set>

#include "runtime/findings/mapped_text.h"
#include "support/text.h"

namespace clscope::recorder {
namespace {

constexpr unsigned kLongestKeptGap = 3;

struct Excerpt {
  std::vector<std::string> lines;
  std::set<unsigned> used;

  /// A short gap inside one string holds a template's placeholders. One beside a quote may hold the host's own code.
  bool keepsGapBetween(unsigned previous, unsigned next) const {
    const auto hasQuote = [](const std::string& line) { return line.find_first_of("\"'`") != std::string::npos; };
    return previous != 0 && next - previous - 1 <= kLongestKeptGap &&
           std::none_of(lines.begin() + previous - 1, lines.begin() + next, hasQuote);
  }

  std::string text() const {
    std::string text;
    unsigned previous = 0;
    for (const unsigned number : used) {
      const bool keepsGap = keepsGapBetween(previous, number);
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
    text.search(candidates);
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
