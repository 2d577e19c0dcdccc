// The functions on halves that cannot be computed as floats and rounded.
#include "library.h"

/// A double holds enough of the exact result that rounding it again does no harm.
BUILTIN half fma(half a, half b, half c) { return convert_half((double)a * (double)b + (double)c); }

BUILTIN half nan(ushort code) { return as_half((ushort)(code | 0x7e00)); }

BUILTIN float fract(float x, private float* whole);

BUILTIN half fract(half x, private half* whole) {
  float wideWhole;
  const float fraction = fract((float)x, &wideWhole);
  *whole = wideWhole;
  return atMost(0x1.ffcp-1f, fraction);
}

BUILTIN half nextafter(half x, half y) {
  const float from = x;
  const float to = y;
  const ushort leastTowardY = (as_ushort(y) & 0x8000) | 1;
  const ushort next = as_ushort(x) + ((from < to) == (from > 0) ? 1 : -1);
  const half stepped = as_half((ushort)(from == 0 ? leastTowardY : next));
  return from == to ? y : __builtin_isunordered(from, to) ? (half)(from + to) : stepped;
}
