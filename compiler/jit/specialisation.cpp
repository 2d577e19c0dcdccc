#include "compiler/jit/specialisation.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace clscope::compiler {

Specialiser::Specialiser(const KernelLayout& layout) : layout_(layout) {
  current_.launchBlock.resize(layout.launchBytes);
  current_.known.resize(layout.launchBytes);
  for (const KernelLayout::Field& field : layout.launchFields) {
    if (field.specialise != Specialise::Never) std::fill_n(&current_.known[field.offset], field.size, 0xff);
  }
}

const Specialisation& Specialiser::observe(const abi::LaunchHeader& launchBlock, bool distinctMemory) {
  const auto* block = reinterpret_cast<const uint8_t*>(&launchBlock);
  if (std::exchange(hasObserved_, true)) forgetChangedFields(block);
  std::transform(current_.known.begin(), current_.known.end(), block, current_.launchBlock.begin(), std::bit_and<>());

  current_.smallIds = true;
  for (size_t d = 0; d < 3; ++d) {
    current_.uniformGroups[d] = launchBlock.globalSize[d] == launchBlock.groupCount[d] * launchBlock.localSize[d];
    current_.smallIds &=
        std::max(launchBlock.globalOffset[d], launchBlock.globalSize[d]) < Specialisation::kSmallId / 2;
  }
  current_.distinctMemory = distinctMemory;
  return current_;
}

void Specialiser::forgetChangedFields(const uint8_t* block) {
  constexpr unsigned kMaxRecompilations = 3;
  bool changed = false;
  for (const KernelLayout::Field& field : layout_.launchFields) {
    if (field.specialise != Specialise::WhenSteady || current_.known[field.offset] == 0) continue;
    if (std::memcmp(&current_.launchBlock[field.offset], block + field.offset, field.size) == 0) continue;
    forget(field);
    changed = true;
  }
  if (!changed || !std::exchange(compiledSinceChange_, false) || ++recompilations_ < kMaxRecompilations) return;
  for (const KernelLayout::Field& field : layout_.launchFields) {
    if (field.specialise == Specialise::WhenSteady) forget(field);
  }
}

void Specialiser::forget(const KernelLayout::Field& field) {
  std::fill_n(&current_.known[field.offset], field.size, 0);
}

}  // namespace clscope::compiler
