#include "recording/compare/elements.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "recording/compare/scalars.h"

namespace clscope::recording {
namespace {

constexpr size_t kElementsShown = 5;
constexpr uint64_t kSkippedTogether = 64;

/// One number of one element.
struct Spot {
  uint64_t start = 0;  ///< The element's first byte.
  const Field* field = nullptr;
};

class ElementComparison {
 public:
  ElementComparison(const Subject& subject, std::string_view first, std::string_view second, const Terms& terms)
      : subject_(subject), first_(first), second_(second), terms_(terms) {}

  /// Bytes that make no whole element, at either end, are compared as bytes.
  std::optional<Difference> run() {
    const uint64_t size = subject_.layout.size;
    const uint64_t last = std::min<uint64_t>(subject_.bytes.end, first_.size());
    const uint64_t start = std::min(subject_.bytes.begin, last);
    const uint64_t begin = std::min(start + (subject_.origin - start) % size, last);
    const uint64_t end = begin + (last - begin) / size * size;
    scan(bytes_, start, begin);
    scan(subject_.layout, begin, end);
    scan(bytes_, end, last);
    return count_ == 0 ? std::nullopt : std::optional(describe());
  }

 private:
  void scan(const Layout& layout, uint64_t begin, uint64_t end) {
    total_ += (end - begin) / layout.size;
    while (begin < end) {
      const uint64_t stop = std::min(end, begin + kSkippedTogether * layout.size);
      if (std::memcmp(first_.data() + begin, second_.data() + begin, stop - begin) != 0) {
        for (uint64_t start = begin; start < stop; start += layout.size) compare(layout, start);
      }
      begin = stop;
    }
  }

  void compare(const Layout& layout, uint64_t start) {
    bool differs = false;
    for (const Field& field : layout.fields) {
      const auto distance = distanceOf(field, first_.data() + start, second_.data() + start, terms_.ulps);
      if (!distance) continue;
      differs = true;
      if (shown_.size() < kElementsShown) shown_.push_back({start, &field});
      if (distance->ulps) mostUlps_ = std::max(mostUlps_.value_or(0), *distance->ulps);
      if (distance->error <= largestError_) continue;
      largestError_ = distance->error;
      largest_ = {start, &field};
    }
    count_ += differs ? 1 : 0;
  }

  std::string indexOf(uint64_t start) const {
    const int64_t index = static_cast<int64_t>(start - subject_.origin) / static_cast<int64_t>(subject_.layout.size);
    if (!subject_.image) return std::to_string(index);
    const auto [width, height, depth] = subject_.image->region;
    const std::array<uint64_t, 3> place{index % width, index / width % height, index / width / height};
    return fmt::to_string(fmt::join(place.begin(), place.begin() + (depth > 1 ? 3 : height > 1 ? 2 : 1), ","));
  }

  std::string nameOf(const Spot& spot) const {
    if (spot.field->kind == Scalar::Byte) return fmt::format("byte {} of {}", spot.start, subject_.name);
    if (!subject_.isArray) return subject_.name + spot.field->path;
    return fmt::format("{}[{}]{}", subject_.name, indexOf(spot.start), spot.field->path);
  }

  std::string contrast(const Spot& spot) const {
    return terms_.contrast(nameOf(spot), formatField(*spot.field, first_.data() + spot.start),
                           formatField(*spot.field, second_.data() + spot.start));
  }

  Difference describe() const {
    Difference difference{contrast(shown_.front()), {}};
    for (const Spot& spot : std::span(shown_).subspan(1)) difference.details.push_back(contrast(spot));
    if (subject_.isArray) difference.summary += fmt::format(" ({} of {} differ)", count_, total_);
    if (largest_.field->kind == Scalar::Byte) return difference;

    const int digits = largest_.field->kind == Scalar::Float ? 7 : 20;
    std::string error = fmt::format("largest error: {:.{}g}, at {}", largestError_, digits, nameOf(largest_));
    if (mostUlps_) error += fmt::format("; up to {} ULP", *mostUlps_);
    difference.details.push_back(std::move(error));
    return difference;
  }

  const Subject& subject_;
  std::string_view first_;
  std::string_view second_;
  const Terms& terms_;
  const Layout bytes_;

  uint64_t total_ = 0;
  uint64_t count_ = 0;
  std::vector<Spot> shown_;
  Spot largest_;
  long double largestError_ = -1;
  std::optional<uint64_t> mostUlps_;
};

std::optional<Difference> comparePointers(const Subject& subject, std::span<const Pointer> first,
                                          std::span<const Pointer> second, const Terms& terms) {
  const auto [one, other] = std::ranges::mismatch(first, second);
  if (one == first.end() && other == second.end()) return std::nullopt;
  const uint64_t at =
      std::min(one != first.end() ? one->at : UINT64_MAX, other != second.end() ? other->at : UINT64_MAX);
  const auto target = [&](auto pointer, std::span<const Pointer> all) {
    return pointer != all.end() && pointer->at == at ? fmt::format("a pointer into SVM block {}", pointer->memory)
                                                     : "no pointer";
  };
  const std::string place = fmt::format("the word at byte {} of {}", at, subject.name);
  return Difference{terms.contrast(place, target(one, first), target(other, second)), {}};
}

}  // namespace

std::optional<Difference> compareElements(const std::vector<Subject>& subjects, const PortableBytes& first,
                                          const PortableBytes& second, const Terms& terms) {
  for (const Subject& subject : subjects) {
    if (auto difference = ElementComparison(subject, first.bytes, second.bytes, terms).run()) return difference;
  }
  return comparePointers(subjects.front(), first.pointers, second.pointers, terms);
}

}  // namespace clscope::recording
