#include "recording/format/hash.h"

#include <fmt/core.h>

// It picks the widest vectors that the processor has.
#include <xxh_x86dispatch.h>

#include <algorithm>

namespace clscope::recording {

Hash hashOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

bool isHash(std::string_view text) {
  const auto isDigit = [](char digit) { return (digit >= '0' && digit <= '9') || (digit >= 'a' && digit <= 'f'); };
  return text.size() == 2 * sizeof(XXH128_hash_t) && std::ranges::all_of(text, isDigit);
}

}  // namespace clscope::recording
