#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <array>

#include "compiler/kernel_info.h"
#include "runtime/nd_range.h"
#include "runtime/objects/device.h"

namespace clscope::icd {

/// What tells the types of image apart.
struct ImageType {
  cl_mem_object_type name;
  compiler::ImageShape shape;
  const char* kernelType;
  runtime::Size3 maxSize;  ///< In columns, rows and slices; 1 where the type has no such dimension.
  bool isArray = false;

  bool hasRows() const { return maxSize[1] > 1; }
  bool hasSlices() const { return maxSize[2] > 1; }
};

/// Null if the name is not that of an image type.
inline const ImageType* findImageType(cl_mem_object_type name) {
  using compiler::ImageShape;
  constexpr size_t kSize2D = runtime::Device::kMaxImage2DSize;
  constexpr size_t kSize3D = runtime::Device::kMaxImage3DSize;
  constexpr size_t kLayers = runtime::Device::kMaxImageLayers;
  constexpr size_t kPixels = runtime::Device::kMaxImageBufferPixels;
  static constexpr auto kTypes = std::to_array<ImageType>({
      {CL_MEM_OBJECT_IMAGE1D, ImageShape::Image1D, "image1d_t", {kSize2D, 1, 1}},
      {CL_MEM_OBJECT_IMAGE1D_BUFFER, ImageShape::Image1DBuffer, "image1d_buffer_t", {kPixels, 1, 1}},
      {CL_MEM_OBJECT_IMAGE1D_ARRAY, ImageShape::Image1DArray, "image1d_array_t", {kSize2D, 1, kLayers}, true},
      {CL_MEM_OBJECT_IMAGE2D, ImageShape::Image2D, "image2d_t", {kSize2D, kSize2D, 1}},
      {CL_MEM_OBJECT_IMAGE2D_ARRAY, ImageShape::Image2DArray, "image2d_array_t", {kSize2D, kSize2D, kLayers}, true},
      {CL_MEM_OBJECT_IMAGE3D, ImageShape::Image3D, "image3d_t", {kSize3D, kSize3D, kSize3D}},
  });
  const auto* found = std::ranges::find(kTypes, name, &ImageType::name);
  return found != kTypes.end() ? found : nullptr;
}

}  // namespace clscope::icd
