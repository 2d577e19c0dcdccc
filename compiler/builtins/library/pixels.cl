// Reads and writes pixels in every format. Compiled code knows the format, so all the switches here fold away.
#include "image.h"

/// Counts in pixels, so that 32 bits are enough: the runtime allows no image of 2^31 pixels.
HELPER int pixelIndex(AnyImage image, int x, int y, int z) {
  const uint shift = __builtin_ctz(image->pixelBytes);
  return x + y * (int)(image->rowPitch >> shift) + z * (int)(image->slicePitch >> shift);
}

HELPER bool isInside(AnyImage image, int x, int y, int z) {
  return ((uint)x < image->width) & ((uint)y < image->height) & ((uint)z < image->depth);
}

HELPER int clampedIndex(int index, uint size) { return atLeast(atMost(index, (int)size - 1), 0); }

/// Images in the user's own memory may have any alignment.
typedef ushort __attribute__((aligned(1))) Unaligned16;
typedef uint __attribute__((aligned(1))) Unaligned32;
typedef uint2 __attribute__((aligned(1))) Unaligned64;
typedef uint4 __attribute__((aligned(1))) Unaligned128;

HELPER uint4 loadWords(AnyImage image, int index) {
  switch (image->pixelBytes) {
    case 1: return (uint4)(((global uchar*)image->pixels)[index], 0, 0, 0);
    case 2: return (uint4)(((global Unaligned16*)image->pixels)[index], 0, 0, 0);
    case 4: return (uint4)(((global Unaligned32*)image->pixels)[index], 0, 0, 0);
    case 8: return (uint4)(((global Unaligned64*)image->pixels)[index], 0, 0);
    default: return ((global Unaligned128*)image->pixels)[index];
  }
}

HELPER void storeWords(AnyImage image, int index, uint4 words) {
  switch (image->pixelBytes) {
    case 1: ((global uchar*)image->pixels)[index] = words.x; break;
    case 2: ((global Unaligned16*)image->pixels)[index] = words.x; break;
    case 4: ((global Unaligned32*)image->pixels)[index] = words.x; break;
    case 8: ((global Unaligned64*)image->pixels)[index] = words.xy; break;
    default: ((global Unaligned128*)image->pixels)[index] = words;
  }
}

HELPER uint4 fetchWords(AnyImage image, int x, int y, int z, bool hasBorder) {
  const uint4 words = loadWords(image, pixelIndex(image, clampedIndex(x, image->width), clampedIndex(y, image->height),
                                                  clampedIndex(z, image->depth)));
  // Every format's border colour is what a pixel of zeros gives.
  return words & (hasBorder && !isInside(image, x, y, z) ? 0u : ~0u);
}

HELPER uint4 unsigned8(uint4 words) { return words.xxxx >> (uint4)(0, 8, 16, 24) & 0xffu; }
HELPER uint4 unsigned16(uint4 words) { return words.xxyy >> (uint4)(0, 16, 0, 16) & 0xffffu; }
HELPER int4 signed8(uint4 words) { return as_int4(words.xxxx << (uint4)(24, 16, 8, 0)) >> 24; }
HELPER int4 signed16(uint4 words) { return as_int4(words.xxyy << (uint4)(16, 0, 16, 0)) >> 16; }

HELPER uint4 packed8(int4 channels) {
  const uint4 placed = (as_uint4(channels) & 0xffu) << (uint4)(0, 8, 16, 24);
  return placed.x | placed.y | placed.z | placed.w;
}

HELPER uint4 packed16(int4 channels) {
  const uint4 placed = (as_uint4(channels) & 0xffffu) << (uint4)(0, 16, 0, 16);
  return (placed.xz | placed.yw).xyxy;
}

/// From the order in memory to red, green, blue and alpha. `one` holds the bits of a missing alpha.
HELPER uint4 toColour(AnyImage image, uint4 channels, uint one) {
  switch (image->channelOrder) {
    case CLK_R: return (uint4)(channels.x, 0, 0, one);
    case CLK_A: return (uint4)(0, 0, 0, channels.x);
    case CLK_RG: return (uint4)(channels.xy, 0, one);
    case CLK_RA: return (uint4)(channels.x, 0, 0, channels.y);
    case CLK_BGRA: return channels.zyxw;
    case CLK_ARGB: return channels.yzwx;
    case CLK_INTENSITY: return channels.xxxx;
    case CLK_LUMINANCE: return (uint4)(channels.xxx, one);
    default: return channels;
  }
}

HELPER uint4 toChannels(AnyImage image, uint4 colour) {
  switch (image->channelOrder) {
    case CLK_A: return colour.wwww;
    case CLK_RA: return colour.xwww;
    case CLK_BGRA: return colour.zyxw;
    case CLK_ARGB: return colour.wxyz;
    default: return colour;
  }
}

HELPER float4 fraction(int4 channels, float largest) {
  return __builtin_convertvector(channels, float4) * (1 / largest);
}

HELPER float4 decodeFloats(AnyImage image, uint4 words) {
  switch (image->channelType) {
    case CLK_UNORM_INT8: return fraction(as_int4(unsigned8(words)), UCHAR_MAX);
    case CLK_UNORM_INT16: return fraction(as_int4(unsigned16(words)), USHRT_MAX);
    case CLK_SNORM_INT8: return fraction(atLeast(signed8(words), (int4)-CHAR_MAX), CHAR_MAX);
    case CLK_SNORM_INT16: return fraction(atLeast(signed16(words), (int4)-SHRT_MAX), SHRT_MAX);
    case CLK_HALF_FLOAT:
      return __builtin_convertvector(as_half4(__builtin_convertvector(unsigned16(words), ushort4)), float4);
    default: return as_float4(words);
  }
}

