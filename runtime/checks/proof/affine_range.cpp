#include "runtime/checks/proof/affine_range.h"

#include <algorithm>
#include <bit>

namespace clscope::runtime {
namespace {

using Op = compiler::AccessPattern::Op;
using Wide = __int128;

AffineRange truth(std::optional<bool> value) { return value ? AffineRange::of(*value ? 1 : 0) : AffineRange::any(1); }

Wide floorDivide(Wide value, Wide divisor) { return value >= 0 ? value / divisor : -((divisor - 1 - value) / divisor); }

int64_t bitwiseConstants(Op op, int64_t a, int64_t b) {
  if (op == Op::And) return a & b;
  return op == Op::Or ? a | b : a ^ b;
}

/// The common operations on plain numbers, which need none of the machinery for ranges.
std::optional<uint64_t> foldConstants(const compiler::AccessPattern::Step& step, int64_t a, int64_t b) {
  const uint64_t mask = ~uint64_t{0} >> (64 - step.operandBits);
  const uint64_t left = a & mask;
  const uint64_t right = b & mask;
  switch (step.op) {
    case Op::Add: return left + right;
    case Op::Subtract: return left - right;
    case Op::Multiply: return left * right;
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwiseConstants(step.op, a, b);
    case Op::ShiftLeft: return right < step.bits ? std::optional(left << right) : std::nullopt;
    case Op::UnsignedShiftRight: return right < step.bits ? std::optional(left >> right) : std::nullopt;
    case Op::UnsignedDivide: return right != 0 ? std::optional(left / right) : std::nullopt;
    case Op::UnsignedRemainder: return right != 0 ? std::optional(left % right) : std::nullopt;
    case Op::SignedDivide: return b != 0 && b != -1 ? std::optional<uint64_t>(a / b) : std::nullopt;
    case Op::SignedRemainder: return b != 0 && b != -1 ? std::optional<uint64_t>(a % b) : std::nullopt;
    case Op::Equal: return a == b;
    case Op::SignedLess: return a < b;
    case Op::UnsignedLess: return left < right;
    case Op::ZeroExtend:
    case Op::Truncate: return left;
    case Op::CountTrailingZeros: return std::countr_zero(left | ~mask);
    case Op::SignExtend: return step.operandBits == 1 ? -a : a;
    default: return std::nullopt;
  }
}

}  // namespace

AffineRange AffineRange::any(unsigned bits) {
  if (bits == 1) return {0, 1};
  const int64_t greatest = INT64_MAX >> (64 - (bits == 0 ? 64 : bits));
  return {-greatest - 1, greatest};
}

AffineRange AffineRange::wrap(uint64_t value, unsigned bits) {
  return of(bits == 1 ? static_cast<int64_t>(value & 1) : static_cast<int64_t>(value << (64 - bits)) >> (64 - bits));
}

AffineRange AffineArithmetic::apply(const compiler::AccessPattern::Step& step, const AffineRange& a,
                                    const AffineRange& b, const AffineRange& c) {
  const unsigned bits = step.bits;
  if (a.isConstant() && b.isConstant()) {
    if (const std::optional<uint64_t> value = foldConstants(step, a.low, b.low)) return AffineRange::wrap(*value, bits);
  }
  const bool isShiftKnown = b.isConstant() && b.low >= 0 && b.low < bits;
  const Wide power = isShiftKnown ? Wide{1} << b.low : 0;
  switch (step.op) {
    case Op::Add: return fit(combine(a, 1, b, 1), bits);
    case Op::Subtract: return fit(combine(a, 1, b, -1), bits);
    case Op::Multiply: return multiply(a, b, bits);
    case Op::ShiftLeft: return isShiftKnown ? fit(combine(a, power), bits) : AffineRange::any(bits);
    case Op::SignedShiftRight:
      return isShiftKnown ? fit(floorQuotient(combine(a, 1), power), bits) : AffineRange::any(bits);
    case Op::UnsignedShiftRight:
      return isShiftKnown ? fit(floorQuotient(asUnsigned(a, bits), power), bits) : AffineRange::any(bits);
    case Op::SignedDivide:
    case Op::UnsignedDivide:
    case Op::SignedRemainder:
    case Op::UnsignedRemainder: return divide(step.op, a, b, bits);
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwise(step.op, a, b, bits);
    case Op::SignedMin:
    case Op::SignedMax:
    case Op::UnsignedMin:
    case Op::UnsignedMax: return extreme(step.op, a, b);
    case Op::Select:
      if (!a.isConstant()) return join(b, c);
      return a.low != 0 ? b : c;
    case Op::ZeroExtend: return fit(asUnsigned(a, step.operandBits), bits);
    case Op::SignExtend: return fit(combine(a, step.operandBits == 1 ? -1 : 1), bits);
    case Op::Truncate: return fit(combine(a, 1), bits);
    case Op::CountTrailingZeros: return {0, bits};
    default: return compare(step.op, a, b);
  }
}

AffineRange AffineArithmetic::join(const AffineRange& a, const AffineRange& b) const {
  if (a.step != b.step) return join(hull(a), hull(b));
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.step};
}

