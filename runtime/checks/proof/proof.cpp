// Which launches get a proof of their own, and which share one.
#include "runtime/checks/proof/proof.h"

#include <cstring>
#include <map>

#include "runtime/checks/proof/prover.h"
#include "runtime/launch/stopwatch.h"
#include "support/fork_safe_mutex.h"

namespace clscope::runtime {
namespace {

/// A launch that recurs this often with its races unproved pays for a thorough proof.
constexpr unsigned kLaunchesBeforeThorough = 32;
constexpr size_t kMaxRemembered = 1024;

using Key = std::vector<uint64_t>;

LaunchFields fieldsOf(const compiler::AccessPattern& pattern, const abi::LaunchHeader& launchBlock) {
  LaunchFields fields;
  for (const compiler::AccessPattern::Step& input : pattern.inputs) {
    if (input.op != compiler::AccessPattern::Op::LaunchField) continue;
    uint64_t value = 0;
    std::memcpy(&value, reinterpret_cast<const std::byte*>(&launchBlock) + input.immediate, (input.bits + 7) / 8);
    fields.emplace_back(value);
  }
  return fields;
}

/// Everything that a proof depends on.
Key keyOf(const ProofSubject& subject) {
  Key key;
  key.reserve(7 + 2 * subject.fields.size() + 5 * subject.plan.objects.size());
  key.push_back(subject.plan.serial);
  key.insert(key.end(), subject.range.global.begin(), subject.range.global.end());
  key.insert(key.end(), subject.range.local.begin(), subject.range.local.end());
  for (const std::optional<uint64_t>& field : subject.fields)
    key.insert(key.end(), {field ? 1U : 0U, field.value_or(0)});
  for (const LaunchObject& object : subject.objects.planned()) {
    const Storage* storage = object.storage;
    if (storage == nullptr) {
      key.push_back(UINT64_MAX);
    } else {
      key.insert(key.end(), {2 * storage->index + (subject.wantsFootprint[storage->index] ? 1U : 0U), object.size,
                             object.start, object.storageOffset, storage->cellShift});
    }
  }
  return key;
}

class Memory {
 public:
  /// Null if it is skipped. Sets `seconds` if it had to be made.
  std::shared_ptr<const Proof> proofFor(const ProofSubject& subject, ProofOrder order, double& seconds) {
    Key key = keyOf(subject);
    std::unique_lock lock(mutex_);
    if (proofs_.size() >= kMaxRemembered && !proofs_.contains(key)) {
      proofs_.clear();
      steadyFields_.clear();
    }
    Remembered& known = proofs_[key];
    ++known.launches;
    if (known.proof ? known.launches != known.thoroughAt : known.launches <= order.skips) return known.proof;
    const bool isThorough = known.proof != nullptr;
    lock.unlock();

    const Stopwatch stopwatch;
    ProofAttempt attempt = attemptProof(subject, isThorough, order.givesFootprints);
    auto proof = std::make_shared<const Proof>(std::move(attempt.proof));
    seconds = stopwatch.seconds();
    lock.lock();
    proofs_[std::move(key)] = {proof, 0, !isThorough && attempt.mayImprove ? kLaunchesBeforeThorough : 0};
    return proof;
  }

  /// Makes those unknown that have differed between the kernel's calls of this. Gives whether one newly does.
  bool forgetChangingFields(ProofSubject& subject) {
    const std::scoped_lock lock(mutex_);
    LaunchFields& steady = steadyFields_.try_emplace(subject.plan.serial, subject.fields).first->second;
    const LaunchFields before = steady;
    for (size_t i = 0; i < steady.size(); ++i) {
      if (steady[i] != subject.fields[i]) steady[i] = subject.fields[i] = std::nullopt;
    }
    return steady != before;
  }

 private:
  struct Remembered {
    std::shared_ptr<const Proof> proof;
    uint64_t launches = 0;    ///< Since the proof was made, or without one.
    uint64_t thoroughAt = 0;  ///< 0 for never.
  };

  ForkSafeMutex mutex_;
  std::map<Key, Remembered> proofs_;
  std::map<uint64_t, LaunchFields> steadyFields_;  ///< By the plan's serial.
};

}  // namespace

std::pair<std::shared_ptr<const Proof>, ProofOutcome> prove(const compiler::CheckPlan& plan,
                                                            const LaunchObjects& objects, const NDRange& range,
                                                            const abi::LaunchHeader& launchBlock,
                                                            const std::vector<bool>& wantsFootprint, ProofOrder order) {
  static Memory& memory = *new Memory;
  const ProofSubject subject{plan, objects, range, fieldsOf(plan.pattern, launchBlock), wantsFootprint};
  double seconds = 0;
  if (auto own = memory.proofFor(subject, order, seconds)) return {std::move(own), ProofOutcome{seconds}};
  ProofSubject general = subject;
  if (memory.forgetChangingFields(general)) {
    // Earlier launches say little of what this one will cost.
    auto own = memory.proofFor(subject, {.givesFootprints = order.givesFootprints}, seconds);
    return {std::move(own), ProofOutcome{seconds}};
  }
  // What holds whatever the changing arguments are, such as the use of local memory, is proved once.
  auto shared = memory.proofFor(general, order, seconds);
  return {shared ? std::move(shared) : std::make_shared<const Proof>(proofOfNothing(subject)),
          ProofOutcome{.isSkipped = true}};
}

}  // namespace clscope::runtime
