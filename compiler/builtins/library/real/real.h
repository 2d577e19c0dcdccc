// The files in this folder are compiled twice: with Real as float, and as double.
//
// Polynomials are near-minimax fits, for the relative error of the final result. They need no fused multiply-add;
// where a step does, it says `fused`.
#pragma once

#include "compiler/builtins/library/library.h"

#if REAL_BITS == 32
#define BY_WIDTH(forFloat, forDouble) forFloat
#else
#define BY_WIDTH(forFloat, forDouble) forDouble
#endif

typedef BY_WIDTH(float, double) Real;
typedef BY_WIDTH(float2, double2) Real2;
typedef BY_WIDTH(uint, ulong) Bits;

#define FRACTION_BITS BY_WIDTH(23, 52)
#define EXPONENT_BIAS BY_WIDTH(127, 1023)
#define LEAST_NORMAL BY_WIDTH(FLT_MIN, DBL_MIN)
/// From here on, every Real is a whole number.
#define LEAST_WHOLE ((Real)((Bits)1 << FRACTION_BITS))
/// Adding this rounds a small number to a whole one, and leaves that in the low bits.
#define ROUNDER (1.5f * LEAST_WHOLE)

/// The high part has so few bits that its product with an exponent is exact. Both parts are positive.
#define LN2_HIGH BY_WIDTH(0x1.62e4p-1f, 0x1.62e42fefa3p-1)
#define LN2_LOW BY_WIDTH(0x1.7f7d1cp-20f, 0x1.3de6af278ece6p-42)
#define LOG10_2_HIGH BY_WIDTH(0x1.344p-2f, 0x1.34413509f7p-2)
#define LOG10_2_LOW BY_WIDTH(0x1.3509f8p-18f, 0x1.3fde623e2566bp-43)

#define magnitude __builtin_elementwise_abs
#define withSignOf __builtin_elementwise_copysign
#define fused __builtin_elementwise_fma
#define squareRoot __builtin_elementwise_sqrt
#define nearestWhole __builtin_elementwise_rint
#define wholePart __builtin_elementwise_trunc

HELPER Bits bitsOf(Real x) { return __builtin_astype(x, Bits); }
HELPER Real fromBits(Bits bits) { return __builtin_astype(bits, Real); }
HELPER Bits signBitOf(Real x) { return bitsOf(x) & (Bits)1 << (REAL_BITS - 1); }
HELPER Real flipSign(Real x, Bits signBit) { return fromBits(bitsOf(x) ^ signBit); }

/// A NaN stays.
HELPER Real limited(Real x, Real least, Real largest) { return atMost(largest, atLeast(least, x)); }

/// Horner's rule. A long polynomial is bound by latency, so its small terms are summed in two chains at once.
#define DEFINE_HORNER(T)                                                                                \
  HELPER T chain(T x, private const T* coefficients, int first, int last, int step) {                   \
    T sum = coefficients[last];                                                                         \
    _Pragma("unroll") for (int i = last - step; i >= first; i -= step) sum = sum * x + coefficients[i]; \
    return sum;                                                                                         \
  }                                                                                                     \
  HELPER T horner(T x, private const T* coefficients, int count) {                                      \
    if (count < 7) return chain(x, coefficients, 0, count - 1, 1);                                      \
    const T even = chain(x * x, coefficients, 2, (count - 1) & ~1, 2);                                  \
    const T odd = chain(x * x, coefficients, 1, (count - 2) | 1, 2);                                    \
    return (even * x + odd) * x + coefficients[0];                                                      \
  }
DEFINE_HORNER(float)
DEFINE_HORNER(double)

/// Takes the coefficients in rising order.
#define POLYNOMIAL(x, ...) \
  horner(x, (private __typeof__(x + 0)[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))