AffineRange AffineArithmetic::extrapolate(const AffineRange& before, const AffineRange& now, unsigned bits) {
  const Wide step = Wide{now.low} - before.low;
  if (!now.isExact() || !before.isExact() || bits == 1 || step < INT32_MIN || step > INT32_MAX) return now;
  Sum sum = combine(now, 1);
  sum.step[kIterationAxis] = step;
  // This limits the iterations to those in which the value fits.
  fit(sum, bits);
  AffineRange result = now;
  result.step[kIterationAxis] = static_cast<int64_t>(step);
  return result;
}

AffineRange AffineArithmetic::hull(const AffineRange& value) const {
  if (value.isSameInAllGroups()) return value;
  const Sum whole = hull(combine(value, 1));
  return {static_cast<int64_t>(whole.low), static_cast<int64_t>(whole.high)};
}

AffineRange AffineArithmetic::blur(const AffineRange& value) {
  if (value.step[kIterationAxis] != 0 && value.isExact()) {
    exactIterations_ = 1;
    return hull(value);
  }
  for (unsigned d = 0; d < kIterationAxis && !cut_ && value.isExact(); ++d) {
    if (value.step[d] != 0) cut_ = {d, 1};
  }
  return hull(value);
}

AffineArithmetic::Sum AffineArithmetic::combine(const AffineRange& a, Wide aFactor, const AffineRange& b,
                                                Wide bFactor) {
  Sum sum{(aFactor < 0 ? a.high : a.low) * aFactor + (bFactor < 0 ? b.high : b.low) * bFactor,
          (aFactor < 0 ? a.low : a.high) * aFactor + (bFactor < 0 ? b.low : b.high) * bFactor};
  for (size_t d = 0; d < kAxisCount; ++d) sum.step[d] = a.step[d] * aFactor + b.step[d] * bFactor;
  return sum;
}

AffineArithmetic::Sum AffineArithmetic::hull(const Sum& value) const {
  Sum whole{value.low, value.high};
  for (size_t d = 0; d < kAxisCount; ++d) {
    (value.step[d] < 0 ? whole.low : whole.high) += value.step[d] * (count_[d] - 1);
  }
  return whole;
}

AffineRange AffineArithmetic::fit(const Sum& value, unsigned bits) {
  const AffineRange all = AffineRange::any(bits);
  const auto isLong = [](Wide part) { return part < INT64_MIN || part > INT64_MAX; };
  if (std::ranges::any_of(value.step, isLong)) return all;
  const Sum whole = hull(value);
  if (whole.low == whole.high) return AffineRange::wrap(static_cast<uint64_t>(whole.low), bits);
  if (whole.low < all.low || whole.high > all.high) {
    const Wide edge = whole.low < all.low ? Wide{all.low} : Wide{all.high} + 1;
    if (value.step[kIterationAxis] != 0) cutWhereSignChanges({value.low - edge, value.high - edge, value.step});
    return all;
  }
  AffineRange result{static_cast<int64_t>(value.low), static_cast<int64_t>(value.high)};
  std::ranges::transform(value.step, result.step.begin(), [](Wide part) { return static_cast<int64_t>(part); });
  return bits == 1 && !result.isSameInAllGroups() ? all : result;
}

/// Cuts the loop, or else the dimension that matters most, before the first group whose sign may differ from those
/// before it.
void AffineArithmetic::cutWhereSignChanges(const Sum& value) {
  const bool cutsLoop = value.step[kIterationAxis] != 0;
  if ((cut_ && !cutsLoop) || value.low != value.high) return;
  const auto reach = [&](unsigned d) { return (value.step[d] < 0 ? -value.step[d] : value.step[d]) * (count_[d] - 1); };
  const unsigned dimension =
      cutsLoop ? kIterationAxis : std::max({0U, 1U, 2U}, [&](unsigned a, unsigned b) { return reach(a) < reach(b); });
  const Wide step = value.step[dimension];
  if (step == 0) return;
  Sum rest = value;
  rest.step[dimension] = 0;
  rest = hull(rest);
  const Wide position = step > 0 ? floorDivide(step - 1 - rest.high, step) : floorDivide(rest.low, -step) + 1;
  const auto kept = static_cast<uint64_t>(std::clamp<Wide>(position, 1, count_[dimension] - 1));
  if (cutsLoop) {
    exactIterations_ = std::min(exactIterations_, kept);
  } else {
    cut_ = {dimension, kept};
  }
}

