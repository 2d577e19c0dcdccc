// Ids and sizes, barriers, address spaces, async copies and printf.
#include "library.h"

HELPER uint localId(uint dimension) {
  if (dimension == 0) return __clscope_local_id(0);
  return dimension == 1 ? __clscope_local_id(1) : __clscope_local_id(2);
}

HELPER size_t idWithoutOffset(uint dimension) {
  return __clscope_group.id[dimension] * __clscope_launch.localSize[dimension] + localId(dimension);
}

BUILTIN uint get_work_dim(void) { return __clscope_launch.workDim; }
BUILTIN size_t get_global_size(uint d) { return d < 3 ? __clscope_launch.globalSize[d] : 1; }
BUILTIN size_t get_global_offset(uint d) { return d < 3 ? __clscope_launch.globalOffset[d] : 0; }
BUILTIN size_t get_global_id(uint d) { return d < 3 ? __clscope_launch.globalOffset[d] + idWithoutOffset(d) : 0; }
BUILTIN size_t get_local_size(uint d) { return d < 3 ? __clscope_group.size[d] : 1; }
BUILTIN size_t get_enqueued_local_size(uint d) { return d < 3 ? __clscope_launch.localSize[d] : 1; }
BUILTIN size_t get_local_id(uint d) { return d < 3 ? localId(d) : 0; }
BUILTIN size_t get_num_groups(uint d) { return d < 3 ? __clscope_launch.groupCount[d] : 1; }
BUILTIN size_t get_group_id(uint d) { return d < 3 ? __clscope_group.id[d] : 0; }
BUILTIN size_t get_local_linear_id(void) { return linearLocalId(); }

BUILTIN size_t get_global_linear_id(void) {
  constant U64* size = __clscope_launch.globalSize;
  return idWithoutOffset(0) + size[0] * (idWithoutOffset(1) + size[1] * idWithoutOffset(2));
}

// The front end has already put fences around a barrier whose scope is wider than the work-group.
BUILTIN void barrier(cl_mem_fence_flags flags) { __clscope_barrier(0, flags); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __clscope_barrier(0, flags); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) { __clscope_barrier(0, flags); }
BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __clscope_sub_group_barrier(0, flags); }
BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) { __clscope_sub_group_barrier(0, flags); }

/// The start of the work-group's local memory.
local char* __clscope_local_memory(void);

HELPER bool isLocal(const void* pointer) {
  return (U64)pointer - (U64)__clscope_local_memory() < __clscope_launch.localMemoryBytes;
}

HELPER bool isPrivate(const void* pointer) {
  return (U64)pointer - __clscope_group.privateBegin < __clscope_group.privateEnd - __clscope_group.privateBegin;
}

global void* __to_global(void* pointer) { return isLocal(pointer) || isPrivate(pointer) ? 0 : (global void*)pointer; }
local void* __to_local(void* pointer) { return isLocal(pointer) ? (local void*)pointer : 0; }
__private void* __to_private(void* pointer) { return isPrivate(pointer) ? (private void*)pointer : 0; }

BUILTIN cl_mem_fence_flags get_fence(void* pointer) {
  return isLocal(pointer) ? CLK_LOCAL_MEM_FENCE : isPrivate(pointer) ? 0 : CLK_GLOBAL_MEM_FENCE;
}

/// Each work-item copies its share, between the barriers of the copy and of the wait.
constant void* __clscope_async_copy(char* to, const char* from, ulong count, ulong toStride, ulong fromStride,
                                    ulong elementBytes, constant void* event) {
  for (ulong i = linearLocalId(); i < count; i += groupItemCount()) {
    char* target = to + i * toStride * elementBytes;
    const char* source = from + i * fromStride * elementBytes;
    if (elementBytes < sizeof(uint)) {
      for (ulong byte = 0; byte < elementBytes; ++byte) target[byte] = source[byte];
    } else {
      for (ulong word = 0; word < elementBytes / sizeof(uint); ++word) ((uint*)target)[word] = ((uint*)source)[word];
    }
  }
  return event != 0 ? event : (constant void*)1;
}

long __clscope_host_printf(U64 worker, U64 linearLocalId, constant char* format, private void* arguments);

int __clscope_printf(constant char* format, private void* arguments) {
  return __clscope_host_printf(__clscope_group.worker, linearLocalId(), format, arguments);
}

// These lie outside the files of their callers, so that the calls remain for the checks to see.
void __clscope_async_wait(int count, void* events) {}
void __clscope_image_access(constant void* image, int x, int y, int z, int isWrite) {}
