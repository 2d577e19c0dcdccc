// Exponentials, hyperbolic functions and error functions.
#include "exponential.h"

BUILTIN Real exp(Real x) { return valueOf(naturalExponential(limited(x, -EXP_LIMIT, EXP_LIMIT))); }

BUILTIN Real exp2(Real x) {
  x = limited(x, -EXP_LIMIT * M_LOG2E, EXP_LIMIT * M_LOG2E);
  Exponential e = powerOfTwoNear(x, 1);
  e.excess = excessOf((x - e.n) * (Real)M_LN2);
  return valueOf(e);
}

BUILTIN Real exp10(Real x) {
  x = limited(x, -EXP_LIMIT * M_LOG10E, EXP_LIMIT * M_LOG10E);
  Exponential e = powerOfTwoNear(x, M_LN10 / M_LN2);
  const Real high = e.n * -LOG10_2_HIGH + x;
  e.excess = excessOf((e.n * -LOG10_2_LOW + high) * (Real)M_LN10);
  return valueOf(e);
}

BUILTIN Real expm1(Real x) {
  const Exponential e = naturalExponential(limited(x, -40, (EXPONENT_BIAS + 1.25) * M_LN2));
  // 2^n itself may overflow where the result does not.
  const Real halfScale = fromBits((e.exponent - EXPONENT_BIAS - 1) << FRACTION_BITS);
  const Real result = 2 * (halfScale * e.excess + (halfScale - 0.5f));
  return withSignOf(e.n == 0 ? e.excess : result, x);
}

HELPER Real halfExp(Real x) {
  const Exponential e = naturalExponential(atMost(EXP_LIMIT, x));
  return scaled(1 + e.excess, e.exponent - 1);
}

BUILTIN Real cosh(Real x) {
  const Real rising = halfExp(magnitude(x));
  return rising + 0.25f / rising;
}

BUILTIN Real sinh(Real x) {
  const Real rising = halfExp(magnitude(x));
  const Real z = x * x;
  const Real small = x * z *
                         BY_WIDTH(POLYNOMIAL(z, 0.16666718f, 0.00833021f, 0.00020377505f),
                                  POLYNOMIAL(z, 0.16666666666666669, 0.008333333333333139, 0.00019841269841437833,
                                             2.7557319155298335e-06, 2.505212340373825e-08, 1.6057239989299368e-10,
                                             7.759321716368064e-13)) +
                     x;
  const Real large = rising - 0.25f / rising;
  return withSignOf(z < 1 ? small : large, x);
}

BUILTIN Real tanh(Real x) {
  const Exponential e = naturalExponential(atMost((Real)40, 2 * magnitude(x)));
  const Real scale = fromBits((e.exponent - EXPONENT_BIAS) << FRACTION_BITS);
  const Real growth = scale * e.excess + (scale - 1);
  return withSignOf(growth / (growth + 2), x);
}

/// erfc(a) for a >= 0. It is e^(-a^2) / (a + c) times a function that is smooth in q = (a - c) / (a + c).
HELPER Real gaussianTail(Real a) {
  const Real centre = BY_WIDTH(2, 4);
  a = atMost(BY_WIDTH(10.2f, 27.4), a);
  const Real reciprocal = 1 / (a + centre);
  const Real q = (a - centre) * reciprocal;
  const Real smooth =
      BY_WIDTH(POLYNOMIAL(q, 1.0215827f, -0.68716097f, 0.2794696f, -0.036435302f, -0.021483457f, 0.006437933f,
                          0.002979101f, -0.0007556532f, -0.00046207436f),
               POLYNOMIAL(q, 1.095995661000491, -0.9765487290808824, 0.7732087022652411, -0.5408538313131881,
                          0.33085158787777647, -0.1740109372414695, 0.07638151491450114, -0.026370053316724682,
                          0.006112055599276403, -0.0002809590704517669, -0.00045505234259922585, 0.0001768139166118842,
                          -3.636377461756439e-06, -1.8864657863098433e-05, 4.6968623853220564e-06,
                          1.4325145353340395e-06, -8.486738642013309e-07, -8.692211135198217e-08, 1.244497469598325e-07,
                          9.661100147004214e-09, -1.3869076361968568e-08, -2.783139445219177e-09));
  const Real exponent = -a * a;
  const Exponential e = naturalExponential(exponent, fused(-a, a, -exponent));
  const Real factor = smooth * reciprocal;
  return scaled(factor * e.excess + factor, e.exponent);
}

BUILTIN Real erfc(Real x) {
  const Real tail = gaussianTail(magnitude(x));
  return x < 0 ? 2 - tail : x == 0 ? 1 : tail;
}

BUILTIN Real erf(Real x) {
  const Real z = x * x;
  const Real small = x * BY_WIDTH(POLYNOMIAL(z, 1.1283791f, -0.37612626f, 0.112836f, -0.026854442f, 0.0051895296f,
                                             -0.0008020788f, 7.8889374e-05f),
                                  POLYNOMIAL(z, 1.1283791670955126, -0.3761263890318355, 0.11283791670945248,
                                             -0.026866170643275466, 0.00522397760741776, -0.0008548325989441696,
                                             0.00012055295313360699, -1.4924744534784724e-05, 1.6447516185433036e-06,
                                             -1.6209165125456318e-07, 1.3722932112905778e-08, -7.801110670336014e-10));
  // The limit keeps the tail clear of subnormals, which are slow.
  const Real large = withSignOf(1 - gaussianTail(atMost((Real)7, magnitude(x))), x);
  return z < 1 ? small : large;
}
