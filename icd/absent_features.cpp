// The calls of the features that the device does not have. A loader crashes on an empty slot, so each refuses.
#include <tuple>
#include <type_traits>

#include "icd/handles.h"

namespace clscope::icd {
namespace {

struct Absence {
  const char* call;
  const char* feature;
  cl_int code = CL_INVALID_OPERATION;
};

cl_int refuseAbsent(const Absence& absence) {
  return guarded(absence.call, [&] { refuse(absence.code, "the device does not support {}", absence.feature); });
}

/// Fills a slot with a function of its type. `Describe` is a lambda, so that each slot gets a function of its own.
template <class Describe, class Result, class... Arguments>
void fillSlot(Result (*&slot)(Arguments...), Describe /*describe*/) {
  slot = [](Arguments... arguments) -> Result {
    const cl_int code = refuseAbsent(Describe()());
    if constexpr (std::is_pointer_v<Result>) {
      cl_int* errorCode = std::get<sizeof...(Arguments) - 1>(std::tie(arguments...));
      if (errorCode != nullptr) *errorCode = code;
      return nullptr;
    } else {
      ((void)arguments, ...);
      return code;
    }
  };
}

/// The slots for Direct3D have no type outside Windows, and no loader there offers their calls.
cl_int refuseDirect3D() { return refuseAbsent({"a Direct3D call", "sharing with Direct3D"}); }

void addDirect3DSlots(cl_icd_dispatch& table) {
  for (void** slot :
       {&table.clGetDeviceIDsFromD3D10KHR, &table.clCreateFromD3D10BufferKHR, &table.clCreateFromD3D10Texture2DKHR,
        &table.clCreateFromD3D10Texture3DKHR, &table.clEnqueueAcquireD3D10ObjectsKHR,
        &table.clEnqueueReleaseD3D10ObjectsKHR, &table.clGetDeviceIDsFromD3D11KHR, &table.clCreateFromD3D11BufferKHR,
        &table.clCreateFromD3D11Texture2DKHR, &table.clCreateFromD3D11Texture3DKHR,
        &table.clEnqueueAcquireD3D11ObjectsKHR, &table.clEnqueueReleaseD3D11ObjectsKHR,
        &table.clGetDeviceIDsFromDX9MediaAdapterKHR, &table.clCreateFromDX9MediaSurfaceKHR,
        &table.clEnqueueAcquireDX9MediaSurfacesKHR, &table.clEnqueueReleaseDX9MediaSurfacesKHR}) {
    *slot = reinterpret_cast<void*>(refuseDirect3D);
  }
}

}  // namespace

#define CLSCOPE_ABSENT(call, ...) fillSlot(table.call, [] { return Absence{#call, __VA_ARGS__}; })

void addAbsentFeatures(cl_icd_dispatch& table) {
  CLSCOPE_ABSENT(clCreateSubDevices, "partitioning", CL_INVALID_VALUE);
  CLSCOPE_ABSENT(clCreateSubDevicesEXT, "partitioning", CL_INVALID_VALUE);
  CLSCOPE_ABSENT(clCreateProgramWithBuiltInKernels, "built-in kernels", CL_INVALID_VALUE);
  CLSCOPE_ABSENT(clEnqueueNativeKernel, "native kernels");
  CLSCOPE_ABSENT(clCreatePipe, "pipes");
  CLSCOPE_ABSENT(clGetPipeInfo, "pipes", CL_INVALID_MEM_OBJECT);
  CLSCOPE_ABSENT(clSetDefaultDeviceCommandQueue, "device-side enqueue");
  CLSCOPE_ABSENT(clCreateProgramWithIL, "SPIR-V");
  CLSCOPE_ABSENT(clSetProgramSpecializationConstant, "SPIR-V");
  CLSCOPE_ABSENT(clSetProgramReleaseCallback, "destructors of program-scope variables");

  CLSCOPE_ABSENT(clCreateFromGLBuffer, "sharing with OpenGL", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clCreateFromGLTexture, "sharing with OpenGL", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clCreateFromGLTexture2D, "sharing with OpenGL", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clCreateFromGLTexture3D, "sharing with OpenGL", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clCreateFromGLRenderbuffer, "sharing with OpenGL", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clCreateEventFromGLsyncKHR, "sharing with OpenGL", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clEnqueueAcquireGLObjects, "sharing with OpenGL", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clEnqueueReleaseGLObjects, "sharing with OpenGL", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clGetGLObjectInfo, "sharing with OpenGL", CL_INVALID_GL_OBJECT);
  CLSCOPE_ABSENT(clGetGLTextureInfo, "sharing with OpenGL", CL_INVALID_GL_OBJECT);
  CLSCOPE_ABSENT(clGetGLContextInfoKHR, "sharing with OpenGL");
  CLSCOPE_ABSENT(clCreateFromEGLImageKHR, "sharing with EGL");
  CLSCOPE_ABSENT(clCreateEventFromEGLSyncKHR, "sharing with EGL");
  CLSCOPE_ABSENT(clEnqueueAcquireEGLObjectsKHR, "sharing with EGL");
  CLSCOPE_ABSENT(clEnqueueReleaseEGLObjectsKHR, "sharing with EGL");
  addDirect3DSlots(table);
}

}  // namespace clscope::icd
