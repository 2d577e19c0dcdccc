#include "recording/compare/layout.h"

#include <CL/cl.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "support/text.h"

namespace clscope::recording {
namespace {

using enum Scalar;

struct ScalarType {
  std::string_view name;
  Scalar kind;
  uint64_t size;
  std::array<uint32_t, 2> channelTypes;
};

constexpr auto kScalarTypes = std::to_array<ScalarType>({
    {"char", Signed, 1, {CL_SIGNED_INT8, CL_SNORM_INT8}},
    {"uchar", Unsigned, 1, {CL_UNSIGNED_INT8, CL_UNORM_INT8}},
    {"short", Signed, 2, {CL_SIGNED_INT16, CL_SNORM_INT16}},
    {"ushort", Unsigned, 2, {CL_UNSIGNED_INT16, CL_UNORM_INT16}},
    {"int", Signed, 4, {CL_SIGNED_INT32}},
    {"uint", Unsigned, 4, {CL_UNSIGNED_INT32}},
    {"long", Signed, 8, {}},
    {"ulong", Unsigned, 8, {}},
    {"half", Float, 2, {CL_HALF_FLOAT}},
    {"float", Float, 4, {CL_FLOAT}},
    {"double", Float, 8, {}},
});

Layout vectorLayout(const ScalarType& type, uint64_t lanes, uint64_t size) {
  Layout layout{size, {}};
  for (uint64_t lane = 0; lane < lanes; ++lane) {
    layout.fields.push_back({lanes == 1 ? "" : laneName(lane, lanes), lane * type.size, type.kind, type.size});
  }
  return layout;
}

}  // namespace

std::string laneName(uint64_t lane, uint64_t lanes) {
  return lanes <= 4 ? std::string{'.', "xyzw"[lane]} : fmt::format(".s{:x}", lane);
}

std::optional<Layout> builtinLayout(std::string_view typeName) {
  if (typeName.ends_with('*')) typeName.remove_suffix(1);
  typeName = trim(typeName);
  for (const ScalarType& type : kScalarTypes) {
    if (!typeName.starts_with(type.name)) continue;
    for (const uint64_t lanes : {1, 2, 3, 4, 8, 16}) {
      if (typeName.substr(type.name.size()) != (lanes == 1 ? "" : std::to_string(lanes))) continue;
      return vectorLayout(type, lanes, std::bit_ceil(lanes) * type.size);
    }
  }
  return std::nullopt;
}

Layout pixelLayout(const Image& image) {
  const auto* type = std::ranges::find_if(kScalarTypes, [&](const ScalarType& each) {
    return image.channelType != 0 && std::ranges::count(each.channelTypes, image.channelType) != 0;
  });
  if (type == kScalarTypes.end() || image.pixelBytes < type->size || image.pixelBytes > 4 * type->size) return {};
  return vectorLayout(*type, image.pixelBytes / type->size, image.pixelBytes);
}

}  // namespace clscope::recording
