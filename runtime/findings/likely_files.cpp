#include "runtime/findings/likely_files.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <unordered_set>

#include "runtime/findings/source_tokens.h"

namespace clscope::runtime {
namespace {

using Files = std::vector<const SourceCandidate*>;
using Words = std::unordered_set<std::string_view>;

/// Aligning with this much takes a few milliseconds.
constexpr size_t kBytesAlignedFreely = size_t{256} << 10U;
/// Older copies of a file have the same words, and only the alignment can tell them apart.
constexpr size_t kBestKept = 4;

/// Tokens cannot tell a file from an older copy with other spacing. Files on the stack stay in the running regardless.
void keepExactCopies(const std::vector<std::string>& text, Files& files) {
  const auto isExact = [&](const SourceCandidate* file) {
    const auto [inFile, inText] = std::ranges::mismatch(file->lines, text);
    return inFile == file->lines.end() && std::all_of(inText, text.end(), [](auto& line) { return line.empty(); });
  };
  if (std::ranges::none_of(files, isExact)) return;
  std::erase_if(files, [&](const SourceCandidate* file) { return file->callLine == 0 && !isExact(file); });
}

bool isOnStack(const SourceCandidate* file) {
  return file->origin == SourceCandidate::Origin::Stack || file->origin == SourceCandidate::Origin::Library;
}

size_t bytesOffStack(const Files& files) {
  size_t bytes = 0;
  for (const SourceCandidate* file : files) {
    if (isOnStack(file)) continue;
    for (const std::string& line : file->lines) bytes += line.size();
  }
  return bytes;
}

void forEachWord(const std::vector<std::string>& lines, const auto& visit) {
  for (const std::string& line : lines) {
    for (auto end = line.begin(); end != line.end();) {
      const auto begin = std::find_if(end, line.end(), isWordCharacter);
      end = std::find_if_not(begin, line.end(), isWordCharacter);
      if (begin != end && (*begin < '0' || *begin > '9')) visit(std::string_view(begin, end));
    }
  }
}

Words sharedWords(const SourceCandidate& file, const Words& words) {
  Words shared;
  forEachWord(file.lines, [&](std::string_view word) {
    if (words.contains(word)) shared.insert(word);
  });
  return shared;
}

size_t removeAll(Words& words, const Words& removed) {
  return std::erase_if(words, [&](std::string_view word) { return removed.contains(word); });
}

void keepBestByWords(const std::vector<std::string>& text, Files& files) {
  Words words;
  forEachWord(text, [&](std::string_view word) { words.insert(word); });
  Words missing = words;
  std::vector<std::pair<const SourceCandidate*, Words>> others;
  // The files on the stack come first, and may make the rest needless.
  for (const SourceCandidate* file : files) {
    if (isOnStack(file)) {
      removeAll(missing, sharedWords(*file, words));
    } else if (!missing.empty()) {
      others.emplace_back(file, sharedWords(*file, words));
    }
  }

  std::ranges::sort(others, {}, [](const auto& other) { return std::pair(-std::ssize(other.second), other.first); });
  std::set<const SourceCandidate*> kept;
  for (size_t rank = 0; rank < others.size(); ++rank) {
    if (removeAll(missing, others[rank].second) != 0 || rank < kBestKept) kept.insert(others[rank].first);
  }
  std::erase_if(files, [&](const SourceCandidate* file) { return !isOnStack(file) && !kept.contains(file); });
}

}  // namespace

std::vector<SourceCandidate> likelyFiles(const std::vector<std::string>& text,
                                         std::span<const SourceCandidate> candidates) {
  Files files;
  for (const SourceCandidate& file : candidates) files.push_back(&file);
  keepExactCopies(text, files);
  if (bytesOffStack(files) > kBytesAlignedFreely) keepBestByWords(text, files);

  std::vector<SourceCandidate> likely;
  likely.reserve(files.size());
  for (const SourceCandidate* file : files) likely.push_back(*file);
  return likely;
}

}  // namespace clscope::runtime
