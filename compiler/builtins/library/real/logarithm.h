#pragma once

#include "real.h"

/// A number as 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). If it has no finite logarithm, k is what it has.
typedef struct {
  Real k;
  Real f;
} Reduced;

HELPER Reduced reduced(Real x) {
  Real offset = LEAST_WHOLE + EXPONENT_BIAS;
  if (RARELY(bitsOf(x) - bitsOf(LEAST_NORMAL) >= bitsOf(INFINITY) - bitsOf(LEAST_NORMAL))) {
    offset = x == 0 ? INFINITY : x < 0 ? NAN : x < LEAST_NORMAL ? offset + FRACTION_BITS : -x;
    x *= LEAST_WHOLE;
  }
  const Bits bits = bitsOf(x) + (bitsOf(1) - bitsOf(M_SQRT1_2));
  const Bits fraction = bits & (((Bits)1 << FRACTION_BITS) - 1);
  return (Reduced){fromBits(bits >> FRACTION_BITS | bitsOf(LEAST_WHOLE)) - offset,
                   fromBits(fraction + bitsOf(M_SQRT1_2)) - 1};
}

HELPER bool isFinite(Reduced r) { return magnitude(r.k) < INFINITY; }
