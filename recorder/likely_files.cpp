#include "recorder/likely_files.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "runtime/findings/source_tokens.h"

namespace clscope::recorder {
namespace {

using runtime::SourceCandidate;
using Words = std::unordered_set<std::string_view>;

/// Older copies of a file have the same words, and only the alignment can tell them apart.
constexpr size_t kBestKept = 4;

void forEachWord(std::string_view text, const auto& visit) {
  for (const char* end = text.begin(); end != text.end();) {
    const char* begin = std::find_if(end, text.end(), runtime::isWordCharacter);
    end = std::find_if_not(begin, text.end(), runtime::isWordCharacter);
    if (begin != end && (*begin < '0' || *begin > '9')) visit(std::string_view(begin, end));
  }
}

Words sharedWords(const SourceCandidate& file, const Words& words) {
  Words shared;
  for (const std::string& line : file.lines) {
    forEachWord(line, [&](std::string_view word) {
      if (words.contains(word)) shared.insert(word);
    });
  }
  return shared;
}

size_t removeAll(Words& words, const Words& removed) {
  return std::erase_if(words, [&](std::string_view word) { return removed.contains(word); });
}

}  // namespace

std::vector<SourceCandidate> likelyFiles(std::string_view source, const std::vector<SourceCandidate>& candidates) {
  Words words;
  forEachWord(source, [&](std::string_view word) { words.insert(word); });
  Words missing = words;
  std::set<const SourceCandidate*> kept;
  std::vector<std::pair<const SourceCandidate*, Words>> others;
  // The files on the stack come first, and may make the rest needless.
  for (const SourceCandidate& file : candidates) {
    if (file.origin == SourceCandidate::Origin::Stack || file.origin == SourceCandidate::Origin::Library) {
      kept.insert(&file);
      removeAll(missing, sharedWords(file, words));
    } else if (!missing.empty()) {
      others.emplace_back(&file, sharedWords(file, words));
    }
  }

  std::ranges::stable_sort(others, std::greater(), [](const auto& other) { return other.second.size(); });
  for (size_t rank = 0; rank < others.size(); ++rank) {
    if (removeAll(missing, others[rank].second) != 0 || rank < kBestKept) kept.insert(others[rank].first);
  }
  std::vector<SourceCandidate> files;
  files.reserve(kept.size());
  for (const SourceCandidate* file : kept) files.push_back(*file);
  return files;
}

}  // namespace clscope::recorder
