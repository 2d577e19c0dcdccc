// The image functions that users call. Each turns its coordinates into x, y and z, where z is also an array's layer.
#include "image.h"

HELPER int layerIndex(AnyImage image, int layer) { return atLeast(atMost(layer, (int)image->depth - 1), 0); }

HELPER int layerIndex(AnyImage image, float layer) {
  return (int)atMost(atLeast(__builtin_rintf(layer), 0.0f), (float)(int)(image->depth - 1));
}

/// `axes` counts the coordinates that the sampler applies to.
HELPER int3 sampledPixel(AnyImage image, uint sampler, int3 position, int axes) {
  return (int3)(position.xy, axes == 3 ? position.z : layerIndex(image, position.z));
}

HELPER int3 sampledPixel(AnyImage image, uint sampler, float3 position, int axes) {
  return (int3)(nearestIndex(position.x, image->width, sampler),
                axes >= 2 ? nearestIndex(position.y, image->height, sampler) : 0,
                axes == 3 ? nearestIndex(position.z, image->depth, sampler) : layerIndex(image, position.z));
}

HELPER void announceRead(AnyImage image, uint sampler, int3 pixel) {
  if (addressingOf(sampler) != CLK_ADDRESS_NONE) pixel = 0;
  __clscope_image_access(image, pixel.x, pixel.y, pixel.z, false);
}

HELPER float4 readFloat(AnyImage image, uint sampler, int3 pixel) {
  announceRead(image, sampler, pixel);
  return __clscope_pixel_read_float(image, pixel.x, pixel.y, pixel.z, hasBorder(sampler));
}

HELPER uint4 readInteger(AnyImage image, uint sampler, int3 pixel) {
  announceRead(image, sampler, pixel);
  return __clscope_pixel_read_integer(image, pixel.x, pixel.y, pixel.z, hasBorder(sampler));
}

HELPER float4 sampleFloat(AnyImage image, uint sampler, int3 position, int axes) {
  return readFloat(image, sampler, sampledPixel(image, sampler, position, axes));
}

HELPER float4 sampleFloat(AnyImage image, uint sampler, float3 position, int axes) {
  const int3 pixel = sampledPixel(image, sampler, position, axes);
  if ((sampler & CLK_FILTER_LINEAR) == 0) return readFloat(image, sampler, pixel);
  announceRead(image, sampler, pixel);
  return __clscope_pixel_sample(image, sampler, position, axes, pixel.z);
}

HELPER void write(AnyImage image, int3 pixel, float4 colour) {
  __clscope_image_access(image, pixel.x, pixel.y, pixel.z, true);
  __clscope_pixel_write_float(image, pixel.x, pixel.y, pixel.z, colour);
}

HELPER void write(AnyImage image, int3 pixel, uint4 colour) {
  __clscope_image_access(image, pixel.x, pixel.y, pixel.z, true);
  __clscope_pixel_write_integer(image, pixel.x, pixel.y, pixel.z, colour);
}

HELPER half4 toHalves(float4 colour) { return __builtin_convertvector(colour, half4); }

#define IMAGE ((AnyImage)image)
#define SAMPLER ((uint)(ulong)sampler)

