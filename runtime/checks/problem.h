#pragma once

#include <array>
#include <optional>
#include <tuple>

#include "compiler/instrument/check_plan.h"
#include "support/finding_kind.h"

namespace clscope::runtime {

enum class Fault : uint8_t {
  NoObject,  ///< Through null, or an address in nothing.
  Subscript,
  Outside,
  Misaligned,
  Freed,
  Forbidden,  ///< By the object's flags or address space.
  Mapped,
  UnwrittenUse,
  ZeroDivisor,
  QuotientOverflow,
  Race,
  WrongFence,
  Divergence,  ///< Its sites are indices of barriers, or abi::kReturned.
  UnequalAsyncCopy,
  Hang,
};

FindingKind kindOf(Fault fault);

/// A work-item at a site.
struct Party {
  compiler::SiteId site = 0;
  uint64_t item = 0;  ///< The global linear id, without the offset.
};

/// Where an unwritten value was read.
struct Origin {
  compiler::SiteId site;
  compiler::ObjectId object;
  uint32_t offset;

  static Origin unpack(uint64_t bits);
};

/// What went wrong, as numbers. Of all work-items with the same key, the lowest one's is kept.
struct Problem {
  Fault fault;
  Party at;
  std::optional<Party> other;
  compiler::ObjectId object = compiler::kNothing;
  uint64_t offset = 0;
  uint64_t size = 0;
  /// Its subscripts. For a divergence: how many work-items wait at each of the two places, and of how many.
  std::array<int64_t, compiler::kMaxSubscripts> indices{};
  std::optional<Origin> origin;
  uint64_t count = 1;
  bool alsoSpansGroups = false;  ///< Whoever it names, the two sites race between groups.
  bool isCountedInPart = false;  ///< In the first groups alone.

  bool isRace() const { return fault == Fault::Race || fault == Fault::WrongFence; }
  auto key() const { return std::tuple(at.site, fault, other ? other->site : (origin ? origin->site : 0)); }
  /// Takes in another problem with the same key.
  void absorb(const Problem& twin);
};

}  // namespace clscope::runtime
