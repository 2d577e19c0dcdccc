#include "runtime/memory/svm.h"

#include <bit>

#include "icd/enqueue.h"
#include "icd/memory_rules.h"
#include "runtime/commands/actions.h"
#include "runtime/launch/mode.h"

namespace clscope::icd {
namespace {

using runtime::SvmBlock;
using FreeCallback = void (*)(cl_command_queue, cl_uint, void**, void*);

std::shared_ptr<SvmBlock> liveBlockAt(const void* pointer, const Context& context, const char* parameter) {
  requireNotNull(pointer, parameter);
  auto block = runtime::svmBlockAt(pointer);
  require(block != nullptr, CL_INVALID_VALUE, "{} does not point into a block from clSVMAlloc", parameter);
  require(!block->allocation->freedAt(), CL_INVALID_VALUE, "{} points into an SVM block that has been freed",
          parameter);
  require(block->context == &context, CL_INVALID_CONTEXT, "{} points into an SVM block of another context", parameter);
  return block;
}

std::shared_ptr<SvmBlock> blockToFree(const void* pointer, const Context& context, const char* parameter) {
  auto block = liveBlockAt(pointer, context, parameter);
  require(block->data() == pointer, CL_INVALID_VALUE, "{} points into the middle of an SVM block", parameter);
  return block;
}

/// The body of an SVM command, none of which OpenCL 1.2 has.
cl_int guardedSvmCommand(const char* call, cl_command_queue queue, const EventArguments& events, const auto& body) {
  return guardedEnqueue(call, queue, events, [&](Enqueue& enqueue) {
    requireVersion(200);
    body(enqueue);
  });
}

void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return guardedCreate(__func__, nullptr, [&] {
    requireVersion(200);
    const Context& context = unwrap<Context>(handle, "context");
    require((flags & CL_MEM_SVM_ATOMICS) == 0, CL_INVALID_VALUE,
            "flags has CL_MEM_SVM_ATOMICS, which the device does not support");
    const cl_svm_mem_flags unknown = flags & ~(kKernelAccessFlags | CL_MEM_SVM_FINE_GRAIN_BUFFER);
    require(unknown == 0, CL_INVALID_VALUE, "flags has the bits {:#x}, which are not for SVM", unknown);
    requireValidMemFlags(flags & kKernelAccessFlags);
    // Like malloc, it has no error code, and programs take NULL as the way to hold nothing.
    if (size == 0) failQuietly(CL_INVALID_VALUE);
    require(size <= Device::maxAllocationBytes(), CL_INVALID_VALUE, "size is {}, but the device's limit is {}", size,
            Device::maxAllocationBytes());
    require(alignment == 0 || std::has_single_bit(alignment), CL_INVALID_VALUE,
            "alignment is {}, which is not a power of two", alignment);
    return allocateSvm(context, flags, size, alignment, callSite());
  });
}

void clSVMFree(cl_context handle, void* pointer) {
  guarded(__func__, [&] {
    requireVersion(200);
    const Context& context = unwrap<Context>(handle, "context");
    if (pointer == nullptr) return;
    freeSvm(blockToFree(pointer, context, "svm_pointer"), callSite(), runtime::currentMode() != Mode::Fast);
  });
}

runtime::Command::Action freeAction(Enqueue& enqueue, const std::vector<void*>& pointers) {
  std::vector<std::shared_ptr<SvmBlock>> blocks;
  for (const void* pointer : pointers) {
    if (pointer != nullptr) blocks.push_back(blockToFree(pointer, enqueue.context(), "an entry of svm_pointers"));
  }
  return [blocks, freedAt = enqueue.command().enqueuedAt,
          quarantine = enqueue.command().mode != Mode::Fast](auto& /*checks*/) {
    for (const auto& block : blocks) freeSvm(block, freedAt, quarantine);
  };
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void** list, FreeCallback callback, void* userData,
                        cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guardedSvmCommand(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    requireList(count, list, "svm_pointers");
    std::vector<void*> pointers(list, list + count);
    const auto callBack = [=](auto& /*checks*/) mutable { callback(queue, count, pointers.data(), userData); };
    enqueue.submit(CL_COMMAND_SVM_FREE, callback != nullptr ? callBack : freeAction(enqueue, pointers));
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t size,
                          cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guardedSvmCommand(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    const MemoryView target = pointerRange(to, size, "dst_ptr");
    const MemoryView source = pointerRange(from, size, "src_ptr");
    require(target.start + size <= source.start || source.start + size <= target.start, CL_MEM_COPY_OVERLAP,
            "the {} bytes at dst_ptr and at src_ptr overlap", size);
    enqueue.submit(CL_COMMAND_SVM_MEMCPY, copyAction(target, source), blocking);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* pointer, const void* pattern, size_t patternSize, size_t size,
                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guardedSvmCommand(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    MemoryView target = pointerRange(pointer, size, "svm_ptr");
    enqueue.submit(CL_COMMAND_SVM_MEMFILL,
                   fillAction(std::move(target),
                              readFillPattern(pattern, patternSize, reinterpret_cast<uintptr_t>(pointer), size)));
  });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t size,
                       cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guardedSvmCommand(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    const auto block = liveBlockAt(pointer, enqueue.context(), "svm_ptr");
    require(size != 0, CL_INVALID_VALUE, "size is 0");
    MemoryView view = pointerRange(pointer, size, "svm_ptr");
    // The host may use fine-grained memory at any time, so mapping it claims nothing.
    if (block->isFineGrained) {
      enqueue.submit(CL_COMMAND_SVM_MAP, {}, blocking);
    } else {
      enqueue.submitMap(CL_COMMAND_SVM_MAP, block->mappings, std::move(view), flags, blocking);
    }
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint waitCount, const cl_event* waitList,
                         cl_event* event) {
  return guardedSvmCommand(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    const auto block = liveBlockAt(pointer, enqueue.context(), "svm_ptr");
    if (block->isFineGrained) {
      enqueue.submit(CL_COMMAND_SVM_UNMAP);
    } else {
      enqueue.submitUnmap(CL_COMMAND_SVM_UNMAP, block->mappings, pointer);
    }
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                              cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                              cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    requireVersion(210);
    require(count != 0 && pointers != nullptr, CL_INVALID_VALUE, "svm_pointers is empty");
    for (cl_uint i = 0; i < count; ++i) {
      liveBlockAt(pointers[i], enqueue.context(), "an entry of svm_pointers");
      pointerRange(pointers[i], sizes != nullptr ? sizes[i] : 0, "an entry of svm_pointers");
    }
    requireMigrationFlags(flags);
    enqueue.submit(CL_COMMAND_SVM_MIGRATE_MEM);
  });
}

}  // namespace

void addSvmCalls(cl_icd_dispatch& table) {
  table.clSVMAlloc = clSVMAlloc;
  table.clSVMFree = clSVMFree;
  table.clEnqueueSVMFree = clEnqueueSVMFree;
  table.clEnqueueSVMMemcpy = clEnqueueSVMMemcpy;
  table.clEnqueueSVMMemFill = clEnqueueSVMMemFill;
  table.clEnqueueSVMMap = clEnqueueSVMMap;
  table.clEnqueueSVMUnmap = clEnqueueSVMUnmap;
  table.clEnqueueSVMMigrateMem = clEnqueueSVMMigrateMem;
}

}  // namespace clscope::icd
