// Powers, roots and the gamma function.
#include "exponential.h"
#include "logarithm.h"

#if REAL_BITS == 32

/// a^(y + yLow) for a >= 0. Doubles have the extra bits that y log(a) needs.
HELPER float power(float a, double y, double yLow) {
  const Reduced r = reduced(a);
  const double s = r.f / (2.0 + r.f);
  const double square = s * s;
  const double logarithm = s * POLYNOMIAL(square, 2.8853900817901414, 0.9617966732789591, 0.5770835956486255,
                                          0.41167213966299415, 0.34073992415568943) +
                           r.k;
  const double z = atMost(200.0, atLeast(-200.0, y * logarithm));
  const double rounded = z + (0x1.8p52 + 1023);
  const double rest = z - (rounded - (0x1.8p52 + 1023));
  const double fraction =
      POLYNOMIAL(rest, 1, 0.6931471807043587, 0.24022651066661407, 0.05550410366932881, 0.009618038128951364,
                 0.001333393469646881, 0.00015466754868148638, 1.5196150994319607e-05);
  return fraction * as_double(as_ulong(rounded) << 52);
}

#else

/// Numbers of twice the precision are pairs of a high and a low part. This needs |a| >= |b|, or a == 0.
HELPER double2 exactSum(double a, double b) { return (double2)(a + b, a - (a + b) + b); }

HELPER double2 product(double2 a, double b) {
  const double high = a.x * b;
  return (double2)(high, a.y * b + fused(a.x, b, -high));
}

/// The logarithm, k ln(2) + 2s + 2/3 s^3 + ..., to about 64 bits.
HELPER double2 wideLog(Reduced r) {
  const double2 divisor = exactSum(2, r.f);
  const double reciprocal = 1 / divisor.x;
  const double s = r.f * reciprocal;
  const double sLow = (fused(-s, divisor.x, r.f) - s * divisor.y) * reciprocal;
  const double z = s * s;
  const double2 cube = product((double2)(z, fused(s, s, -z)), s);
  const double2 cubic = product(cube, 2.0 / 3);
  const double twoThirdsLow = 0x1.5555555555555p-55;
  const double series =
      POLYNOMIAL(z, twoThirdsLow, 0.3999999999999998, 0.28571428571445123, 0.2222222221753418, 0.18181818870507696,
                 0.15384556862641716, 0.13336317593820013, 0.1167481730506801, 0.11989007773725864);
  const double2 first = exactSum(r.k * LN2_HIGH, 2 * s);
  const double2 second = exactSum(first.x, cubic.x);
  const double small = sLow * POLYNOMIAL(z, 2, 2, 2) + first.y + second.y + cubic.y;
  return exactSum(second.x, cube.x * series + (r.k * LN2_LOW + small));
}

/// a^(y + yLow) for a >= 0.
HELPER double power(double a, double y, double yLow) {
  const Reduced r = reduced(a);
  double2 logarithm = wideLog(r);
  logarithm.x = isFinite(r) ? logarithm.x : r.k;
  const double2 z = product(logarithm, y);
  const double low = yLow * logarithm.x + z.y;
  return valueOf(naturalExponential(limited(z.x, -EXP_LIMIT, EXP_LIMIT), magnitude(z.x) < EXP_LIMIT ? low : 0));
}

#endif

// Squares are common, and the test folds away when the exponent is a constant.

BUILTIN Real pow(Real x, Real y) {
  if (RARELY(y == 2)) return x * x;
  const Real a = magnitude(x);
  const bool isWhole = nearestWhole(y) == y;
  const bool isOdd = isWhole && 2 * nearestWhole(0.5f * y) != y;
  const Real size = power(a, y, 0);
  const Real result = flipSign(a == 1 && y == y ? 1 : size, isOdd ? signBitOf(x) : 0);
  const bool isComplex = x < 0 && a < INFINITY && !isWhole;
  return y == 0 || x == 1 ? 1 : isComplex ? NAN : result;
}

BUILTIN Real pown(Real x, int n) {
  if (RARELY(n == 2)) return x * x;
  const Real result = flipSign(power(magnitude(x), n, 0), n & 1 ? signBitOf(x) : 0);
  return n == 0 ? 1 : result;
}

BUILTIN Real powr(Real x, Real y) { return power(x, y, 0); }

BUILTIN Real rootn(Real x, int n) {
  const double y = 1.0 / n;
  const Real size = power(magnitude(x), y, fused(-y, (double)n, 1.0) * y);
  return n == 0 || (x < 0 && (n & 1) == 0) ? NAN : flipSign(size, n & 1 ? signBitOf(x) : 0);
}

/// A step of Halley's method, which triples the number of right bits.
HELPER Real betterCubeRoot(Real root, Real x) {
  const Real square = root * root;
  const Real shortfall = fused(-square, root, x) - fused(root, root, -square) * root;
  return root + root * shortfall / (3 * x - 2 * shortfall);
}

BUILTIN Real cbrt(Real x) {
  const Reduced r = reduced(magnitude(x));
  const Exponential third = powerOfTwoNear(r.k, 1.0 / 3);
  const Real spare = r.k - 3 * third.n;
  const Real rest = (1 + r.f) * (spare < 0 ? 0.5f : 1 + spare);
  const Real root =
      betterCubeRoot(betterCubeRoot(POLYNOMIAL(rest, 0.48144308f, 0.7302727f, -0.24568549f, 0.037124194f), rest), rest);
  const Real result = withSignOf(root * fromBits((third.exponent - EXPONENT_BIAS) << FRACTION_BITS), x);
  return isFinite(r) ? result : x;
}

#if REAL_BITS == 64

/// Gamma(1 + r) for |r| <= 1/2, times or over the factors that lead from there to x. Those are exact.
BUILTIN double tgamma(double x) {
  // Far out, only the sign is left to find, and it repeats every two.
  const double inRange = x < -200 ? x - 2 * wholePart(x / 2) - 200 : atMost(200.0, x);
  const double n = nearestWhole(inRange);
  const double r = inRange - n;
  const double reciprocal =
      POLYNOMIAL(r, 1, 0.5772156649015329, -0.6558780715202539, -0.042002635034096125, 0.16653861138229173,
                 -0.042197734555494464, -0.009621971527886481, 0.007218943245408571, -0.0011651675916662678,
                 -0.0002152416573811214, 0.0001280502802086614, -2.013498141378102e-05, -1.250479030779398e-06,
                 1.1335731559170057e-06, -2.056897784492663e-07, 4.866400403541841e-09, 5.1193451680618595e-09);
  // The product can overflow where the result does not.
  const double scale = magnitude(n) > 100 ? 0x1p-400 : 1;
  double2 factors = (double2)(scale, 0);
  for (double j = n > 0 ? 1 : n; j < atLeast(n, 1.0); ++j) factors = product(factors, r + j);
  const double all = factors.x + factors.y;
  const double result = n > 0 ? all / reciprocal / scale : 1 / (all * reciprocal) * scale;
  return x == 0 ? 1 / x : x < 0 && nearestWhole(x) == x ? NAN : result;
}

BUILTIN float tgamma(float x) { return tgamma((double)x); }

#endif
