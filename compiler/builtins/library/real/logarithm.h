#pragma once

#include "real.h"

/// A positive number as 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
typedef struct {
  Real k;
  Real f;
} Reduced;

HELPER Reduced reduced(Real x) {
  const bool isSubnormal = x < LEAST_NORMAL;
  const Real scale = isSubnormal ? LEAST_WHOLE : 1;
  const Real offset = LEAST_WHOLE + EXPONENT_BIAS + (isSubnormal ? FRACTION_BITS : 0);
  const Bits bits = bitsOf(x * scale) + (bitsOf(1) - bitsOf(M_SQRT1_2));
  const Bits fraction = bits & (((Bits)1 << FRACTION_BITS) - 1);
  return (Reduced){fromBits(bits >> FRACTION_BITS | bitsOf(LEAST_WHOLE)) - offset,
                   fromBits(fraction + bitsOf(M_SQRT1_2)) - 1};
}

HELPER bool hasFiniteLog(Real x) { return (x > 0) & (x < INFINITY); }

/// The logarithm, to any base, of a number that has no finite one.
HELPER Real specialLog(Real x) { return x == 0 ? -INFINITY : x < 0 ? NAN : x; }
