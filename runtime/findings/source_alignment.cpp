#include "runtime/findings/source_alignment.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace clscope::runtime {
namespace {

using Origin = SourceCandidate::Origin;

// Costs are in matched tokens.
constexpr double kJumpCost = 6;
constexpr double kDifferenceCost = 3;
constexpr double kPlaceholderCost = 0.5;
constexpr double kSkippedTokenCost = 0.05;

constexpr size_t kSeedLength = 3;
constexpr size_t kMaxSeeds = 24;
constexpr size_t kMaxPaths = 48;
constexpr uint32_t kMaxSkippedTokens = 32;

/// A way to spell the program up to the current token.
struct Path {
  uint32_t next = kNoOrigin;  ///< The corpus position that would match next.
  bool inGap = true;
  double score = 0;
  uint32_t lastRun = 0;
};

struct Run {
  uint32_t programStart = 0;
  uint32_t corpusStart = kNoOrigin;
  uint32_t previous = 0;
};

uint64_t seedKey(std::span<const SourceToken> tokens, size_t position) {
  constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
  uint64_t key = 0;
  for (const SourceToken& token : tokens.subspan(position, std::min(kSeedLength, tokens.size() - position))) {
    key = (key + token.hash) * kMultiplier;
  }
  return key;
}

class Aligner {
 public:
  Aligner(std::span<const SourceToken> program, const SourceCorpus& corpus)
      : program_(program), corpus_(corpus), origins_(program.size(), kNoOrigin) {}

  std::vector<uint32_t> align() {
    indexSeeds();
    std::vector<Path> paths(1);
    for (uint32_t index = 0; index < program_.size(); ++index) paths = advance(paths, index);
    traceBack(paths.front());
    dropChanceMatches();
    matchSnippets();
    return std::move(origins_);
  }

 private:
  const SourceCandidate& fileAt(uint32_t position) const { return corpus_.files[corpus_.tokens[position].file]; }

  bool matches(size_t index, size_t position) const {
    return program_[index].hash != 0 && program_[index].hash == corpus_.tokens[position].hash;
  }

  /// A template of the user's must beat an expanded copy of it in a file that nothing points to.
  double matchScore(uint32_t position) const {
    constexpr double kNearbyScore = 0.8;
    return fileAt(position).origin == Origin::Nearby ? kNearbyScore : 1;
  }

  /// Under one token: among equal texts, prefers the likelier file, then the text just above the call.
  double tieBreak(uint32_t position) const {
    const SourceToken& token = corpus_.tokens[position];
    const double below = static_cast<double>(token.line) - fileAt(position).callLine;
    const double distance = below > 0 ? 4 * below : -below;
    return (token.file + distance / (distance + 1)) / static_cast<double>(corpus_.files.size());
  }

  /// Whether a literal ends or a placeholder begins here, so that the program is expected to differ.
  bool isSeam(uint32_t position) const {
    const SourceToken& token = corpus_.tokens[position];
    return token.followsQuote || token.mayOpenPlaceholder || token.hash == 0;
  }

  void indexSeeds() {
    for (size_t index = 0; index < program_.size(); ++index) seeds_[seedKey(program_, index)];
    for (uint32_t position = 0; position < corpus_.tokens.size(); ++position) {
      const auto found = seeds_.find(seedKey(corpus_.tokens, position));
      if (found != seeds_.end()) found->second.push_back(position);
    }
    std::vector<std::pair<double, uint32_t>> ranked;
    for (auto& [key, positions] : seeds_) {
      ranked.clear();
      for (const uint32_t position : positions) ranked.emplace_back(tieBreak(position), position);
      std::ranges::sort(ranked);
      std::ranges::transform(ranked, positions.begin(), &std::pair<double, uint32_t>::second);
    }
  }

  std::span<const uint32_t> seedsAt(size_t index) const { return seeds_.at(seedKey(program_, index)); }

  Path startRun(const Path& from, uint32_t index, uint32_t position, double cost) {
    runs_.push_back({index, position, from.lastRun});
    return {position + 1, false, from.score + matchScore(position) - cost, static_cast<uint32_t>(runs_.size() - 1)};
  }

  void extend(Path path, uint32_t index, double floor, std::vector<Path>& result) {
    if (!path.inGap && matches(index, path.next)) {
      result.push_back({path.next + 1, false, path.score + matchScore(path.next), path.lastRun});
      return;
    }
    if (!path.inGap) path.score -= isSeam(path.next) ? kPlaceholderCost : kDifferenceCost;
    if (path.score < floor) return;
    for (uint32_t skip = 0; skip < kMaxSkippedTokens && corpus_.tokens[path.next + skip].hash != 0; ++skip) {
      if (matches(index, path.next + skip)) {
        result.push_back(startRun(path, index, path.next + skip, skip * kSkippedTokenCost));
      }
    }
    result.push_back({path.next, true, path.score - kSkippedTokenCost, path.lastRun});
  }

