#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <vector>

namespace clscope::runtime {

/// Whether the specification allows this channel order with this channel type.
bool isValidImageFormat(const cl_image_format& format);
bool isSupportedImageFormat(const cl_image_format& format);
/// The same for every image type and kind of access.
std::vector<cl_image_format> supportedImageFormats();

/// These need a supported format. `color` is four floats, ints or uints, as the channel type demands.
size_t pixelBytes(const cl_image_format& format);
/// See abi::Image.
unsigned storedLanes(const cl_image_format& format);
std::vector<std::byte> packPixel(const cl_image_format& format, const void* color);

}  // namespace clscope::runtime
