#pragma once

#include "runtime/objects/context.h"

namespace clscope::runtime {

struct Sampler : ContextObject {
  static constexpr ObjectType kType = ObjectType::Sampler;

  explicit Sampler(Context& context) : ContextObject(kType, context) {}

  /// The same sampler as OpenCL C's CLK_* flags, whose addressing modes come in the API's order.
  uint32_t bits() const {
    constexpr uint32_t kFilterNearest = 0x10;
    constexpr uint32_t kFilterLinear = 0x20;
    return normalizedCoordinates | (addressingMode - CL_ADDRESS_NONE) << 1 |
           (filterMode == CL_FILTER_LINEAR ? kFilterLinear : kFilterNearest);
  }

  cl_bool normalizedCoordinates = CL_TRUE;
  cl_addressing_mode addressingMode = CL_ADDRESS_CLAMP;
  cl_filter_mode filterMode = CL_FILTER_NEAREST;
  std::vector<cl_sampler_properties> properties;
};

}  // namespace clscope::runtime
