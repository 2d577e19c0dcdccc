#pragma once

#include "real.h"

/// Beyond this, in either direction, e^x is zero or infinite.
#define EXP_LIMIT BY_WIDTH(105.0f, 746.0)

/// A number as 2^n (1 + excess).
typedef struct {
  Real n;
  Bits exponent;  ///< Its low bits hold n and twice the bias.
  Real excess;
} Exponential;

/// Takes n as the whole number nearest to x * factor.
HELPER Exponential powerOfTwoNear(Real x, Real factor) {
  const Real rounded = x * factor + (ROUNDER + 2 * EXPONENT_BIAS);
  return (Exponential){rounded - (ROUNDER + 2 * EXPONENT_BIAS), bitsOf(rounded)};
}

/// e^r - 1, for |r| up to ln(2)/2.
HELPER Real excessOf(Real r) {
  return r * r *
             BY_WIDTH(POLYNOMIAL(r, 0.49999997f, 0.16666543f, 0.041667204f, 0.008366555f, 0.0013882319f),
                      POLYNOMIAL(r, 0.5000000000000006, 0.166666666666666, 0.041666666666575, 0.008333333333382315,
                                 0.0013888888932036508, 0.00019841269735213808, 2.480150477188316e-05,
                                 2.7557392641869934e-06, 2.762622172415127e-07, 2.5058617184357134e-08)) +
         r;
}

/// e^(x + low), for |x| up to EXP_LIMIT and a much smaller `low`.
HELPER Exponential naturalExponential(Real x, Real low) {
  Exponential e = powerOfTwoNear(x, M_LOG2E);
  const Real high = e.n * -LN2_HIGH + x;
  e.excess = excessOf(e.n * -LN2_LOW + high + low);
  return e;
}

/// Adding -0 costs nothing.
HELPER Exponential naturalExponential(Real x) { return naturalExponential(x, -0.0f); }

/// x 2^n. With two factors, the result can be subnormal or infinite.
HELPER Real scaled(Real x, Bits exponent) {
  const Bits first = exponent >> 1;
  return x * fromBits(first << FRACTION_BITS) * fromBits((exponent - first) << FRACTION_BITS);
}

HELPER Real valueOf(Exponential e) { return scaled(1 + e.excess, e.exponent); }
