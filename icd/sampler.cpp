#include "runtime/objects/sampler.h"

#include "icd/info.h"

namespace clscope::icd {
namespace {

using runtime::Sampler;

constexpr auto kSamplerInfo = std::to_array<InfoRow<Sampler>>({
    infoRow<cl_uint, &Sampler::referenceCount>(CL_SAMPLER_REFERENCE_COUNT),
    infoRow<cl_context, &Sampler::context>(CL_SAMPLER_CONTEXT),
    infoRow<cl_bool, &Sampler::normalizedCoordinates>(CL_SAMPLER_NORMALIZED_COORDS),
    infoRow<cl_addressing_mode, &Sampler::addressingMode>(CL_SAMPLER_ADDRESSING_MODE),
    infoRow<cl_filter_mode, &Sampler::filterMode>(CL_SAMPLER_FILTER_MODE),
    infoRow<std::vector<cl_sampler_properties>, &Sampler::properties>(CL_SAMPLER_PROPERTIES, 300),
});

void setProperty(Sampler& sampler, cl_sampler_properties name, cl_sampler_properties value) {
  const auto between = [&](cl_uint first, cl_uint last, const char* what) {
    require(first <= value && value <= last, CL_INVALID_VALUE, "{:#x} is not a valid {}", value, what);
    return static_cast<cl_uint>(value);
  };
  switch (name) {
    case CL_SAMPLER_NORMALIZED_COORDS:
      sampler.normalizedCoordinates = between(CL_FALSE, CL_TRUE, "choice of normalized coordinates");
      break;
    case CL_SAMPLER_ADDRESSING_MODE:
      sampler.addressingMode = between(CL_ADDRESS_NONE, CL_ADDRESS_MIRRORED_REPEAT, "addressing mode");
      break;
    case CL_SAMPLER_FILTER_MODE:
      sampler.filterMode = between(CL_FILTER_NEAREST, CL_FILTER_LINEAR, "filter mode");
      break;
    default: refuse(CL_INVALID_VALUE, "{:#x} is not a sampler property", name);
  }
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    const auto sampler = std::make_shared<Sampler>(unwrap<Context>(context, "context"));
    setProperty(*sampler, CL_SAMPLER_NORMALIZED_COORDS, normalized);
    setProperty(*sampler, CL_SAMPLER_ADDRESSING_MODE, addressing);
    setProperty(*sampler, CL_SAMPLER_FILTER_MODE, filter);
    return publish(sampler);
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties* properties,
                                         cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    requireVersion(200);
    const auto sampler = std::make_shared<Sampler>(unwrap<Context>(context, "context"));
    sampler->properties = readProperties(properties, CL_INVALID_VALUE,
                                         [&](auto name, auto value) { setProperty(*sampler, name, value); });
    return publish(sampler);
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return retainHandle(__func__, sampler, Sampler::kType); }

cl_int clReleaseSampler(cl_sampler sampler) { return releaseHandle(__func__, sampler, Sampler::kType); }

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t capacity, void* value, size_t* size) {
  return guarded(
      __func__, [&] { answerQuery(kSamplerInfo, unwrap<Sampler>(sampler, "sampler"), name, {capacity, value, size}); });
}

}  // namespace

void addSamplerCalls(cl_icd_dispatch& table) {
  table.clCreateSampler = clCreateSampler;
  table.clCreateSamplerWithProperties = clCreateSamplerWithProperties;
  table.clRetainSampler = clRetainSampler;
  table.clReleaseSampler = clReleaseSampler;
  table.clGetSamplerInfo = clGetSamplerInfo;
}

}  // namespace clscope::icd
