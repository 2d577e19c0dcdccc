#include "recording/pointers.h"

#include <algorithm>
#include <cstring>

namespace clscope::recording {

std::optional<PortableBytes> abstractPointers(std::string_view bytes, const SvmDirectory& directory) {
  const auto [lowest, highest] = directory.addresses;
  if (lowest >= highest) return std::nullopt;
  std::optional<PortableBytes> portable;
  for (uint64_t at = 0, word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, bytes.data() + at, sizeof word);
    if (word - lowest > highest - lowest) continue;
    const std::optional<SvmPlace> place = directory.locate(word);
    if (!place) continue;
    if (!portable) portable = {std::string(bytes), {}};
    std::memcpy(portable->bytes.data() + at, &place->offset, sizeof word);
    portable->pointers.push_back({at, place->memory});
  }
  return portable;
}

std::string restorePointers(PortableBytes portable, std::span<void* const> blocks) {
  for (const Pointer& pointer : portable.pointers) {
    uint64_t word = 0;
    std::memcpy(&word, portable.bytes.data() + pointer.at, sizeof word);
    word += reinterpret_cast<uintptr_t>(blocks[pointer.memory]);
    std::memcpy(portable.bytes.data() + pointer.at, &word, sizeof word);
  }
  return std::move(portable.bytes);
}

std::string_view tableBytes(std::span<const Pointer> pointers) {
  return {reinterpret_cast<const char*>(pointers.data()), pointers.size_bytes()};
}

std::vector<Pointer> tableFrom(std::string_view bytes) {
  std::vector<Pointer> pointers(bytes.size() / sizeof(Pointer));
  std::copy_n(bytes.begin(), pointers.size() * sizeof(Pointer), reinterpret_cast<char*>(pointers.data()));
  return pointers;
}

}  // namespace clscope::recording