#define DEFINE_ACCESS(Type, Coordinates, AXES, ...)                                                             \
  HELPER int3 pixelOf(Type image, Coordinates at) { return sampledPixel(IMAGE, 0, (int3)(__VA_ARGS__), AXES); } \
  BUILTIN float4 read_imagef(Type image, Coordinates at) { return readFloat(IMAGE, 0, pixelOf(image, at)); }    \
  BUILTIN half4 read_imageh(Type image, Coordinates at) { return toHalves(read_imagef(image, at)); }            \
  BUILTIN uint4 read_imageui(Type image, Coordinates at) { return readInteger(IMAGE, 0, pixelOf(image, at)); }  \
  BUILTIN int4 read_imagei(Type image, Coordinates at) { return as_int4(read_imageui(image, at)); }             \
  BUILTIN void write_imagef(Type image, Coordinates at, float4 c) { write(IMAGE, (int3)(__VA_ARGS__), c); }     \
  BUILTIN void write_imageui(Type image, Coordinates at, uint4 c) { write(IMAGE, (int3)(__VA_ARGS__), c); }     \
  BUILTIN void write_imagei(Type image, Coordinates at, int4 c) { write_imageui(image, at, as_uint4(c)); }      \
  BUILTIN void write_imageh(Type image, Coordinates at, half4 c) {                                              \
    write_imagef(image, at, __builtin_convertvector(c, float4));                                                \
  }                                                                                                             \
  BUILTIN int get_image_width(Type image) { return IMAGE->width; }                                              \
  BUILTIN int get_image_channel_data_type(Type image) { return IMAGE->channelType; }                            \
  BUILTIN int get_image_channel_order(Type image) { return IMAGE->channelOrder; }

#define DEFINE_SAMPLING(Type, Coordinates, Position, AXES, ...)                                      \
  BUILTIN float4 read_imagef(Type image, Sampler sampler, Coordinates at) {                          \
    return sampleFloat(IMAGE, SAMPLER, (Position)(__VA_ARGS__), AXES);                               \
  }                                                                                                  \
  BUILTIN half4 read_imageh(Type image, Sampler sampler, Coordinates at) {                           \
    return toHalves(read_imagef(image, sampler, at));                                                \
  }                                                                                                  \
  BUILTIN uint4 read_imageui(Type image, Sampler sampler, Coordinates at) {                          \
    return readInteger(IMAGE, SAMPLER, sampledPixel(IMAGE, SAMPLER, (Position)(__VA_ARGS__), AXES)); \
  }                                                                                                  \
  BUILTIN int4 read_imagei(Type image, Sampler sampler, Coordinates at) {                            \
    return as_int4(read_imageui(image, sampler, at));                                                \
  }

#define DEFINE_IMAGE(Type, LANES, AXES, ...)                 \
  DEFINE_ACCESS(Type, int##LANES, AXES, __VA_ARGS__)         \
  DEFINE_SAMPLING(Type, int##LANES, int3, AXES, __VA_ARGS__) \
  DEFINE_SAMPLING(Type, float##LANES, float3, AXES, __VA_ARGS__)

// The last three arguments are x, y and z in terms of the coordinates `at`.
DEFINE_ACCESS(Image1DBuffer, int, 1, at, 0, 0)
DEFINE_IMAGE(Image1D, , 1, at, 0, 0)
DEFINE_IMAGE(Image1DArray, 2, 1, at.x, 0, at.y)
DEFINE_IMAGE(Image2D, 2, 2, at.x, at.y, 0)
DEFINE_IMAGE(Image2DArray, 4, 2, at.x, at.y, at.z)
DEFINE_IMAGE(Image3D, 4, 3, at.x, at.y, at.z)

BUILTIN int get_image_height(Image2D image) { return IMAGE->height; }
BUILTIN int get_image_height(Image2DArray image) { return IMAGE->height; }
BUILTIN int get_image_height(Image3D image) { return IMAGE->height; }
BUILTIN int get_image_depth(Image3D image) { return IMAGE->depth; }
BUILTIN int2 get_image_dim(Image2D image) { return (int2)(IMAGE->width, IMAGE->height); }
BUILTIN int2 get_image_dim(Image2DArray image) { return (int2)(IMAGE->width, IMAGE->height); }
BUILTIN int4 get_image_dim(Image3D image) { return (int4)(IMAGE->width, IMAGE->height, IMAGE->depth, 0); }
BUILTIN size_t get_image_array_size(Image1DArray image) { return IMAGE->depth; }
BUILTIN size_t get_image_array_size(Image2DArray image) { return IMAGE->depth; }
