#include <algorithm>
#include <stdexcept>
#include <utility>

#include "compiler/sub_group_turns.h"
#include "interpreter/bytecode.h"
#include "interpreter/interpreter.h"

namespace clscope::interpreter {

using BarrierKind = compiler::BarrierSite::Kind;

struct GroupRunner::Item {
  const Instruction* barrier = nullptr;  ///< The instruction at which it last stopped; null at the start and the end.
  Word meeting = 0;                      ///< What the barrier call returns.
  std::array<uint32_t, 3> localId{};
  uint32_t stop = abi::kReturned;
  BarrierKind kind = BarrierKind::WorkGroup;
  bool ready = true;

  bool waitsAt(BarrierKind wanted) const { return barrier != nullptr && kind == wanted; }
};

std::span<const std::span<std::byte>> constantsOf(const Code& code) { return code.globalVariables; }

GroupRunner::GroupRunner(std::shared_ptr<const Code> code, size_t maxItems)
    : code_(std::move(code)),
      registers_(code_->initialRegisters),
      saved_(code_->maxLiveRegisters * maxItems),
      items_(maxItems) {
  const size_t itemsAlive = code_->barrierCalls.empty() ? 1 : maxItems;
  const size_t bytes = code_->sharedPrivateBytes + (code_->itemPrivateBytes * itemsAlive);
  if (bytes > size_t{1} << 31) throw std::length_error("a work-group needs over 2 GiB of private memory");
  size_t space = bytes + code_->privateAlignment;
  privateStorage_ = std::make_unique_for_overwrite<std::byte[]>(space);
  void* start = privateStorage_.get();
  privateMemory_ = {static_cast<std::byte*>(std::align(code_->privateAlignment, bytes, start, space)), bytes};
  registers_[kSharedPrivate] = wordOf(privateMemory_.data());
  registers_[kItemPrivate] = registers_[kSharedPrivate] + code_->sharedPrivateBytes;
}

GroupRunner::~GroupRunner() = default;

abi::GroupEnd GroupRunner::run(const abi::GroupFrame& frame) {
  if (auto* trial = addressIn<Trial>(registers_[kTrial]); trial != nullptr && trial->checkExpiry()) {
    return abi::GroupEnd::Abandoned;
  }
  begin(frame);
  for (;;) {
    if (const std::optional<abi::GroupEnd> end = resume()) return *end;
  }
}

void GroupRunner::begin(const abi::GroupFrame& frame) {
  itemCount_ = 0;
  for (uint32_t z = 0; z < frame.group->size[2]; ++z) {
    for (uint32_t y = 0; y < frame.group->size[1]; ++y) {
      for (uint32_t x = 0; x < frame.group->size[0]; ++x) items_[itemCount_++] = {.localId = {x, y, z}};
    }
  }
  start(frame);
}

std::optional<abi::GroupEnd> GroupRunner::runAlone(const abi::GroupFrame& frame,
                                                   const std::array<uint32_t, 3>& localId) {
  items_[0] = {.localId = localId};
  itemCount_ = 1;
  start(frame);
  return resume();
}

void GroupRunner::start(const abi::GroupFrame& frame) {
  frame_ = frame;
  pausedAt_ = nullptr;
  phase_ = 0;
  selectTeam(0);

  registers_[kLaunchBlock] = wordOf(frame.launch);
  registers_[kGroupBlock] = wordOf(frame.group);
  registers_[kLocalMemory] = wordOf(frame.localMemory);
  registers_[kPauseRequested] = 0;
  const Instruction* prologue = code_->groupPrologue.data();
  prologue->run(prologue, registers_.data());
}

std::optional<abi::GroupEnd> GroupRunner::resume() {
  for (;;) {
    for (; current_ < teamEnd_; ++current_) {
      const Item& item = items_[current_];
      if (!item.ready) continue;
      const Instruction* previous = std::exchange(pausedAt_, nullptr);
      if (previous == nullptr) {
        enterItem();
        previous = item.barrier;
      }
      const Instruction* next = previous != nullptr ? previous + 1 : code_->instructions.data();
      const Instruction* stoppedAt = next->run(next, registers_.data());
      switch (static_cast<StopReason>(registers_[kStopReason])) {
        case StopReason::Returned: items_[current_] = {.ready = false}; break;
        case StopReason::Barrier: leaveItem(stoppedAt); break;
        case StopReason::Paused: pausedAt_ = stoppedAt; return std::nullopt;
        case StopReason::Abandoned: return abi::GroupEnd::Abandoned;
      }
    }
    if (code_->usesSubGroups && releaseInSubGroup()) {
      selectTeam(teamBegin_);
    } else if (teamEnd_ < itemCount_) {
      selectTeam(teamEnd_);
    } else if (code_->usesSubGroups && releaseYielding()) {
      selectTeam(0);
    } else if (const std::optional<abi::GroupEnd> end = releaseGroup()) {
      return end;
    }
  }
}

void GroupRunner::setTrial(Trial* trial) { registers_[kTrial] = wordOf(trial); }

void GroupRunner::skipItems(uint32_t count) { std::fill_n(items_.begin(), count, Item{.ready = false}); }

void GroupRunner::pause() { registers_[kPauseRequested] = 1; }

std::optional<uint32_t> GroupRunner::stopOf(uint32_t item) const {
  return items_[item].ready ? std::nullopt : std::optional(items_[item].stop);
}

void GroupRunner::enterItem() {
  const Item& item = items_[current_];
  std::ranges::copy(item.localId, &registers_[kLocalIdX]);
  if (code_->barrierCalls.empty()) return;
  registers_[kItemPrivate] =
      registers_[kSharedPrivate] + code_->sharedPrivateBytes + (code_->itemPrivateBytes * current_);
  if (item.barrier == nullptr) return;
  const Word* saved = saved_.data() + (code_->maxLiveRegisters * current_);
  for (const Register live : code_->barrierCalls[item.barrier->immediate].live) registers_[live] = *saved++;
  registers_[item.barrier->result] = item.meeting;
}

void GroupRunner::leaveItem(const Instruction* stoppedAt) {
  const BarrierCall& call = code_->barrierCalls[stoppedAt->immediate];
  Word* saved = saved_.data() + (code_->maxLiveRegisters * current_);
  for (const Register live : call.live) *saved++ = registers_[live];
  Item& item = items_[current_];
  item.barrier = stoppedAt;
  item.stop = call.id;
  item.kind = call.kind;
  item.ready = false;
}

void GroupRunner::selectTeam(uint32_t first) {
  current_ = first;
  teamBegin_ = first;
  teamEnd_ = code_->usesSubGroups ? std::min(itemCount_, first + frame_.launch->subGroupSize) : itemCount_;
}

bool GroupRunner::releaseInSubGroup() {
  const std::span team(&items_[teamBegin_], teamEnd_ - teamBegin_);
  const Word lanes = compiler::lanesToRelease(team.size(), [&](uint32_t lane) {
    const Item& item = team[lane];
    return compiler::Waiting{item.stop, item.stop, item.barrier != nullptr ? std::optional(item.kind) : std::nullopt};
  });
  for (size_t lane = 0; lane < team.size(); ++lane) {
    team[lane].ready = (lanes >> lane & 1) != 0;
    team[lane].meeting = lanes;
  }
  return lanes != 0;
}

bool GroupRunner::releaseYielding() {
  bool any = false;
  for (Item& item : std::span(items_).first(itemCount_)) {
    item.ready = item.waitsAt(BarrierKind::Yield);
    any |= item.ready;
  }
  return any;
}

std::optional<abi::GroupEnd> GroupRunner::releaseGroup() {
  // A sub-group that split at one of its own barriers shows up here too: its work-items still differ.
  if (!allAtOneStop()) {
    for (uint32_t item = 0; item < itemCount_; ++item) frame_.stops[item] = items_[item].stop;
    return abi::GroupEnd::Diverged;
  }
  if (items_[0].stop == abi::kReturned) return abi::GroupEnd::Finished;
  for (uint32_t item = 0; item < itemCount_; ++item) items_[item].ready = true;
  ++phase_;
  selectTeam(0);
  return std::nullopt;
}

bool GroupRunner::allAtOneStop() const {
  return std::all_of(items_.begin(), items_.begin() + itemCount_,
                     [&](const Item& item) { return item.stop == items_[0].stop; });
}

}  // namespace clscope::interpreter
