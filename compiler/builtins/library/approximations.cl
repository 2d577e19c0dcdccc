// Functions that may be less exact than usual. Most are not, because the exact ones cost no more.
#include "library.h"

#define DEFINE_AS(name, target)                         \
  BUILTIN float half_##name(float x) { return target; } \
  BUILTIN float native_##name(float x) { return target; }

DEFINE_AS(exp, exp(x))
DEFINE_AS(exp2, exp2(x))
DEFINE_AS(exp10, exp10(x))
DEFINE_AS(log, log(x))
DEFINE_AS(log2, log2(x))
DEFINE_AS(log10, log10(x))
DEFINE_AS(recip, 1 / x)
DEFINE_AS(sqrt, __builtin_sqrtf(x))
DEFINE_AS(rsqrt, 1 / __builtin_sqrtf(x))
DEFINE_AS(sin, sin(x))
DEFINE_AS(cos, cos(x))
DEFINE_AS(tan, tan(x))

BUILTIN float half_divide(float x, float y) { return x / y; }
BUILTIN float native_divide(float x, float y) { return x / y; }
BUILTIN float half_powr(float x, float y) { return exp2(y * log2(x)); }
BUILTIN float native_powr(float x, float y) { return half_powr(x, y); }
