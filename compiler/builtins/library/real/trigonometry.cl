#include "real.h"

/// For |x| >= 1: x less the nearest multiple of pi/2, and that multiple's number modulo 4.
double __clscope_rare_angle_rest(double x);
int __clscope_rare_angle_quarters(double x);

/// An angle as quarters pi/2 + rest. Only the two low bits of `quarters` count.
typedef struct {
  Bits quarters;
  Real sine;  ///< Of the rest.
  Real cosine;
} Angle;

HELPER Angle angleFrom(Bits quarters, Real r) {
  const Real z = r * r;
  const Real odd = BY_WIDTH(POLYNOMIAL(z, -0.16666654f, 0.00833212f, -0.0001950934f),
                            POLYNOMIAL(z, -0.16666666666666627, 0.008333333333321001, -0.00019841269828640396,
                                       2.7557313275537033e-06, -2.505069132913201e-08, 1.5892841824406142e-10));
  const Real even = BY_WIDTH(POLYNOMIAL(z, 1, -0.5f, 0.041666646f, -0.0013887292f, 2.4429539e-05f),
                             POLYNOMIAL(z, 1, -0.5, 0.04166666666666659, -0.0013888888888872225, 2.4801587288253878e-05,
                                        -2.755731398673976e-07, 2.0875672275742274e-09, -1.1356946811704701e-11));
  return (Angle){quarters, r * z * odd + r, even};
}

/// The angle of |x| radians.
HELPER Angle angleOf(Real x) {
  const Real a = magnitude(x);
  const Real rounded = a * (Real)M_2_PI + ROUNDER;
  const Real n = rounded - ROUNDER;
  Bits quarters = bitsOf(rounded);
  Real r = fused(n, BY_WIDTH(-0x1.921fb6p+0f, -0x1.921fb54442d18p+0), a);
  r = fused(n, BY_WIDTH(0x1.777a5cp-25f, -0x1.1a62633145c07p-54), r);
  r = fused(n, BY_WIDTH(0x1.ee59dap-50f, 0x1.f1976b7ed8fbcp-110), r);
  if (RARELY(a > BY_WIDTH(0x1p17f, 0x1p44))) {
    r = __clscope_rare_angle_rest(a);
    quarters = __clscope_rare_angle_quarters(a);
  }
  return angleFrom(quarters, r);
}

HELPER Real sineOf(Angle angle, Bits moreQuarters) {
  const Bits quarters = angle.quarters + moreQuarters;
  return flipSign(quarters & 1 ? angle.cosine : angle.sine, quarters >> 1 << (REAL_BITS - 1));
}

HELPER Real tangentOf(Angle angle) {
  return (angle.quarters & 1 ? -angle.cosine : angle.sine) / (angle.quarters & 1 ? angle.sine : angle.cosine);
}

BUILTIN Real sin(Real x) { return flipSign(sineOf(angleOf(x), 0), signBitOf(x)); }
BUILTIN Real cos(Real x) { return sineOf(angleOf(x), 1); }
BUILTIN Real tan(Real x) { return flipSign(tangentOf(angleOf(x)), signBitOf(x)); }

BUILTIN Real sincos(Real x, private Real* cosine) {
  const Angle angle = angleOf(x);
  *cosine = sineOf(angle, 1);
  return flipSign(sineOf(angle, 0), signBitOf(x));
}

/// The angle of |x| half turns. Its reduction is exact.
HELPER Angle angleOfHalfTurns(Real x) {
  const Real withinTurn = magnitude(x) - 2 * nearestWhole(magnitude(x) / 2);
  const Real rounded = 2 * withinTurn + ROUNDER;
  return angleFrom(bitsOf(rounded), (withinTurn - (rounded - ROUNDER) / 2) * (Real)M_PI);
}

// Adding zero makes a zero positive, as the specification asks.
BUILTIN Real sinpi(Real x) { return flipSign(sineOf(angleOfHalfTurns(x), 0) + 0, signBitOf(x)); }
BUILTIN Real cospi(Real x) { return sineOf(angleOfHalfTurns(x), 1) + 0; }
BUILTIN Real tanpi(Real x) { return sinpi(x) / cospi(x); }

#if REAL_BITS == 64

/// The bits of 2/pi, after 64 zeros.
static constant ulong kTwoOverPi[] = {0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
                                      0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
                                      0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
                                      0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
                                      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

HELPER ulong bitsOfTwoOverPi(uint first) {
  return __builtin_elementwise_fshl(kTwoOverPi[first / 64], kTwoOverPi[first / 64 + 1], (ulong)first);
}

/// Payne and Hanek's way: the bits of 2/pi before a window give whole turns, and those after it do not matter.
HELPER double2 reduceLargeAngle(double x) {
  const ulong mantissa = bitsOf(x) << 12 >> 12 | 1ul << FRACTION_BITS;
  const uint window = (uint)(bitsOf(x) >> FRACTION_BITS) - EXPONENT_BIAS + 10;
  const ulong middle = bitsOfTwoOverPi(window + 64);
  const ulong carried = mul_hi(mantissa, bitsOfTwoOverPi(window + 128));
  // x 2/pi modulo 4, with 126 bits after the point.
  const ulong low = mantissa * middle + carried;
  const ulong high = mantissa * bitsOfTwoOverPi(window) + mul_hi(mantissa, middle) + (low < carried);
  const ulong roundsUp = (long)(high << 2) >> 63;
  const double size =
      (double)(long)((high ^ roundsUp) << 2 >> 2) * 0x1p-62 + (double)(long)((low ^ roundsUp) >> 1) * 0x1p-125;
  // The difference makes a NaN of an infinity.
  return (double2)(flipSign(size * M_PI_2, roundsUp << 63) + (x - x), (int)((high >> 62) - roundsUp));
}

// Each gives one number, so that vector code can call it lane by lane.
__attribute__((noinline)) double __clscope_rare_angle_rest(double x) { return reduceLargeAngle(x).x; }
__attribute__((noinline)) int __clscope_rare_angle_quarters(double x) { return (int)reduceLargeAngle(x).y; }

#endif
