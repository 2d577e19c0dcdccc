// The library copies the bytes. The first work-item's call stands for the whole copy in the checks.
#include <algorithm>
#include <cstring>

#include "runtime/checks/access_rules.h"
#include "runtime/checks/group_monitor.h"

namespace clscope::runtime {

using compiler::hook::AsyncCopyCall;

uint64_t GroupMonitor::asyncCopy(SiteId site, uint32_t item, AsyncCopyCall& call) {
  const uint32_t number = ++historyOf(item).asyncCopies;
  if (call.event == 0) call.event = number;
  if (item != 0) {
    if (std::memcmp(&call, &firstCopy_.call, sizeof call) == 0) return firstCopy_.allowed;
    if (!isAstray(item)) add({Fault::UnequalAsyncCopy}, site, item);
    shortChanged_.insert(call.to.object);
    return 0;
  }
  const uint64_t readable = allowedElements(site, call.from, call);
  firstCopy_ = {call, std::min(readable, allowedElements(site + 1, call.to, call))};
  if (firstCopy_.allowed != call.count) shortChanged_.insert(call.to.object);
  followAsyncCopy(site, call, firstCopy_.allowed);
  return firstCopy_.allowed;
}

uint64_t GroupMonitor::allowedElements(SiteId id, const AsyncCopyCall::Side& side, const AsyncCopyCall& call) {
  const compiler::Site& site = launch_.plan.sites[id];
  const LaunchObject& object = objectFor(side.object);
  const bool isDense = side.stride == 1 && call.count <= object.size;
  if (isDense && !judgeAccess(site, object, side.offset, call.count * call.elementBytes, {})) return call.count;

  const uint64_t step = side.stride * call.elementBytes;
  const uint64_t distinct = step == 0 ? std::min<uint64_t>(call.count, 1) : call.count;
  for (uint64_t element = 0; element < distinct; ++element) {
    const uint64_t offset = side.offset + element * step;
    if (const std::optional<Fault> fault = judgeAccess(site, object, offset, call.elementBytes, {})) {
      refuse(*fault, {id, 0, static_cast<ObjectId>(side.object), offset, call.elementBytes}, {});
      return element;
    }
  }
  return call.count;
}

void GroupMonitor::followAsyncCopy(SiteId site, const AsyncCopyCall& call, uint64_t count) {
  if (races_) races_->beginAsyncCopy(call.event);
  const bool isDense = call.from.stride == 1 && call.to.stride == 1;
  const uint64_t size = call.elementBytes * (isDense ? count : 1);
  for (uint64_t run = 0; run < (isDense ? 1 : count) && size != 0; ++run) {
    const auto part = [&](SiteId id, const AsyncCopyCall::Side& side) {
      return Access{id, Stamp::kCopier, static_cast<ObjectId>(side.object), side.offset + run * side.stride * size,
                    size};
    };
    const Access from = part(site, call.from);
    const Access to = part(site + 1, call.to);
    log(from, 0, /*isAddress=*/false);
    if (const std::byte* bytes = dataAt(from)) log(to, reinterpret_cast<uint64_t>(bytes), /*isAddress=*/true);

    const uint8_t* source = shadowAt(from);
    if (uint8_t* target = shadowAt(to); target != nullptr && source != nullptr) {
      std::memmove(target, source, size);
    } else if (target != nullptr) {
      std::memset(target, WrittenBytes::kWritten, size);
    } else if (const LaunchObject& object = objectFor(to.object);
               to.object >= compiler::kFirstLocated && object.region) {
      object.region->allocation->written().markWritten(object.storageOffset + object.start + to.offset, size);
    }
  }
  if (races_) races_->endAsyncCopy();
}

const std::byte* GroupMonitor::dataAt(const Access& access) {
  const LaunchObject& object = objectFor(access.object);
  if (object.region) return object.region->data() + object.start + access.offset;
  return object.plan->isLocal() ? localMemory_.data() + object.localOffset + access.offset : nullptr;
}

uint8_t* GroupMonitor::shadowAt(const Access& access) {
  if (access.object >= launch_.isShadowed.size() || !launch_.isShadowed[access.object]) return nullptr;
  const LaunchObject& object = objectFor(access.object);
  if (object.region) return object.storage->writtenShadow.get() + object.storageOffset + object.start + access.offset;
  return object.plan->isLocal() ? localShadow_.data() + object.localOffset + access.offset : nullptr;
}

}  // namespace clscope::runtime
