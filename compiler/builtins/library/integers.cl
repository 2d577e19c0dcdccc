// The integer functions that do not come from libclc.
#include "library.h"

// Beyond 24 bits the result is ours to choose, and a plain product keeps the stride of an index.
BUILTIN uint mul24(uint x, uint y) { return x * y; }
BUILTIN int mul24(int x, int y) { return (uint)x * y; }
BUILTIN uint mad24(uint x, uint y, uint z) { return x * y + z; }
BUILTIN int mad24(int x, int y, int z) { return (uint)x * y + z; }

/// libclc's is wrong when the product is zero and the addend negative.
BUILTIN long mad_sat(long x, long y, long z) {
  const ulong low = (ulong)x * y + z;
  const long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
  return high == (long)low >> 63 ? low : high < 0 ? LONG_MIN : LONG_MAX;
}
