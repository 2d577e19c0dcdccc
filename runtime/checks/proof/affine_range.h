#pragma once

#include <optional>

#include "compiler/instrument/access_pattern.h"
#include "runtime/nd_range.h"

namespace clscope::runtime {

/// Work-groups of one size, with ids from `first` on in each dimension.
struct GroupBox {
  Size3 first;
  Size3 count;
};

/// The three dimensions of the groups, then the iterations of a loop that are taken together.
inline constexpr unsigned kIterationAxis = 3;
inline constexpr unsigned kAxisCount = 4;
using Steps = std::array<int64_t, kAxisCount>;

/// What is known of a signed integer in one work-item of every group of a box. In the box's first group it lies from
/// `low` to `high`, and each step along an axis adds `step`. Truth is 1.
struct AffineRange {
  int64_t low = 0;
  int64_t high = 0;
  Steps step{};

  static AffineRange of(int64_t value) { return {value, value}; }
  static AffineRange any(unsigned bits);
  /// The value that has these low bits.
  static AffineRange wrap(uint64_t value, unsigned bits);

  bool isExact() const { return low == high; }
  int64_t stepBits() const { return step[0] | step[1] | step[2] | step[kIterationAxis]; }
  bool isSameInAllGroups() const { return stepBits() == 0; }
  bool isConstant() const { return isExact() && isSameInAllGroups(); }
  bool operator==(const AffineRange&) const = default;
};

/// Where to cut a box in two: the second part starts `position` groups into it.
struct BoxCut {
  unsigned dimension;
  uint64_t position;
};

/// Computes with affine ranges over one box. Where a smaller box would give a more exact result, it suggests a cut.
class AffineArithmetic {
 public:
  explicit AffineArithmetic(const GroupBox& box) : count_{box.count[0], box.count[1], box.count[2], 1} {}

  AffineRange apply(const compiler::AccessPattern::Step& step, const AffineRange& a, const AffineRange& b,
                    const AffineRange& c);
  AffineRange join(const AffineRange& a, const AffineRange& b) const;
  /// A value that is `now` in the first iteration, and goes on changing as it did from `before`.
  AffineRange extrapolate(const AffineRange& before, const AffineRange& now, unsigned bits);
  /// The range over all groups of the box.
  AffineRange hull(const AffineRange& value) const;
  /// The same, when that loses something that matters.
  AffineRange blur(const AffineRange& value);

  const std::optional<BoxCut>& suggestedCut() const { return cut_; }

  void setIterations(uint64_t count) { count_[kIterationAxis] = exactIterations_ = count; }
  uint64_t iterations() const { return count_[kIterationAxis]; }
  /// Fewer than iterations() if that would have given a more exact result.
  uint64_t exactIterations() const { return exactIterations_; }

 private:
  using Op = compiler::AccessPattern::Op;
  using Wide = __int128;

  /// An affine range that may not fit any type.
  struct Sum {
    Wide low;
    Wide high;
    std::array<Wide, kAxisCount> step{};
  };

  static Sum combine(const AffineRange& a, Wide aFactor, const AffineRange& b = {}, Wide bFactor = 0);
  Sum hull(const Sum& value) const;
  AffineRange fit(const Sum& value, unsigned bits);
  void cutWhereSignChanges(const Sum& value);

  std::optional<bool> isNegative(const Sum& value);
  std::optional<bool> isLess(const AffineRange& a, const AffineRange& b, bool isSigned);
  AffineRange compare(Op op, const AffineRange& a, const AffineRange& b);
  AffineRange extreme(Op op, const AffineRange& a, const AffineRange& b);
  AffineRange multiply(const AffineRange& a, const AffineRange& b, unsigned bits);
  Sum asUnsigned(const AffineRange& value, unsigned bits);
  Sum floorQuotient(const Sum& value, Wide divisor);
  Sum floorRemainder(const Sum& value, Wide divisor);
  AffineRange divide(Op op, const AffineRange& a, const AffineRange& b, unsigned bits);
  AffineRange bitwise(Op op, const AffineRange& a, const AffineRange& b, unsigned bits);
  std::optional<AffineRange> bitwiseExact(Op op, const AffineRange& value, int64_t mask, unsigned bits);

  std::array<uint64_t, kAxisCount> count_;
  uint64_t exactIterations_ = 1;
  std::optional<BoxCut> cut_;
};

}  // namespace clscope::runtime
