#include "recording/compare/pairing.h"

#include <algorithm>
#include <map>

namespace clscope::recording {
namespace {

/// Each try loads the launch's memory.
constexpr size_t kMaxPartnersTried = 256;

using Stream = std::pair<uint64_t, uint64_t>;
using Key = std::string (*)(const Launch& launch, uint64_t placeInStream);

Stream streamOf(const Launch& launch) { return {launch.process, launch.thread}; }

std::string callKey(const Launch& launch) {
  std::string key = launch.kernel;
  for (const Argument& argument : launch.arguments) key.append(1, '\0').append(argument.bytes);
  return key;
}

std::string inputKey(const Launch& launch) {
  std::string key = callKey(launch);
  for (const Memory& memory : launch.memory) key += memory.before.hash;
  return key;
}

std::string wholeKey(const Launch& launch) {
  std::string key = inputKey(launch);
  if (!launch.result) return key;
  for (const Snapshot& snapshot : launch.result->after) key += snapshot.hash;
  return key;
}

/// From the best evidence that two launches are one to the weakest.
constexpr std::array<Key, 5> kLikenesses{
    [](const Launch& launch, uint64_t) { return wholeKey(launch); },
    [](const Launch& launch, uint64_t) { return inputKey(launch); },
    [](const Launch& launch, uint64_t place) { return std::to_string(place) + ' ' + callKey(launch); },
    [](const Launch& launch, uint64_t) { return callKey(launch); },
    [](const Launch& launch, uint64_t) { return launch.kernel; },
};

struct Candidate {
  const Launch* launch;
  uint64_t placeInStream;
  const Launch* partner = nullptr;
};

std::vector<Candidate> candidatesOf(const Recording& own, const Recording& other) {
  std::vector<Candidate> candidates;
  std::map<Stream, uint64_t> counts;
  for (const Launch& launch : own.launches()) {
    if (other.manifest().selection.chooses(launch.number, launch.kernel)) {
      candidates.push_back({&launch, counts[streamOf(launch)]++});
    }
  }
  return candidates;
}

void pairBy(Key key, std::vector<Candidate>& first, std::vector<Candidate>& second) {
  std::multimap<std::string, Candidate*> waiting;
  for (Candidate& candidate : second) {
    if (candidate.partner == nullptr) waiting.emplace(key(*candidate.launch, candidate.placeInStream), &candidate);
  }
  for (Candidate& candidate : first) {
    if (candidate.partner != nullptr) continue;
    const std::string wanted = key(*candidate.launch, candidate.placeInStream);
    const auto earliest = waiting.lower_bound(wanted);
    if (earliest == waiting.end() || earliest->first != wanted) continue;
    candidate.partner = earliest->second->launch;
    earliest->second->partner = candidate.launch;
    waiting.erase(earliest);
  }
}

/// Libraries launch more kernels of their own on one device than on another, which shifts the numbers of the rest.
bool areChosenByKernel(const Selection& one, const Selection& other, const Selection& chosen) {
  return one.last == 0 && other.last == 0 && !(one.kernel.empty() && other.kernel.empty() && chosen.kernel.empty());
}

}  // namespace

bool isConcurrent(const Recording& recording) {
  const std::vector<Launch>& launches = recording.launches();
  return std::ranges::adjacent_find(launches, std::ranges::not_equal_to(), streamOf) != launches.end();
}

std::vector<LaunchPair> pairLaunches(const Recording& first, const Recording& second, const Selection& chosen) {
  std::vector<Candidate> ones = candidatesOf(first, second);
  std::vector<Candidate> others = candidatesOf(second, first);
  const bool isByContents = isConcurrent(first) || isConcurrent(second);
  if (isByContents) {
    for (const Key likeness : kLikenesses) pairBy(likeness, ones, others);
  } else if (areChosenByKernel(first.manifest().selection, second.manifest().selection, chosen)) {
    pairBy(kLikenesses.back(), ones, others);
  } else {
    for (Candidate& one : ones) one.partner = second.find(one.launch->number);
    for (Candidate& other : others) other.partner = first.find(other.launch->number);
  }

  std::vector<LaunchPair> pairs;
  pairs.reserve(ones.size());
  for (const Candidate& one : ones) {
    const bool isGuess = isByContents && (one.partner == nullptr || inputKey(*one.launch) != inputKey(*one.partner));
    pairs.push_back({one.launch, one.partner, isGuess});
  }
  for (const Candidate& other : others) {
    if (other.partner == nullptr) pairs.push_back({nullptr, other.launch, isByContents});
  }
  std::erase_if(pairs,
                [&](const LaunchPair& pair) { return !chosen.chooses(pair.either().number, pair.either().kernel); });
  std::ranges::stable_sort(pairs, {}, [](const LaunchPair& pair) { return pair.either().number; });
  return pairs;
}

bool tradePartner(std::span<LaunchPair> pairs, const std::function<bool(const Launch& partner)>& fits) {
  LaunchPair& own = pairs.front();
  std::vector<std::pair<uint64_t, LaunchPair*>> offers;
  for (LaunchPair& pair : pairs.subspan(1)) {
    const bool isOffer = pair.isGuess && pair.second != nullptr && pair.second->kernel == own.first->kernel;
    if (isOffer) offers.emplace_back(pair.second->number, &pair);
  }
  // The earliest of each thread is the likeliest.
  std::ranges::sort(offers);
  std::map<Stream, uint64_t> counts;
  for (auto& [rank, pair] : offers) rank = counts[streamOf(*pair->second)]++;
  std::ranges::sort(offers);
  offers.resize(std::min(offers.size(), kMaxPartnersTried));

  const auto found = std::ranges::find_if(offers, [&](const auto& offer) { return fits(*offer.second->second); });
  if (found != offers.end()) std::swap(own.second, found->second->second);
  return found != offers.end();
}

}  // namespace clscope::recording
