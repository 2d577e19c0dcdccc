// What loaders look up by name.

#include <CL/cl_layer.h>

#include <algorithm>
#include <cstring>

#include "recorder/layer.h"
#include "support/terminal.h"

using namespace clscope;

extern "C" {

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, size_t capacity, void* value, size_t* size) {
  const auto answer = [&](const auto& bytes) {
    if (value != nullptr && capacity < sizeof bytes) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, &bytes, sizeof bytes);
    if (size != nullptr) *size = sizeof bytes;
    return CL_SUCCESS;
  };
  if (name == CL_LAYER_API_VERSION) return answer(cl_layer_api_version{CL_LAYER_API_VERSION_100});
  return name == CL_LAYER_NAME ? answer("clscope record") : CL_INVALID_VALUE;
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint slots, const cl_icd_dispatch* target, cl_uint* ownSlots,
                                                  const cl_icd_dispatch** own) {
  static cl_icd_dispatch hooks;
  static std::atomic<bool> isTaken = false;
  if (target == nullptr || ownSlots == nullptr || own == nullptr) return CL_INVALID_VALUE;
  // A process may hold two loaders, but one table can lead to only one of them.
  if (isTaken.exchange(true)) {
    printWarning("this process has a second OpenCL loader, whose calls are not recorded");
    return CL_INVALID_OPERATION;
  }
  try {
    *ownSlots = std::min<cl_uint>(slots, sizeof hooks / sizeof(void*));
    std::memcpy(&recorder::next, target, *ownSlots * sizeof(void*));
    hooks = recorder::startLayer();
    *own = &hooks;
    return CL_SUCCESS;
  } catch (const std::exception& error) {
    printError(std::string("this process is not recorded: ") + error.what());
    return CL_INVALID_OPERATION;
  }
}

[[gnu::visibility("default")]] cl_int clInitLayerWithProperties(cl_uint slots, const cl_icd_dispatch* target,
                                                                cl_uint* ownSlots, const cl_icd_dispatch** own,
                                                                const cl_properties* /*properties*/) {
  return clInitLayer(slots, target, ownSlots, own);
}
}
