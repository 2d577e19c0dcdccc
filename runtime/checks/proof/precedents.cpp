#include "runtime/checks/proof/precedents.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "support/fork_safe_mutex.h"

namespace clscope::runtime {
namespace {

using compiler::SiteKind;

constexpr size_t kMaxPrecedents = 4096;
/// Hashing much for a launch that does little would cost more than watching it.
constexpr uint64_t kMaxHashedBytesPerItem = 4096;

struct Precedents {
  ForkSafeMutex mutex;
  std::set<uint64_t> fingerprints;
};

Precedents& precedents() {
  static Precedents& all = *new Precedents;
  return all;
}

uint64_t hashOf(std::span<const std::byte> bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::set<ObjectId> decidingObjects(const compiler::CheckPlan& plan) {
  std::set<ObjectId> deciding;
  for (const compiler::Site& site : plan.sites) {
    if (site.kind == SiteKind::Branch || site.kind == SiteKind::Address) {
      deciding.insert(site.inputs.begin(), site.inputs.end());
    }
  }
  return deciding;
}

/// The order of atomics is no input, and nobody follows a value through a collective's scratch space.
bool hasHiddenInputs(const compiler::PreparedKernel& kernel, const std::set<ObjectId>& deciding) {
  const auto isScratch = [](const compiler::LocalVariable& variable) {
    return variable.symbol.starts_with("__clscope");
  };
  const auto isDecidingAtomic = [&](const compiler::Site& site) {
    return site.scope != compiler::Scope::None &&
           std::ranges::any_of(site.objects, [&](ObjectId id) { return deciding.contains(id); });
  };
  return std::ranges::any_of(kernel.localVariables, isScratch) ||
         std::ranges::any_of(kernel.checks->sites, isDecidingAtomic);
}

}  // namespace

std::optional<uint64_t> fingerprintOf(const Launch& launch, const compiler::PreparedKernel& kernel,
                                      const LaunchObjects& objects) {
  const std::set<ObjectId> deciding = decidingObjects(*kernel.checks);
  if (objects.roams() || kernel.options.debuggable || hasHiddenInputs(kernel, deciding)) return std::nullopt;

  std::vector<uint64_t> parts{kernel.checks->serial, launch.range.dimensions};
  for (const Size3& sizes : {launch.range.offset, launch.range.global, launch.range.local}) {
    parts.insert(parts.end(), sizes.begin(), sizes.end());
  }
  for (const Argument& argument : launch.arguments) {
    if (const auto* value = std::get_if<ValueArgument>(&argument)) parts.push_back(hashOf(value->bytes));
    if (const auto* sampler = std::get_if<SamplerArgument>(&argument)) parts.push_back(sampler->bits);
  }
  for (ObjectId id = 0; id < objects.planned().size(); ++id) {
    const LaunchObject& object = objects[id];
    const bool decides = deciding.contains(id) && object.plan->isGlobal();
    if (object.storage == nullptr) continue;
    parts.insert(parts.end(), {id, object.storage->index, object.storageOffset, object.start, object.size});
    if (const abi::Image* image = object.image) {
      parts.insert(parts.end(), {image->width, image->height, image->rowPitch, image->slicePitch, image->channelOrder,
                                 image->channelType});
    }
    if (!decides) continue;
    // What a launch changes is unlikely to be the same next time.
    const bool isTooLarge = object.size / kMaxHashedBytesPerItem > volume(launch.range.global);
    if (!object.region || object.storage->isWritten || isTooLarge) return std::nullopt;
    parts.push_back(hashOf({object.region->data(), object.size}));
  }
  return hashOf(std::as_bytes(std::span(parts)));
}

bool hasRaceFreePrecedent(uint64_t fingerprint) {
  const std::scoped_lock lock(precedents().mutex);
  return precedents().fingerprints.contains(fingerprint);
}

void addRaceFreePrecedent(uint64_t fingerprint) {
  const std::scoped_lock lock(precedents().mutex);
  if (precedents().fingerprints.size() == kMaxPrecedents) precedents().fingerprints.clear();
  precedents().fingerprints.insert(fingerprint);
}

}  // namespace clscope::runtime
