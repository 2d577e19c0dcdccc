#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "compiler/kernel_layout.h"

namespace clscope::compiler {

/// What compiled code takes for granted about its launches.
struct Specialisation {
  /// A launch block that is zero wherever `known` is. `known` is 0xff for each constant byte.
  std::vector<uint8_t> launchBlock;
  std::vector<uint8_t> known;
  /// Whether every group has the enqueued size in this dimension.
  std::array<bool, 3> uniformGroups{};
  /// No global id reaches kSmallId, so an `int` holds each, and neighbours' ids do not wrap.
  bool smallIds = false;
  /// No two buffer or image arguments share a byte.
  bool distinctMemory = false;

  static constexpr uint64_t kSmallId = uint64_t{1} << 30;

  const abi::LaunchHeader& header() const { return *reinterpret_cast<const abi::LaunchHeader*>(launchBlock.data()); }
  bool operator==(const Specialisation&) const = default;
};

/// Watches one kernel's launches, to learn which fields keep their value.
class Specialiser {
 public:
  explicit Specialiser(const KernelLayout& layout);

  /// The result is valid until the next call.
  const Specialisation& observe(const abi::LaunchHeader& launchBlock, bool distinctMemory);

  /// Tells that code was compiled, after which every field that changes costs another compilation.
  void noteCompilation() { compiledSinceChange_ = true; }

 private:
  void forgetChangedFields(const uint8_t* block);
  void forget(const KernelLayout::Field& field);

  const KernelLayout& layout_;
  Specialisation current_;
  bool hasObserved_ = false;
  bool compiledSinceChange_ = false;
  unsigned recompilations_ = 0;
};

}  // namespace clscope::compiler
