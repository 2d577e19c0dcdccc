#include "runtime/checks/access_rules.h"

#include <algorithm>

namespace clscope::runtime {

using compiler::ObjectKind;
using compiler::Site;

std::optional<Fault> judgeAccess(const Site& site, const LaunchObject& object, uint64_t offset, uint64_t size,
                                 std::span<const int64_t> indices) {
  const CheckSet checks = settings().checks;
  const std::vector<uint64_t> bounds = subscriptBounds(site, object);
  for (size_t i = 0; i < bounds.size() && checks.has(FindingKind::OutOfBounds); ++i) {
    if (static_cast<uint64_t>(indices[i]) >= bounds[i]) return Fault::Subscript;
  }
  if (size == 0) return std::nullopt;
  const bool isNothing =
      object.plan->kind == ObjectKind::Nothing || (object.plan->kind == ObjectKind::Buffer && !object.region);
  if (isNothing) return Fault::NoObject;
  if (object.freedAt) return Fault::Freed;
  if (!object.holds(offset, size)) return Fault::Outside;
  if (site.writes() && object.plan->kind == ObjectKind::Constant) return Fault::Forbidden;
  if ((offset + object.start) % site.alignment != 0 && checks.has(FindingKind::MisalignedAccess)) {
    return Fault::Misaligned;
  }

  if (!object.region || !checks.has(FindingKind::AccessViolation)) return std::nullopt;
  if ((site.writes() && !object.region->kernelMayWrite) || (site.reads() && !object.region->kernelMayRead)) {
    return Fault::Forbidden;
  }
  if (mappingInTheWay(site, object, offset, size) != nullptr) return Fault::Mapped;
  return std::nullopt;
}

std::vector<uint64_t> subscriptBounds(const Site& site, const LaunchObject& object) {
  if (object.image != nullptr) return {object.image->width, object.image->height, object.image->depth};
  std::vector<uint64_t> bounds(site.dimensions.size());
  std::ranges::transform(site.dimensions, bounds.begin(), &compiler::Dimension::length);
  return bounds;
}

const MappedRange* mappingInTheWay(const Site& site, const LaunchObject& object, uint64_t offset, uint64_t size) {
  const uint64_t position = object.storageOffset + object.start + offset;
  for (const MappedRange& range : object.mapped) {
    const bool overlaps = position < range.offset + range.size && range.offset < position + size;
    if (overlaps && (range.forWriting || site.writes())) return &range;
  }
  return nullptr;
}

}  // namespace clscope::runtime
