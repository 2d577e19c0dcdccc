// Logarithms and inverse hyperbolic functions.
#include "logarithm.h"

/// ln(1 + f), which is 2 atanh(s) for s = f / (2 + f).
HELPER Real logNearOne(Real f) {
  const Real s = f / (2 + f);
  const Real z = s * s;
  const Real series =
      BY_WIDTH(POLYNOMIAL(z, 0.66666776f, 0.39977527f, 0.29872078f),
               POLYNOMIAL(z, 0.6666666666666735, 0.3999999999941352, 0.28571428742612875, 0.22222198551808997,
                          0.18183565386927947, 0.15314024121662514, 0.14796210500656098));
  return s * (z * series - f) + f;
}

BUILTIN Real log(Real x) {
  const Reduced r = reduced(x);
  return r.k * LN2_HIGH + (r.k * LN2_LOW + logNearOne(r.f));
}

BUILTIN Real log2(Real x) {
  const Reduced r = reduced(x);
  return logNearOne(r.f) * (Real)M_LOG2E + r.k;
}

BUILTIN Real log10(Real x) {
  const Reduced r = reduced(x);
  return r.k * LOG10_2_HIGH + (logNearOne(r.f) * (Real)M_LOG10E + r.k * LOG10_2_LOW);
}

/// ln(1 + x) + doublings ln(2).
HELPER Real logOfOnePlus(Real x, Real doublings) {
  const Real sum = 1 + x;
  const Reduced r = reduced(sum);
  const Real lost = isFinite(r) ? (x - (sum - 1)) / sum : 0;
  const Real k = r.k + doublings;
  return k * LN2_HIGH + (logNearOne(r.f) + (k * LN2_LOW + lost));
}

BUILTIN Real log1p(Real x) { return withSignOf(logOfOnePlus(x, 0), x); }

/// Beyond this, asinh and acosh are ln(2x), and x^2 may overflow.
#define LARGE (2 * LEAST_WHOLE)

BUILTIN Real asinh(Real x) {
  const Real a = magnitude(x);
  const Real excess = a + a * a / (1 + squareRoot(a * a + 1));
  return withSignOf(logOfOnePlus(a > LARGE ? a : excess, a > LARGE ? 1 : 0), x);
}

BUILTIN Real acosh(Real x) {
  const Real t = x - 1;
  const Real excess = x < 1 ? NAN : t + squareRoot(t * t + 2 * t);
  return logOfOnePlus(x > LARGE ? t : excess, x > LARGE ? 1 : 0);
}

BUILTIN Real atanh(Real x) {
  const Real a = magnitude(x);
  return withSignOf(0.5f * logOfOnePlus(2 * a / (1 - a), 0), x);
}
