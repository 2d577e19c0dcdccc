#include "library.h"

#define DEFINE_PRODUCTS(T)                                                      \
  BUILTIN T dot(T a, T b) { return a * b; }                                     \
  BUILTIN T dot(T##2 a, T##2 b) { return a.y * b.y + dot(a.x, b.x); }           \
  BUILTIN T dot(T##3 a, T##3 b) { return a.z * b.z + dot(a.xy, b.xy); }         \
  BUILTIN T dot(T##4 a, T##4 b) { return a.w * b.w + dot(a.xyz, b.xyz); }       \
  BUILTIN T##3 cross(T##3 a, T##3 b) {                                          \
    /* Unfused, so that a vector crossed with itself is zero. */                \
    const T##3 forwards = a.yzx * b.zxy;                                        \
    const T##3 backwards = a.zxy * b.yzx;                                       \
    return forwards - backwards;                                                \
  }                                                                             \
  BUILTIN T##4 cross(T##4 a, T##4 b) { return (T##4)(cross(a.xyz, b.xyz), 0); } \
  BUILTIN T length(T p) { return __builtin_elementwise_abs(p); }                \
  BUILTIN T distance(T a, T b) { return length(a - b); }                        \
  BUILTIN T normalize(T p) { return p < 0 ? -1 : p > 0 ? 1 : p; }

DEFINE_PRODUCTS(float)
DEFINE_PRODUCTS(double)

/// Whether a sum of squares has overflowed or lost bits. The operands then need this power of two as a factor.
HELPER bool needsScaling(float squares) { return (squares < 0x1p-100f) | (squares == INFINITY); }
HELPER bool needsScaling(double squares) { return (squares < 0x1p-900) | (squares == INFINITY); }
HELPER float scaleFor(float squares) { return squares < 1 ? 0x1p90f : 0x1p-66f; }
HELPER double scaleFor(double squares) { return squares < 1 ? 0x1p600 : 0x1p-600; }

#define DEFINE_LENGTHS(T, Vector)                                                                         \
  BUILTIN T length(Vector p) {                                                                            \
    const T squares = dot(p, p);                                                                          \
    if (RARELY(needsScaling(squares))) {                                                                  \
      p *= scaleFor(squares);                                                                             \
      return __builtin_elementwise_sqrt(dot(p, p)) / scaleFor(squares);                                   \
    }                                                                                                     \
    return __builtin_elementwise_sqrt(squares);                                                           \
  }                                                                                                       \
  BUILTIN T distance(Vector a, Vector b) { return length(a - b); }                                        \
  BUILTIN Vector normalize(Vector p) {                                                                    \
    if (RARELY(needsScaling(dot(p, p)))) {                                                                \
      const T scale = scaleFor(dot(p, p));                                                                \
      const Vector infinite = __builtin_elementwise_abs(p) == INFINITY ? (Vector)(1 / scale) : (Vector)0; \
      if (dot(p * scale, p * scale) == INFINITY) p = __builtin_elementwise_copysign(infinite, p);         \
      const T size = __builtin_elementwise_sqrt(dot(p * scale, p * scale));                               \
      /* In either order, no small component is lost on the way. */                                       \
      return size == 0 ? p : scale > 1 ? p * scale / size : p / size * scale;                             \
    }                                                                                                     \
    return p * (1 / __builtin_elementwise_sqrt(dot(p, p)));                                               \
  }

DEFINE_LENGTHS(float, float2)
DEFINE_LENGTHS(float, float3)
DEFINE_LENGTHS(float, float4)
DEFINE_LENGTHS(double, double2)
DEFINE_LENGTHS(double, double3)
DEFINE_LENGTHS(double, double4)

#define DEFINE_FAST_LENGTHS(Vector)                                                     \
  BUILTIN float fast_length(Vector p) { return __builtin_elementwise_sqrt(dot(p, p)); } \
  BUILTIN float fast_distance(Vector a, Vector b) { return fast_length(a - b); }        \
  BUILTIN Vector fast_normalize(Vector p) { return p * (1 / (dot(p, p) == 0 ? 1 : fast_length(p))); }

DEFINE_FAST_LENGTHS(float)
DEFINE_FAST_LENGTHS(float2)
DEFINE_FAST_LENGTHS(float3)
DEFINE_FAST_LENGTHS(float4)