std::optional<bool> AffineArithmetic::isNegative(const Sum& value) {
  const Sum whole = hull(value);
  if (whole.high < 0 || whole.low >= 0) return whole.high < 0;
  cutWhereSignChanges(value);
  return std::nullopt;
}

std::optional<bool> AffineArithmetic::isLess(const AffineRange& a, const AffineRange& b, bool isSigned) {
  if (!isSigned) {
    const std::optional<bool> isLarge = isNegative(combine(a, 1));
    const std::optional<bool> isOtherLarge = isNegative(combine(b, 1));
    if (!isLarge || !isOtherLarge) return std::nullopt;
    if (*isLarge != *isOtherLarge) return isOtherLarge;
  }
  return isNegative(combine(a, 1, b, -1));
}

AffineRange AffineArithmetic::compare(Op op, const AffineRange& a, const AffineRange& b) {
  if (op == Op::SignedLess || op == Op::UnsignedLess) return truth(isLess(a, b, op == Op::SignedLess));
  if (op == Op::SignedLessOrEqual || op == Op::UnsignedLessOrEqual) {
    const std::optional<bool> isGreater = isLess(b, a, op == Op::SignedLessOrEqual);
    return isGreater ? truth(!*isGreater) : truth(std::nullopt);
  }
  const Sum difference = hull(combine(a, 1, b, -1));
  if (difference.low > 0 || difference.high < 0) return truth(op == Op::NotEqual);
  if (difference.low == difference.high) return truth(op == Op::Equal);
  cutWhereSignChanges(difference.low < 0 ? combine(a, 1, b, -1) : combine(b, 1, a, -1));
  return truth(std::nullopt);
}

AffineRange AffineArithmetic::extreme(Op op, const AffineRange& a, const AffineRange& b) {
  const bool isSigned = op == Op::SignedMin || op == Op::SignedMax;
  const bool isMin = op == Op::SignedMin || op == Op::UnsignedMin;
  if (const std::optional<bool> less = isLess(a, b, isSigned)) return *less == isMin ? a : b;
  const AffineRange x = hull(a);
  const AffineRange y = hull(b);
  if (!isSigned && (x.low < 0 || y.low < 0)) {
    return isMin && (x.low >= 0 || y.low >= 0) ? AffineRange{0, x.low >= 0 ? x.high : y.high} : join(x, y);
  }
  if (isMin) return {std::min(x.low, y.low), std::min(x.high, y.high)};
  return {std::max(x.low, y.low), std::max(x.high, y.high)};
}

AffineRange AffineArithmetic::multiply(const AffineRange& a, const AffineRange& b, unsigned bits) {
  if (b.isConstant()) return fit(combine(a, b.low), bits);
  if (a.isConstant()) return fit(combine(b, a.low), bits);
  const AffineRange x = b.isExact() ? blur(a) : hull(a);
  const AffineRange y = hull(b);
  const auto [low, high] =
      std::minmax({Wide{x.low} * y.low, Wide{x.low} * y.high, Wide{x.high} * y.low, Wide{x.high} * y.high});
  return fit({low, high}, bits);
}

AffineArithmetic::Sum AffineArithmetic::asUnsigned(const AffineRange& value, unsigned bits) {
  Sum sum = combine(value, 1);
  const std::optional<bool> isLarge = isNegative(sum);
  const Wide modulus = Wide{1} << bits;
  if (!isLarge) return {0, modulus - 1};
  if (*isLarge) sum = {sum.low + modulus, sum.high + modulus, sum.step};
  return sum;
}

AffineArithmetic::Sum AffineArithmetic::floorQuotient(const Sum& value, Wide divisor) {
  // Whole multiples of the divisor in the steps pass through. What is left must not change the quotient.
  Sum rest = value;
  Sum quotient{};
  for (size_t d = 0; d < kAxisCount; ++d) {
    quotient.step[d] = value.step[d] / divisor;
    rest.step[d] = value.step[d] % divisor;
  }
  const Sum whole = hull(rest);
  quotient.low = floorDivide(whole.low, divisor);
  quotient.high = floorDivide(whole.high, divisor);
  if (quotient.low != quotient.high) {
    const Wide edge = (quotient.low + 1) * divisor;
    cutWhereSignChanges({rest.low - edge, rest.high - edge, rest.step});
  }
  return quotient;
}

