#include "runtime/checks/problem.h"

namespace clscope::runtime {

FindingKind kindOf(Fault fault) {
  switch (fault) {
    case Fault::NoObject:
    case Fault::Subscript:
    case Fault::Outside: return FindingKind::OutOfBounds;
    case Fault::Misaligned: return FindingKind::MisalignedAccess;
    case Fault::Freed:
    case Fault::Forbidden:
    case Fault::Mapped: return FindingKind::AccessViolation;
    case Fault::UnwrittenUse: return FindingKind::UninitializedValue;
    case Fault::ZeroDivisor:
    case Fault::QuotientOverflow: return FindingKind::UndefinedArithmetic;
    case Fault::Race:
    case Fault::WrongFence: return FindingKind::DataRace;
    case Fault::Divergence:
    case Fault::UnequalAsyncCopy: return FindingKind::BarrierDivergence;
    case Fault::Hang: break;
  }
  return FindingKind::Hang;
}

Origin Origin::unpack(uint64_t bits) {
  return {static_cast<compiler::SiteId>(bits >> compiler::kOriginSiteShift),
          static_cast<compiler::ObjectId>(bits >> compiler::kOriginObjectShift) % compiler::kFirstLocated,
          static_cast<uint32_t>(bits)};
}

void Problem::absorb(const Problem& twin) {
  const uint64_t total = count + twin.count;
  const auto rank = [](const Problem& problem) {
    return std::tuple(problem.at.item, problem.other ? problem.other->item : 0, problem.offset);
  };
  const bool spansGroups = alsoSpansGroups || twin.alsoSpansGroups;
  if (rank(twin) < rank(*this)) *this = twin;
  count = total;
  alsoSpansGroups = spansGroups;
}

}  // namespace clscope::runtime