HELPER uint4 decodeIntegers(AnyImage image, uint4 words) {
  switch (image->channelType) {
    case CLK_UNSIGNED_INT8: return unsigned8(words);
    case CLK_UNSIGNED_INT16: return unsigned16(words);
    case CLK_SIGNED_INT8: return as_uint4(signed8(words));
    case CLK_SIGNED_INT16: return as_uint4(signed16(words));
    default: return words;
  }
}

HELPER int4 quantised(float4 channels, float least, float largest) {
  if (least != 0) channels = channels == channels ? channels : 0;
  const float4 limited = atMost(atLeast(channels * largest, (float4)least), (float4)largest);
  return __builtin_convertvector(__builtin_elementwise_rint(limited), int4);
}

HELPER uint4 encodeFloats(AnyImage image, float4 channels) {
  switch (image->channelType) {
    case CLK_UNORM_INT8: return packed8(quantised(channels, 0, UCHAR_MAX));
    case CLK_UNORM_INT16: return packed16(quantised(channels, 0, USHRT_MAX));
    case CLK_SNORM_INT8: return packed8(quantised(channels, CHAR_MIN, CHAR_MAX));
    case CLK_SNORM_INT16: return packed16(quantised(channels, SHRT_MIN, SHRT_MAX));
    case CLK_HALF_FLOAT:
      return packed16(__builtin_convertvector(as_ushort4(__builtin_convertvector(channels, half4)), int4));
    default: return as_uint4(channels);
  }
}

HELPER int4 saturated(uint4 channels, int largest) {
  return atLeast(atMost(as_int4(channels), (int4)largest), (int4)(-largest - 1));
}

HELPER uint4 encodeIntegers(AnyImage image, uint4 channels) {
  switch (image->channelType) {
    case CLK_UNSIGNED_INT8: return packed8(as_int4(atMost(channels, (uint4)UCHAR_MAX)));
    case CLK_UNSIGNED_INT16: return packed16(as_int4(atMost(channels, (uint4)USHRT_MAX)));
    case CLK_SIGNED_INT8: return packed8(saturated(channels, CHAR_MAX));
    case CLK_SIGNED_INT16: return packed16(saturated(channels, SHRT_MAX));
    default: return channels;
  }
}

__attribute__((noinline)) float4 __clscope_pixel_read_float(AnyImage image, int x, int y, int z, bool hasBorder) {
  const float4 channels = decodeFloats(image, fetchWords(image, x, y, z, hasBorder));
  return as_float4(toColour(image, as_uint4(channels), as_uint(1.0f)));
}

uint4 __clscope_pixel_read_integer(AnyImage image, int x, int y, int z, bool hasBorder) {
  return toColour(image, decodeIntegers(image, fetchWords(image, x, y, z, hasBorder)), 1);
}

void __clscope_pixel_write_float(AnyImage image, int x, int y, int z, float4 colour) {
  if (!isInside(image, x, y, z)) return;
  storeWords(image, pixelIndex(image, x, y, z), encodeFloats(image, as_float4(toChannels(image, as_uint4(colour)))));
}

void __clscope_pixel_write_integer(AnyImage image, int x, int y, int z, uint4 colour) {
  if (!isInside(image, x, y, z)) return;
  storeWords(image, pixelIndex(image, x, y, z), encodeIntegers(image, toChannels(image, colour)));
}

/// The two pixels that a coordinate lies between, and the share of the second.
typedef struct {
  int first;
  int second;
  float weight;
} Neighbours;

HELPER Neighbours neighbours(float coordinate, uint size, uint sampler) {
  const float centre = inPixels(coordinate, size, sampler) - 0.5f;
  const float first = __builtin_floorf(centre);
  return (Neighbours){wrapped((int)first, size, sampler), wrapped((int)first + 1, size, sampler), centre - first};
}

HELPER float4 blend(float4 first, float4 second, float weight) { return (1 - weight) * first + weight * second; }

HELPER float4 sampleRow(AnyImage image, Neighbours x, int y, int z, bool hasBorder) {
  return blend(__clscope_pixel_read_float(image, x.first, y, z, hasBorder),
               __clscope_pixel_read_float(image, x.second, y, z, hasBorder), x.weight);
}

HELPER float4 sampleSlice(AnyImage image, Neighbours x, Neighbours y, int z, bool hasBorder) {
  return blend(sampleRow(image, x, y.first, z, hasBorder), sampleRow(image, x, y.second, z, hasBorder), y.weight);
}

float4 __clscope_pixel_sample(AnyImage image, uint sampler, float3 position, int axes, int layer) {
  const bool border = hasBorder(sampler);
  const Neighbours x = neighbours(position.x, image->width, sampler);
  if (axes == 1) return sampleRow(image, x, 0, layer, border);
  const Neighbours y = neighbours(position.y, image->height, sampler);
  if (axes == 2) return sampleSlice(image, x, y, layer, border);
  const Neighbours z = neighbours(position.z, image->depth, sampler);
  return blend(sampleSlice(image, x, y, z.first, border), sampleSlice(image, x, y, z.second, border), z.weight);
}