AffineArithmetic::Sum AffineArithmetic::floorRemainder(const Sum& value, Wide divisor) {
  const Sum quotient = floorQuotient(value, divisor);
  if (quotient.low != quotient.high) return {0, divisor - 1};
  Sum rest{value.low - quotient.low * divisor, value.high - quotient.low * divisor};
  for (size_t d = 0; d < kAxisCount; ++d) rest.step[d] = value.step[d] % divisor;
  return rest;
}

AffineRange AffineArithmetic::divide(Op op, const AffineRange& a, const AffineRange& b, unsigned bits) {
  const AffineRange divisor = a.isExact() ? blur(b) : hull(b);
  if (!divisor.isExact() || divisor.low <= 0) return AffineRange::any(bits);
  const bool isQuotient = op == Op::SignedDivide || op == Op::UnsignedDivide;
  const bool isSigned = op == Op::SignedDivide || op == Op::SignedRemainder;
  if (isSigned && isNegative(combine(a, 1)) != false) {
    const AffineRange whole = blur(a);
    return isQuotient ? AffineRange{whole.low / divisor.low, whole.high / divisor.low}
                      : AffineRange{1 - divisor.low, divisor.low - 1};
  }
  const Sum dividend = asUnsigned(a, bits);
  return fit(isQuotient ? floorQuotient(dividend, divisor.low) : floorRemainder(dividend, divisor.low), bits);
}

AffineRange AffineArithmetic::bitwise(Op op, const AffineRange& a, const AffineRange& b, unsigned bits) {
  if (a.isConstant() && !b.isConstant()) return bitwise(op, b, a, bits);
  if (b.isConstant() && a.isExact()) {
    if (const std::optional<AffineRange> exact = bitwiseExact(op, a, b.low, bits)) return *exact;
  }
  const AffineRange x = b.isExact() ? blur(a) : hull(a);
  const AffineRange y = hull(b);
  if (op == Op::And && (x.low >= 0 || y.low >= 0)) {
    return {0, std::min(x.low >= 0 ? x.high : INT64_MAX, y.low >= 0 ? y.high : INT64_MAX)};
  }
  if (x.low < 0 || y.low < 0) return AffineRange::any(bits);
  const auto ones = static_cast<int64_t>((uint64_t{1} << std::bit_width<uint64_t>(x.high | y.high)) - 1);
  return {op == Op::Or ? std::max(x.low, y.low) : 0, ones};
}

/// The result is affine if the bits in which the mask is not uniform are the same in every group.
std::optional<AffineRange> AffineArithmetic::bitwiseExact(Op op, const AffineRange& value, int64_t mask,
                                                          unsigned bits) {
  const Sum whole = combine(value, 1);
  // Below, `value` is taken apart as kept + masked, and a negative mask keeps what its complement would mask.
  const uint64_t field = mask < 0 ? ~mask : mask;
  Sum masked{};
  if (field != 0) {
    const Wide lowest = Wide{1} << std::countr_zero(field);
    const Sum window = floorRemainder(whole, Wide{1} << std::bit_width(field));
    const bool isLowRun = std::has_single_bit(field + 1);
    const Sum part = isLowRun ? window : floorQuotient(window, lowest);
    const Sum extent = hull(part);
    if (part.low != part.high || (!isLowRun && extent.low != extent.high)) return std::nullopt;
    masked = isLowRun ? part : Sum{part.low * lowest & field, part.low * lowest & field};
  }
  const auto mix = [&](Wide valueFactor, Wide maskedFactor, Wide constant) {
    const Wide first = whole.low * valueFactor + masked.low * maskedFactor + constant;
    Sum sum{first, first};
    for (size_t d = 0; d < kAxisCount; ++d) sum.step[d] = whole.step[d] * valueFactor + masked.step[d] * maskedFactor;
    return fit(sum, bits);
  };
  // a | b is a + b - (a & b), and a ^ b is a + b - 2 (a & b).
  const Wide common = op == Op::And ? 1 : op == Op::Or ? -1 : -2;
  const Wide own = op == Op::And ? 0 : 1;
  return mask < 0 ? mix(own + common, -common, own * mask) : mix(own, common, own * mask);
}

}  // namespace clscope::runtime
