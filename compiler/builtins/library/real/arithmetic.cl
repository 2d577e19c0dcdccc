// Functions whose result is exact or rounded once.
#include "real.h"

// LLVM's own minimum and maximum may give either zero, so the engines could differ.
BUILTIN Real fmin(Real x, Real y) { return y != y ? x : atMost(x, y); }
BUILTIN Real fmax(Real x, Real y) { return y != y ? x : atLeast(x, y); }
BUILTIN Real clamp(Real x, Real least, Real largest) { return fmin(fmax(x, least), largest); }
BUILTIN Real min(Real x, Real y) { return fmin(x, y); }
BUILTIN Real max(Real x, Real y) { return fmax(x, y); }

BUILTIN Real maxmag(Real x, Real y) {
  return magnitude(x) > magnitude(y) ? x : magnitude(y) > magnitude(x) ? y : fmax(x, y);
}

BUILTIN Real minmag(Real x, Real y) {
  return magnitude(x) < magnitude(y) ? x : magnitude(y) < magnitude(x) ? y : fmin(x, y);
}

BUILTIN Real smoothstep(Real edge0, Real edge1, Real x) {
  const Real t = clamp((x - edge0) / (edge1 - edge0), 0, 1);
  return t * t * (3 - 2 * t);
}

BUILTIN Real fdim(Real x, Real y) { return x <= y ? 0 : x - y; }

BUILTIN Real round(Real x) { return wholePart(x + withSignOf(fromBits(bitsOf(0.5f) - 1), x)); }

BUILTIN Real fract(Real x, private Real* whole) {
  *whole = __builtin_elementwise_floor(x);
  const Real fraction = atMost(fromBits(bitsOf(1) - 1), x - *whole);
  return x == 0 || magnitude(x) == INFINITY ? withSignOf((Real)0, x) : fraction;
}

BUILTIN Real hypot(Real x, Real y) {
  const Real size = length((Real2)(x, y));
  return magnitude(x) == INFINITY || magnitude(y) == INFINITY ? INFINITY : size;
}

/// A whole quotient, and what it leaves.
typedef struct {
  Real quotient;
  Real rest;
} Division;

/// For a >= 0 and b > 0 whose quotient is below LEAST_WHOLE. Then the rest is exact.
HELPER Division divide(Real a, Real b) {
  const Real quotient = wholePart(a / b);
  const Real rest = a < b ? a : fused(-quotient, b, a);
  return rest < 0 ? (Division){quotient - 1, rest + b} : (Division){a < b ? 0 : quotient, rest};
}

/// Takes multiples of b from a until their quotient is small enough to divide.
HELPER Real shortened(Real a, Real b) {
  while (RARELY(a >= b * LEAST_WHOLE && a < INFINITY && b > 0)) {
    Real multiple = b * LEAST_WHOLE;
    while (a >= multiple * LEAST_WHOLE) multiple *= LEAST_WHOLE;
    a = divide(a, multiple).rest;
  }
  return a;
}

HELPER Division divideSizes(Real x, Real y) { return divide(shortened(magnitude(x), magnitude(y)), magnitude(y)); }

HELPER bool hasRemainder(Real x, Real y) { return magnitude(x) < INFINITY && magnitude(y) > 0; }

BUILTIN Real fmod(Real x, Real y) {
  const Real rest = withSignOf(divideSizes(x, y).rest, x);
  return hasRemainder(x, y) ? rest : NAN;
}

BUILTIN Real remquo(Real x, Real y, private int* quotient) {
  const Division down = divideSizes(x, y);
  const int lowBits = bitsOf(down.quotient + LEAST_WHOLE);
  const Real shortfall = magnitude(y) - down.rest;
  const bool roundsUp = down.rest > shortfall || (down.rest == shortfall && lowBits & 1);
  const int size = hasRemainder(x, y) ? (lowBits % 128u + roundsUp) % 128u : 0;
  *quotient = signBitOf(x) == signBitOf(y) ? size : -size;
  return hasRemainder(x, y) ? flipSign(roundsUp ? -shortfall : down.rest, signBitOf(x)) : NAN;
}

BUILTIN Real remainder(Real x, Real y) {
  int quotient;
  return remquo(x, y, &quotient);
}

HELPER Real powerOfTwo(int n) { return fromBits((Bits)(n + EXPONENT_BIAS) << FRACTION_BITS); }

BUILTIN Real ldexp(Real x, int n) {
  // The factors before the last can only round if the result is zero.
  const int up = EXPONENT_BIAS;
  const int last = atLeast(atMost(n, up), 1 - EXPONENT_BIAS);
  const int second = atLeast(atMost(n - last, up), 1 - EXPONENT_BIAS);
  const int first = atLeast(atMost(n - last - second, up), 1 - EXPONENT_BIAS);
  return x * powerOfTwo(first) * powerOfTwo(second) * powerOfTwo(last);
}
