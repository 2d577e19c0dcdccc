// Memory that the program leaves unwritten is created full of zeros, so that it reads the same in every run.

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "recorder/layer.h"
#include "recorder/tracked_memory.h"

namespace clscope::recorder {
namespace {

constexpr size_t kLargestPixelBytes = 16;

/// Calls create(flags, hostPointer). `bytes` is at least the object's size, or 0 if it has storage already.
cl_mem createObject(cl_mem_flags flags, void* hostPointer, size_t bytes, const auto& create) {
  const bool isUnwritten =
      bytes != 0 && hostPointer == nullptr && (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) == 0;
  // A large block from calloc takes no memory while it is only read.
  const bool needsZeros = isUnwritten && !plan().isOnEmulator;
  const std::unique_ptr<void, decltype(&std::free)> zeros(needsZeros ? std::calloc(bytes, 1) : nullptr, std::free);
  cl_mem object = zeros ? create(flags | CL_MEM_COPY_HOST_PTR, zeros.get()) : create(flags, hostPointer);
  if (object == nullptr) return nullptr;
  attempt([&] {
    trackObject(object, isUnwritten, zeros != nullptr);
    if ((flags & CL_MEM_USE_HOST_PTR) != 0) noteWholeWrite(findSvm(hostPointer));
  });
  return object;
}

size_t imageBytes(size_t width, size_t height, size_t depth) {
  size_t bytes = kLargestPixelBytes;
  for (const size_t extent : {width, height, depth}) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) return 0;
  }
  return bytes;
}

size_t imageBytes(const cl_image_desc* image) {
  if (image == nullptr || image->buffer != nullptr || image->image_row_pitch != 0 || image->image_slice_pitch != 0) {
    return 0;
  }
  switch (image->image_type) {
    case CL_MEM_OBJECT_IMAGE1D: return imageBytes(image->image_width, 1, 1);
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return imageBytes(image->image_width, image->image_array_size, 1);
    case CL_MEM_OBJECT_IMAGE2D: return imageBytes(image->image_width, image->image_height, 1);
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return imageBytes(image->image_width, image->image_height, image->image_array_size);
    case CL_MEM_OBJECT_IMAGE3D: return imageBytes(image->image_width, image->image_height, image->image_depth);
    default: return 0;
  }
}

/// Properties bring in memory from outside.
bool isPlain(const cl_mem_properties* properties) { return properties == nullptr || properties[0] == 0; }

void addBufferHooks(cl_icd_dispatch& hooks) {
  hooks.clCreateBuffer = [](cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* code) {
    return createObject(flags, host, size, [&](cl_mem_flags withFlags, void* from) {
      return next.clCreateBuffer(context, withFlags, size, from, code);
    });
  };
  hooks.clCreateBufferWithProperties = [](cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                          size_t size, void* host, cl_int* code) {
    return createObject(flags, host, isPlain(properties) ? size : 0, [&](cl_mem_flags withFlags, void* from) {
      return next.clCreateBufferWithProperties(context, properties, withFlags, size, from, code);
    });
  };
  hooks.clCreateSubBuffer = [](auto... arguments) {
    return createObject(0, nullptr, 0, [&](cl_mem_flags, void*) { return next.clCreateSubBuffer(arguments...); });
  };
  hooks.clGetMemObjectInfo = [](cl_mem object, cl_mem_info name, size_t capacity, void* value, size_t* size) {
    const cl_int code = next.clGetMemObjectInfo(object, name, capacity, value, size);
    const Tracked memory =
        code == CL_SUCCESS && name == CL_MEM_FLAGS && value != nullptr ? findObject(object) : nullptr;
    if (memory && memory->storage->gainedCopyFlag) *static_cast<cl_mem_flags*>(value) &= ~CL_MEM_COPY_HOST_PTR;
    return code;
  };
  hooks.clEnqueueMigrateMemObjects = [](cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                        cl_mem_migration_flags flags, auto... rest) {
    return next.clEnqueueMigrateMemObjects(queue, count, objects, flags & ~CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED,
                                           rest...);
  };
}

void addImageHooks(cl_icd_dispatch& hooks) {
  hooks.clCreateImage = [](cl_context context, cl_mem_flags flags, const cl_image_format* format,
                           const cl_image_desc* image, void* host, cl_int* code) {
    return createObject(flags, host, imageBytes(image), [&](cl_mem_flags withFlags, void* from) {
      return next.clCreateImage(context, withFlags, format, image, from, code);
    });
  };
  hooks.clCreateImageWithProperties = [](cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                         const cl_image_format* format, const cl_image_desc* image, void* host,
                                         cl_int* code) {
    return createObject(
        flags, host, isPlain(properties) ? imageBytes(image) : 0, [&](cl_mem_flags withFlags, void* from) {
          return next.clCreateImageWithProperties(context, properties, withFlags, format, image, from, code);
        });
  };
  hooks.clCreateImage2D = [](cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                             size_t height, size_t pitch, void* host, cl_int* code) {
    return createObject(flags, host, pitch == 0 ? imageBytes(width, height, 1) : 0,
                        [&](cl_mem_flags withFlags, void* from) {
                          return next.clCreateImage2D(context, withFlags, format, width, height, pitch, from, code);
                        });
  };
  hooks.clCreateImage3D = [](cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                             size_t height, size_t depth, size_t pitch, size_t slicePitch, void* host, cl_int* code) {
    const size_t bytes = pitch == 0 && slicePitch == 0 ? imageBytes(width, height, depth) : 0;
    return createObject(flags, host, bytes, [&](cl_mem_flags withFlags, void* from) {
      return next.clCreateImage3D(context, withFlags, format, width, height, depth, pitch, slicePitch, from, code);
    });
  };
}

void fillWithZeros(cl_context context, cl_svm_mem_flags flags, void* block, size_t size) {
  const auto devices = queryList<cl_device_id>(next.clGetContextInfo, context, CL_CONTEXT_DEVICES);
  if ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0) {
    std::memset(block, 0, size);
  } else if (cl_command_queue queue = next.clCreateCommandQueue(context, devices.at(0), 0, nullptr)) {
    const char zero = 0;
    next.clEnqueueSVMMemFill(queue, block, &zero, 1, size, 0, nullptr, nullptr);
    next.clFinish(queue);
    next.clReleaseCommandQueue(queue);
  }
}

void addSvmHooks(cl_icd_dispatch& hooks) {
  hooks.clSVMAlloc = [](cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    void* block = next.clSVMAlloc(context, flags, size, alignment);
    if (block == nullptr) return block;
    attempt([&] {
      if (!plan().isOnEmulator) fillWithZeros(context, flags, block, size);
      trackSvm(block, size, flags);
    });
    return block;
  };
  hooks.clSVMFree = [](cl_context context, void* block) {
    forgetSvm(block);
    next.clSVMFree(context, block);
  };
  hooks.clEnqueueSVMFree = [](cl_command_queue queue, cl_uint count, void** blocks, auto callback, auto... rest) {
    if (callback == nullptr && blocks != nullptr) std::for_each_n(blocks, count, forgetSvm);
    return next.clEnqueueSVMFree(queue, count, blocks, callback, rest...);
  };
}

}  // namespace

void addMemoryHooks(cl_icd_dispatch& hooks) {
  addBufferHooks(hooks);
  addImageHooks(hooks);
  addSvmHooks(hooks);
}

}  // namespace clscope::recorder