  /// `paths` and the result start with the best.
  std::vector<Path> advance(const std::vector<Path>& paths, uint32_t index) {
    // A path further behind than this could be replaced by a jump from the best one.
    const double floor = paths.front().score - kJumpCost - 1;
    std::vector<Path> result;
    for (const Path& path : paths) extend(path, index, floor, result);

    const std::span<const uint32_t> seeds = seedsAt(index);
    for (const uint32_t position : seeds.first(std::min(seeds.size(), kMaxSeeds))) {
      if (!matches(index, position)) continue;
      result.push_back(startRun(paths.front(), index, position, kJumpCost + tieBreak(position)));
    }

    std::ranges::sort(result, {}, [](const Path& path) { return std::tuple(path.next, path.inGap, -path.score); });
    const auto twins =
        std::ranges::unique(result, {}, [](const Path& path) { return std::pair(path.next, path.inGap); });
    result.erase(twins.begin(), twins.end());
    std::ranges::sort(result, {}, [](const Path& path) { return std::tuple(-path.score, path.next, path.inGap); });
    result.resize(std::min(result.size(), kMaxPaths));
    return result;
  }

  /// Each run also grows backwards as far as it matches, since a seed may have been found late.
  void traceBack(const Path& best) {
    size_t end = program_.size();
    for (uint32_t id = best.lastRun; id != 0; id = runs_[id].previous) {
      size_t start = runs_[id].programStart;
      uint32_t position = runs_[id].corpusStart;
      if (start >= end) continue;
      for (; start > 0 && matches(start - 1, position - 1); --start) --position;
      for (size_t index = start; index < end && matches(index, position); ++index) origins_[index] = position++;
      end = start;
    }
  }

  /// Any two kernels share a few tokens. A file counts only if it explains much of the program, or the reverse.
  void dropChanceMatches() {
    constexpr size_t kEnoughOnStack = 24;
    constexpr size_t kEnoughElsewhere = 96;
    std::vector<size_t> matched(corpus_.files.size());
    std::vector<size_t> sizes(corpus_.files.size());
    for (const SourceToken& token : corpus_.tokens) ++sizes[token.file];
    for (const uint32_t origin : origins_) matched[corpus_.tokens[origin].file] += origin != kNoOrigin ? 1 : 0;

    for (uint32_t& origin : origins_) {
      const size_t file = corpus_.tokens[origin].file;
      const size_t enough = corpus_.files[file].callLine != 0 ? kEnoughOnStack : kEnoughElsewhere;
      if (matched[file] < std::min({enough, program_.size() * 2 / 3, sizes[file] * 2 / 3})) origin = kNoOrigin;
    }
  }

  /// The length of the string literal at `position`, up to its end or a placeholder, if the program has it at `index`.
  size_t literalLength(size_t index, uint32_t position) const {
    if (!corpus_.tokens[position].followsQuote || fileAt(position).origin == Origin::Nearby) return 0;
    size_t length = 0;
    for (uint32_t count = 1; matches(index + count - 1, position + count - 1); ++count) {
      if (corpus_.tokens[position + count].followsQuote) return count;
      if (isSeam(position + count)) length = count;
    }
    return length;
  }

  /// Whether the token is likely to be among the arguments of a call on the stack. Any other "a+b" of the user's is no
  /// better a match than pyopencl's own.
  bool isInCall(uint32_t position) const {
    constexpr unsigned kLongestCall = 8;
    const unsigned callLine = fileAt(position).callLine;
    return callLine != 0 && corpus_.tokens[position].line - callLine < kLongestCall;
  }

  /// Finds literals too short to pay for a jump, such as the "a[i]*b[i]" that a user gives to a pyopencl template.
  void matchSnippets() {
    for (size_t index = 0; index < program_.size(); ++index) {
      if (origins_[index] != kNoOrigin) continue;
      size_t length = 0;
      uint32_t position = kNoOrigin;
      for (const uint32_t seed : seedsAt(index)) {
        const size_t seedLength = literalLength(index, seed);
        const bool winsTie = seedLength == length && fileAt(seed).origin == Origin::Library && !isInCall(position);
        if (seedLength > length || (length != 0 && winsTie)) std::tie(length, position) = std::pair(seedLength, seed);
      }
      if (length < kSeedLength) continue;
      for (uint32_t offset = 0; offset < length; ++offset) origins_[index + offset] = position + offset;
    }
  }

  std::span<const SourceToken> program_;
  const SourceCorpus& corpus_;
  std::vector<uint32_t> origins_;
  /// Where the corpus has each few consecutive tokens of the program, the likeliest first.
  std::unordered_map<uint64_t, std::vector<uint32_t>> seeds_;
  std::vector<Run> runs_{Run{}};
};

}  // namespace

SourceCorpus::SourceCorpus(std::vector<SourceCandidate> candidates) : files(std::move(candidates)), tokens(1) {
  for (size_t file = 0; file < files.size(); ++file) tokenize(files[file].lines, static_cast<uint16_t>(file), tokens);
}

std::vector<uint32_t> alignSource(std::span<const SourceToken> program, const SourceCorpus& corpus) {
  if (corpus.files.empty()) return std::vector(program.size(), kNoOrigin);
  return Aligner(program, corpus).align();
}

}  // namespace clscope::runtime
