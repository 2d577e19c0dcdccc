#include "runtime/memory/image_format.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>

namespace clscope::runtime {
namespace {

enum class Encoding : uint8_t { Unorm, Snorm, Unsigned, Signed, Half, Float };

struct ChannelType {
  cl_channel_type name;
  size_t bytes;
  Encoding encoding;
};

constexpr auto kChannelTypes = std::to_array<ChannelType>({
    {CL_UNORM_INT8, 1, Encoding::Unorm},
    {CL_UNORM_INT16, 2, Encoding::Unorm},
    {CL_SNORM_INT8, 1, Encoding::Snorm},
    {CL_SNORM_INT16, 2, Encoding::Snorm},
    {CL_UNSIGNED_INT8, 1, Encoding::Unsigned},
    {CL_UNSIGNED_INT16, 2, Encoding::Unsigned},
    {CL_UNSIGNED_INT32, 4, Encoding::Unsigned},
    {CL_SIGNED_INT8, 1, Encoding::Signed},
    {CL_SIGNED_INT16, 2, Encoding::Signed},
    {CL_SIGNED_INT32, 4, Encoding::Signed},
    {CL_HALF_FLOAT, 2, Encoding::Half},
    {CL_FLOAT, 4, Encoding::Float},
});

bool anyType(const ChannelType& /*type*/) { return true; }
bool oneByte(const ChannelType& type) { return type.bytes == 1; }
bool readsAsFloat(const ChannelType& type) {
  return type.encoding != Encoding::Unsigned && type.encoding != Encoding::Signed;
}

constexpr std::string_view kLanesOfColor = "rgba";

struct ChannelOrder {
  cl_channel_order name;
  std::string_view components;  ///< In the order of memory.
  bool (*allows)(const ChannelType&);
};

constexpr auto kChannelOrders = std::to_array<ChannelOrder>({
    {CL_R, "r", anyType},
    {CL_A, "a", anyType},
    {CL_RG, "rg", anyType},
    {CL_RA, "ra", anyType},
    {CL_RGBA, "rgba", anyType},
    {CL_BGRA, "bgra", oneByte},
    {CL_ARGB, "argb", oneByte},
    {CL_INTENSITY, "r", readsAsFloat},
    {CL_LUMINANCE, "r", readsAsFloat},
});

template <class Row, size_t Size>
const Row* findRow(const std::array<Row, Size>& table, cl_uint name) {
  const auto* found = std::ranges::find(table, name, &Row::name);
  return found != table.end() ? found : nullptr;
}

uint32_t encodeNormalized(float value, float lowest, uint32_t scale) {
  if (std::isnan(value)) return 0;
  return static_cast<uint32_t>(std::lrint(std::clamp(value, lowest, 1.0F) * static_cast<float>(scale)));
}

/// The channel's value is in the low bytes of the result.
uint32_t encode(const ChannelType& type, uint32_t component) {
  const uint32_t unsignedMax = ~0U >> (32 - 8 * type.bytes);
  const auto signedMax = static_cast<int32_t>(unsignedMax / 2);
  const auto real = std::bit_cast<float>(component);
  switch (type.encoding) {
    case Encoding::Unorm: return encodeNormalized(real, 0, unsignedMax);
    case Encoding::Snorm: return encodeNormalized(real, -1, signedMax);
    case Encoding::Unsigned: return std::min(component, unsignedMax);
    case Encoding::Signed: return std::clamp(static_cast<int32_t>(component), -signedMax - 1, signedMax);
    case Encoding::Half: return cl_half_from_float(real, CL_HALF_RTE);
    case Encoding::Float: break;
  }
  return component;
}

}  // namespace

bool isValidImageFormat(const cl_image_format& format) {
  const cl_channel_type typeName = format.image_channel_data_type;
  const ChannelType* type = findRow(kChannelTypes, typeName);
  if (isSupportedImageFormat(format)) return true;
  switch (format.image_channel_order) {
    case CL_RGB:
    case CL_RGBx:
      return typeName == CL_UNORM_SHORT_565 || typeName == CL_UNORM_SHORT_555 || typeName == CL_UNORM_INT_101010;
    case CL_RGBA: return typeName == CL_UNORM_INT_101010_2;
    case CL_Rx:
    case CL_RGx: return type != nullptr;
    case CL_ABGR: return type != nullptr && oneByte(*type);
    case CL_DEPTH: return typeName == CL_UNORM_INT16 || typeName == CL_FLOAT;
    case CL_sRGB:
    case CL_sRGBx:
    case CL_sRGBA:
    case CL_sBGRA: return typeName == CL_UNORM_INT8;
    default: return false;
  }
}

bool isSupportedImageFormat(const cl_image_format& format) {
  const ChannelOrder* order = findRow(kChannelOrders, format.image_channel_order);
  const ChannelType* type = findRow(kChannelTypes, format.image_channel_data_type);
  return order != nullptr && type != nullptr && order->allows(*type);
}

std::vector<cl_image_format> supportedImageFormats() {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : kChannelOrders) {
    for (const ChannelType& type : kChannelTypes) {
      if (order.allows(type)) formats.push_back({order.name, type.name});
    }
  }
  return formats;
}

size_t pixelBytes(const cl_image_format& format) {
  return findRow(kChannelOrders, format.image_channel_order)->components.size() *
         findRow(kChannelTypes, format.image_channel_data_type)->bytes;
}

unsigned storedLanes(const cl_image_format& format) {
  unsigned lanes = 0;
  for (const char component : findRow(kChannelOrders, format.image_channel_order)->components)
    lanes |= 1U << kLanesOfColor.find(component);
  return lanes;
}

std::vector<std::byte> packPixel(const cl_image_format& format, const void* color) {
  const ChannelType& type = *findRow(kChannelTypes, format.image_channel_data_type);
  std::array<uint32_t, 4> components;
  std::memcpy(components.data(), color, sizeof components);

  std::vector<std::byte> pixel;
  for (const char component : findRow(kChannelOrders, format.image_channel_order)->components) {
    const uint32_t channel = encode(type, components.at(kLanesOfColor.find(component)));
    for (size_t byte = 0; byte < type.bytes; ++byte) pixel.push_back(static_cast<std::byte>(channel >> (8 * byte)));
  }
  return pixel;
}

}  // namespace clscope::runtime
