// Images as the library sees them.
#pragma once

#include "library.h"

/// A pointer to a struct that is named like an opaque type stands for that type in a function's signature.
typedef constant struct ocl_image1d* Image1D;
typedef constant struct ocl_image1d_array* Image1DArray;
typedef constant struct ocl_image1d_buffer* Image1DBuffer;
typedef constant struct ocl_image2d* Image2D;
typedef constant struct ocl_image2d_array* Image2DArray;
typedef constant struct ocl_image3d* Image3D;
typedef constant struct ocl_sampler* Sampler;

typedef constant struct Image* AnyImage;

void __clscope_image_access(constant void* image, int x, int y, int z, int isWrite);

/// Outside the image, a read gives the border colour if `hasBorder` is set, else the nearest pixel.
float4 __clscope_pixel_read_float(AnyImage image, int x, int y, int z, bool hasBorder);
uint4 __clscope_pixel_read_integer(AnyImage image, int x, int y, int z, bool hasBorder);

/// Outside the image, a write does nothing.
void __clscope_pixel_write_float(AnyImage image, int x, int y, int z, float4 colour);
void __clscope_pixel_write_integer(AnyImage image, int x, int y, int z, uint4 colour);

/// Interpolates along the first `axes` coordinates. `layer` is the z of an image with fewer than three.
float4 __clscope_pixel_sample(AnyImage image, uint sampler, float3 position, int axes, int layer);

HELPER uint addressingOf(uint sampler) { return sampler & 0xe; }

HELPER bool hasBorder(uint sampler) { return addressingOf(sampler) == CLK_ADDRESS_CLAMP; }

/// A coordinate in pixels, once repetitions are undone. It lies at most two pixels outside the image.
HELPER float inPixels(float coordinate, uint size, uint sampler) {
  if (addressingOf(sampler) == CLK_ADDRESS_REPEAT) coordinate -= __builtin_floorf(coordinate);
  if (addressingOf(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) {
    coordinate = __builtin_fabsf(coordinate - 2 * __builtin_rintf(0.5f * coordinate));
  }
  if (sampler & CLK_NORMALIZED_COORDS_TRUE) coordinate *= (float)(int)size;
  return atMost(atLeast(coordinate, -2.0f), (float)(int)size + 2);
}

/// Brings an index that is at most one pixel outside back in, if the sampler repeats.
HELPER int wrapped(int index, int size, uint sampler) {
  if (addressingOf(sampler) != CLK_ADDRESS_REPEAT) return index;
  return index < 0 ? index + size : index >= size ? index - size : index;
}

HELPER int nearestIndex(float coordinate, uint size, uint sampler) {
  return wrapped((int)__builtin_floorf(inPixels(coordinate, size, sampler)), size, sampler);
}
