// What the files of the library share.
//
// Most functions are written for scalars and private memory only: linkBuiltins derives the overloads for vectors, other
// address spaces and half. They avoid branches and tables, because they are vectorised across work-items.
#pragma once

#include "compiler/abi.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline))
#define RARELY(condition) __builtin_expect(condition, 0)

/// The optimiser must not join two calls into one whose dimension is no longer a constant.
__attribute__((nomerge)) U32 __clscope_local_id(U32 dimension);

HELPER uint groupItemCount(void) { return __clscope_group.size[0] * __clscope_group.size[1] * __clscope_group.size[2]; }

HELPER uint linearId(uint x, uint y, uint z) { return x + __clscope_group.size[0] * (y + __clscope_group.size[1] * z); }

HELPER uint linearLocalId(void) {
  return linearId(__clscope_local_id(0), __clscope_local_id(1), __clscope_local_id(2));
}

/// Each is one instruction, and gives the limit for a NaN.
#define DEFINE_LIMITS(T)                                           \
  HELPER T atLeast(T x, T limit) { return x > limit ? x : limit; } \
  HELPER T atMost(T x, T limit) { return x < limit ? x : limit; }
DEFINE_LIMITS(int)
DEFINE_LIMITS(uint)
DEFINE_LIMITS(float)
DEFINE_LIMITS(double)
DEFINE_LIMITS(int4)
DEFINE_LIMITS(uint4)
DEFINE_LIMITS(float4)
