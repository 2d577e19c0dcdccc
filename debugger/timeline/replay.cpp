#include "debugger/timeline/replay.h"

#include <algorithm>
#include <utility>

#include "compiler/debug/hooks.h"
#include "interpreter/bytecode.h"
#include "runtime/checks/launch_checks.h"

namespace clscope::debugger {

using Kind = Event::Kind;
using interpreter::wordOf;

Replay::Replay(Stage& stage, UndoLog& log, runtime::Worker& worker, uint64_t group)
    : stage_(stage),
      log_(log),
      worker_(worker),
      info_(stage.forms.info()),
      event_{.when = {group, 0}},
      written_(worker.localMemory().size() + stage.runner.privateMemory().size()),
      problemsAnnounced_(worker.checks().problemCount()),
      problemsTaken_(problemsAnnounced_) {
  std::ranges::fill(worker.localMemory(), std::byte{});
  std::ranges::fill(stage.runner.privateMemory(), std::byte{});
  stage.setContext(worker.groupBlock(), this);
  worker.setPrivateMemory(stage.runner.privateMemory());
  worker.beginGroup(group);
  items_.resize(worker.itemCount());
  variables_.resize(items_.size() * info_.variables.size());
  shadows_.resize(variables_.size());
  stage.runner.begin(worker.frame());
}

std::vector<abi::HostFunction> Replay::hooks() {
  namespace hook = compiler::hook;
  using Bytes = std::byte*;
  return {
      hostFunction(
          hook::kPoint, +[](Replay* self, uint64_t place) { self->announce(Kind::Point, place); }),
      hostFunction(
          hook::kDeclare,
          +[](Replay* self, uint64_t variable, Bytes at, Bytes shadow) { self->declare(variable, at, shadow); }),
      hostFunction(
          hook::kRead,
          +[](Replay* self, uint64_t place, Bytes at, size_t size) { self->announce(Kind::Read, place, {at, size}); }),
      hostFunction(
          hook::kWrite,
          +[](Replay* self, uint64_t place, Bytes at, size_t size) { self->beforeWrite(place, {at, size}); }),
      hostFunction(
          hook::kWritten, +[](Replay* self) { self->announce(Kind::Write, self->writePlace_, self->writeTarget_); }),
      hostFunction(
          hook::kShadowWrite, +[](Replay* self, Bytes at, size_t size) { self->beforeShadowWrite({at, size}); }),
      hostFunction(
          hook::kChecked,
          +[](Replay* self, uint64_t place) {
            const size_t count = self->worker_.checks().problemCount();
            if (std::exchange(self->problemsAnnounced_, count) != count) self->announce(Kind::Problem, place);
          }),
  };
}

void Replay::skipTo(std::vector<Start> starts) {
  starts_ = std::move(starts);
  event_.when.tick = starts_.back().tick;
  stage_.runner.skipItems(starts_.size() - 1);
}

const Event& Replay::next() {
  const Start here{event_.when.tick, log_.savepoint()};
  if (const std::optional<abi::GroupEnd> end = stage_.runner.resume()) {
    worker_.endGroup(*end);
    // The checks may have withdrawn some.
    problemsTaken_ = 0;
    event_.kind = Kind::End;
    event_.when.tick = (event_.when.tick | 1U) + 1;
    event_.bytes = {};
  }
  if (event_.item == starts_.size() && worker_.localMemory().empty() && worker_.execution().kernel().barriers.empty()) {
    starts_.push_back(here);
  }
  for (const Edit& edit : stage_.edits) {
    if (edit.time == editTime()) apply(edit);
  }
  return event_;
}

void Replay::announce(Kind kind, uint64_t place, std::span<std::byte> bytes) {
  const uint32_t index = stage_.runner.currentItem();
  Item& item = items_[index];
  if (place != compiler::hook::kNoPlace) item.place = place;
  if (phase_ != stage_.runner.phase()) phaseStart_ = event_.when;
  phase_ = stage_.runner.phase();
  isFirstInPhase_ = std::exchange(item.phase, phase_) != phase_;
  // Whether the checks speak up depends on what they saw before, so it must not shift the events that follow.
  if (kind != Kind::Problem) ++item.events;
  event_.when.tick = (event_.when.tick | 1U) + (kind == Kind::Problem ? 0 : 1);
  event_.kind = kind;
  event_.item = index;
  event_.place = item.place;
  event_.bytes = bytes;
  stage_.runner.pause();
}

std::optional<Moment> Replay::barrierJustPassed() const {
  return isFirstInPhase_ && event_.kind == Kind::Point ? std::optional(phaseStart_) : std::nullopt;
}

void Replay::declare(uint64_t variable, std::byte* address, std::byte* shadow) {
  const size_t index = (stage_.runner.currentItem() * info_.variables.size()) + variable;
  variables_[index] = address;
  shadows_[index] = shadow;
  // Without barriers, each work-item takes over the private memory of the one before it.
  const std::span bytes(address, info_.variables[variable].type->size);
  if (const Address stable = stableAddress(bytes); stable.space == Address::Space::Private) markWritten(stable, false);
}

/// The checks update their record just before the write itself.
void Replay::beforeShadowWrite(std::span<std::byte> shadow) {
  stage_.saveIfGlobalShadow(shadow, log_);
  const bool isBlank = std::ranges::all_of(shadow, [](std::byte each) { return each == std::byte{}; });
  blankShadow_ = isBlank ? shadow.data() : nullptr;
}

void Replay::beforeWrite(uint64_t place, std::span<std::byte> bytes) {
  writePlace_ = place;
  writeTarget_ = bytes;
  overwritten_.assign(bytes.begin(), bytes.end());
  const Address address = stableAddress(bytes);
  isFirstWrite_ = wasUnwritten(address);
  blankShadow_ = nullptr;
  if (address.space == Address::Space::Global) {
    stage_.saveIfGlobal(bytes, log_);
  } else {
    markWritten(address, true);
  }
}

std::vector<runtime::Finding> Replay::takeFindings() {
  std::vector<runtime::Finding> findings;
  const runtime::WorkerChecks& checks = worker_.checks();
  for (; problemsTaken_ < checks.problemCount(); ++problemsTaken_) {
    findings.push_back(checks.describeProblem(problemsTaken_));
  }
  return findings;
}

std::byte* Replay::addressOf(compiler::VariableId variable, uint32_t item) const {
  if (const std::optional<uint32_t> offset = info_.variables[variable].localOffset) {
    return worker_.localMemory().data() + *offset;
  }
  return variables_[(item * info_.variables.size()) + variable];
}

Address Replay::stableAddress(std::span<const std::byte> bytes) const {
  const uintptr_t value = wordOf(bytes.data());
  if (liesIn(bytes, stage_.runner.privateMemory())) return {Address::Space::Private, value, bytes.size()};
  if (!liesIn(bytes, worker_.localMemory())) return {Address::Space::Global, value, bytes.size()};
  return {Address::Space::Local, value - wordOf(worker_.localMemory().data()), bytes.size()};
}

std::span<std::byte> Replay::bytesAt(const Address& address) const {
  if (address.space == Address::Space::Local) return worker_.localMemory().subspan(address.value, address.size);
  return {interpreter::addressIn<std::byte>(address.value), address.size};
}

size_t Replay::indexOf(const Address& address) const {
  if (address.space == Address::Space::Local) return address.value;
  return worker_.localMemory().size() + (address.value - wordOf(stage_.runner.privateMemory().data()));
}

bool Replay::wasUnwritten(const Address& address) const {
  if (address.space == Address::Space::Global) {
    return blankShadow_ != nullptr && blankShadow_ == checksRecordOf(address).data();
  }
  const size_t first = indexOf(address);
  for (size_t i = 0; i < address.size; ++i) {
    if (written_[first + i]) return false;
  }
  return true;
}

std::vector<bool> Replay::written(const Address& address) const {
  if (address.space == Address::Space::Global) return stage_.memory.written(bytesAt(address));
  const auto first = written_.begin() + static_cast<ptrdiff_t>(indexOf(address));
  return {first, first + static_cast<ptrdiff_t>(address.size)};
}

/// Empty where the checks keep no record of which bits hold a value.
std::span<std::byte> Replay::checksRecordOf(const Address& address) const {
  const std::span<std::byte> bytes = bytesAt(address);
  if (address.space == Address::Space::Global) return stage_.memory.shadowOf(bytes);
  if (address.space == Address::Space::Local) {
    const std::span<std::byte> shadow = std::as_writable_bytes(worker_.checks().writtenLocalMemory());
    return shadow.empty() ? shadow : shadow.subspan(address.value, address.size);
  }
  for (size_t i = 0; i < variables_.size(); ++i) {
    const std::span variable(variables_[i], info_.variables[i % info_.variables.size()].type->size);
    if (shadows_[i] != nullptr && liesIn(bytes, variable)) {
      return {shadows_[i] + (bytes.data() - variables_[i]), bytes.size()};
    }
  }
  return {};
}

void Replay::markWritten(const Address& address, bool written) {
  const size_t first = indexOf(address);
  for (size_t i = 0; i < address.size; ++i) written_[first + i] = written;
}

Edit::Time Replay::editTime() const {
  return {event_.when.group, event_.item, items_[event_.item].events, event_.kind};
}

bool Replay::wasJustEdited(const Address& address) const {
  return std::ranges::any_of(
      stage_.edits, [&](const Edit& edit) { return edit.address.overlaps(address) && edit.time == editTime(); });
}

void Replay::apply(const Edit& edit) {
  const std::span<std::byte> target = bytesAt(edit.address);
  const std::span<std::byte> record = checksRecordOf(edit.address);
  if (edit.address.space == Address::Space::Global) {
    stage_.saveIfGlobal(target, log_);
    if (!record.empty()) log_.save(record);
  } else {
    markWritten(edit.address, true);
  }
  std::ranges::copy(edit.bytes, target.begin());
  std::ranges::fill(record, std::byte{runtime::WrittenBytes::kWritten});
}

}  // namespace clscope::debugger
