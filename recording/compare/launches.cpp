#include "recording/compare/launches.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/build_words.h"

namespace clscope::recording {
namespace {

using Stage = LaunchDifference::Stage;

std::string sizesText(const std::vector<uint64_t>& sizes, const char* ifNone) {
  return std::ranges::all_of(sizes, std::logical_not()) ? ifNone : fmt::to_string(fmt::join(sizes, "x"));
}

std::string describe(const Memory& memory) {
  if (const std::optional<Image>& image = memory.image) {
    return fmt::format("an image of {} pixels (type {:#x}, channels {:#x} of {:#x}, {} bytes)",
                       fmt::join(image->region, "x"), image->type, image->channelOrder, image->channelType,
                       memory.size);
  }
  return fmt::format("{} of {} bytes", memory.kind == MemoryKind::Svm ? "an SVM block" : "a buffer", memory.size);
}

/// All but its contents. Two launches whose arguments read the same here have memory that can be compared.
std::string describe(const Launch& launch, size_t index) {
  const Argument& argument = launch.arguments[index];
  switch (argument.kind) {
    case ArgumentKind::Value: return fmt::format("a value of {} bytes", argument.bytes.size());
    case ArgumentKind::Null: return "null";
    case ArgumentKind::Local: return "local memory";
    case ArgumentKind::Unknown: return "not recorded";
    case ArgumentKind::Sampler:
      return fmt::format("a sampler (normalized {}, addressing {:#x}, filter {:#x})", argument.sampler->normalized,
                         argument.sampler->addressing, argument.sampler->filter);
    case ArgumentKind::Memory: break;
  }
  const size_t alias = *argumentFor(launch, argument.memory);
  const std::string start = argument.offset == 0 ? "" : fmt::format("{} bytes into ", argument.offset);
  return start +
         (alias != index ? "the memory of " + argumentName(launch, alias) : describe(launch.memory[argument.memory]));
}

bool haveSameShape(const Argument& one, const Argument& other) {
  return one.kind == other.kind && one.bytes.size() == other.bytes.size() && one.memory == other.memory &&
         one.offset == other.offset && one.sampler == other.sampler;
}

bool haveSameSource(const Unit& one, const Unit& other) {
  const auto haveSameTexts = [](const std::vector<File>& first, const std::vector<File>& second) {
    return std::ranges::equal(first, second, {}, &File::text, &File::text);
  };
  return one.source == other.source && haveSameTexts(one.includes, other.includes) &&
         haveSameTexts(one.headers, other.headers);
}

/// Without the folders of includes, which differ from machine to machine.
std::string optionsOf(const Program& program) {
  std::string all;
  for (const Unit& unit : program.units) all += unit.options + ' ';
  std::vector<std::string> words;
  bool isFolder = false;
  for (const std::string& word : splitBuildOptions(all + program.options)) {
    if (!std::exchange(isFolder, word == "-I") && !word.starts_with("-I")) words.push_back(word);
  }
  return fmt::format("'{}'", fmt::join(words, " "));
}

}  // namespace

std::optional<LaunchDifference> LaunchComparer::compare(const Launch& one, const Launch& other) {
  LaunchDifference before{Stage::Before, compareShapes(one, other)};
  if (!before.differences.empty()) return before;
  compareValues(one, other, before);
  compareMemory(one, other, before);

  // Programs fit their sizes to the device, so between two devices those count only if the results differ too.
  std::vector<Difference> sizes = compareSizes(one, other);
  if (!before.differences.empty() || (!sizes.empty() && one.device->name == other.device->name)) {
    std::ranges::move(sizes, std::back_inserter(before.differences));
    return before;
  }

  LaunchDifference after{Stage::After, {}};
  if (one.succeeded() && other.succeeded()) {
    compareMemory(one, other, after);
  } else {
    after.differences = compareOutcomes(one.result, other.result, terms_);
  }
  if (after.differences.empty()) return std::nullopt;
  std::ranges::move(sizes, std::back_inserter(after.differences));
  comparePrograms(*one.program, *other.program, after);
  return after;
}

void LaunchComparer::comparePrograms(const Program& one, const Program& other, LaunchDifference& found) const {
  if (!std::ranges::equal(one.units, other.units, haveSameSource)) {
    found.differences.push_back({"the programs' sources differ"});
  }
  if (optionsOf(one) == optionsOf(other)) return;
  found.differences.push_back({fmt::format("it was built with {} in {} and {} in {}", optionsOf(one), terms_.first,
                                           optionsOf(other), terms_.second)});
}

std::vector<Difference> LaunchComparer::compareShapes(const Launch& one, const Launch& other) const {
  if (one.kernel != other.kernel) {
    return {{terms_.contrast("the kernel", '\'' + one.kernel + '\'', '\'' + other.kernel + '\'')}};
  }
  const auto counts = [&](const char* subject, size_t first, size_t second) {
    return std::vector<Difference>{{terms_.contrast(subject, std::to_string(first), std::to_string(second))}};
  };
  if (one.arguments.size() != other.arguments.size()) {
    return counts("the number of arguments", one.arguments.size(), other.arguments.size());
  }
  for (size_t index = 0; index < one.arguments.size(); ++index) {
    if (haveSameShape(one.arguments[index], other.arguments[index])) continue;
    return {{terms_.contrast(argumentName(one, index), describe(one, index), describe(other, index))}};
  }
  if (one.memory.size() != other.memory.size()) {
    return counts("the number of memory objects in reach", one.memory.size(), other.memory.size());
  }
  for (size_t index = 0; index < one.memory.size(); ++index) {
    if (one.memory[index].hasShapeOf(other.memory[index])) continue;
    return {{terms_.contrast(memoryName(one, index), describe(one.memory[index]), describe(other.memory[index]))}};
  }
  return {};
}

std::vector<Difference> LaunchComparer::compareSizes(const Launch& one, const Launch& other) const {
  std::vector<Difference> differences;
  const auto add = [&](std::string_view subject, const auto& first, const auto& second, const char* ifNone) {
    if (first == second || sizesText(first, ifNone) == sizesText(second, ifNone)) return;
    differences.push_back({terms_.contrast(subject, sizesText(first, ifNone), sizesText(second, ifNone))});
  };
  add("the global size", one.global, other.global, "0");
  add("the local size", one.local, other.local, "left to the driver");
  add("the global offset", one.offset, other.offset, "0");
  for (size_t index = 0; index < one.arguments.size(); ++index) {
    const auto [first, second] = std::pair(one.arguments[index].size, other.arguments[index].size);
    if (first != second) add("the size of " + argumentName(one, index), std::vector{first}, std::vector{second}, "0");
  }
  return differences;
}

void LaunchComparer::compareValues(const Launch& one, const Launch& other, LaunchDifference& found) {
  for (size_t index = 0; index < one.arguments.size(); ++index) {
    const Argument& first = one.arguments[index];
    const Argument& second = other.arguments[index];
    if (first.bytes == second.bytes && first.pointers == second.pointers) continue;
    const auto difference = compareElements({subjects_.ofArgument(one, index)}, {first.bytes, first.pointers},
                                            {second.bytes, second.pointers}, terms_);
    if (difference) found.differences.push_back(*difference);
  }
}

void LaunchComparer::compareMemory(const Launch& one, const Launch& other, LaunchDifference& found) {
  for (size_t index = 0; index < one.memory.size(); ++index) {
    std::optional<Difference> difference = compareContents(one, other, index, found.stage);
    // What write-only memory held is no input, and is often a host array that was never filled.
    const bool isWriteOnly = one.memory[index].access == Access::WriteOnly;
    if (difference && found.stage == Stage::Before && isWriteOnly && one.succeeded() && other.succeeded()) {
      difference = compareWhatRemains(one, other, index);
    }
    if (!difference) continue;
    found.differences.push_back(std::move(*difference));
    found.isOfHashes = hasOnlyHashes();
  }
}

/// Compares the bytes that neither launch changed. Hashes tell only whether anything differs afterwards.
std::optional<Difference> LaunchComparer::compareWhatRemains(const Launch& one, const Launch& other, size_t memory) {
  if (hasOnlyHashes() || one.result->after[memory] == other.result->after[memory]) {
    return compareContents(one, other, memory, Stage::After);
  }
  const PortableBytes first = first_.load(one, memory, one.memory[memory].before);
  PortableBytes second = second_.load(other, memory, other.memory[memory].before);
  const std::string firstAfter = first_.load(one, memory, one.result->after[memory]).bytes;
  const std::string secondAfter = second_.load(other, memory, other.result->after[memory]).bytes;
  for (size_t at = 0; at < first.bytes.size(); ++at) {
    if (first.bytes[at] != firstAfter[at] || second.bytes[at] != secondAfter[at]) second.bytes[at] = first.bytes[at];
  }
  return compareElements(subjects_.ofMemory(one, memory), first, second, terms_);
}

std::optional<Difference> LaunchComparer::compareContents(const Launch& one, const Launch& other, size_t memory,
                                                          Stage stage) {
  const auto snapshotOf = [&](const Launch& launch) -> const Snapshot& {
    return stage == Stage::Before ? launch.memory[memory].before : launch.result->after[memory];
  };
  if (snapshotOf(one) == snapshotOf(other)) return std::nullopt;
  if (hasOnlyHashes()) return Difference{fmt::format("{} differs, by its hash", memoryName(one, memory))};
  return compareElements(subjects_.ofMemory(one, memory), first_.load(one, memory, snapshotOf(one)),
                         second_.load(other, memory, snapshotOf(other)), terms_);
}

}  // namespace clscope::recording
