#include "compiler/kernel_layout.h"
#include "icd/enqueue.h"
#include "icd/info.h"
#include "icd/memory_rules.h"
#include "runtime/memory/transfer.h"

namespace clscope::icd {
namespace {

constexpr auto kMemInfo = std::to_array<InfoRow<MemObject>>({
    infoRow<cl_mem_object_type, &MemObject::type>(CL_MEM_TYPE),
    infoRow<cl_mem_flags, &MemObject::flags>(CL_MEM_FLAGS),
    infoRow<size_t, &MemObject::size>(CL_MEM_SIZE),
    infoRow<void*, &MemObject::hostPointer>(CL_MEM_HOST_PTR),
    infoRow<cl_uint, &MemObject::mapCount>(CL_MEM_MAP_COUNT),
    infoRow<cl_uint, &MemObject::referenceCount>(CL_MEM_REFERENCE_COUNT),
    infoRow<cl_context, &MemObject::context>(CL_MEM_CONTEXT),
    infoRow<cl_mem, &MemObject::parent>(CL_MEM_ASSOCIATED_MEMOBJECT),
    infoRow<size_t, &MemObject::offset>(CL_MEM_OFFSET),
    infoRow<cl_bool, &MemObject::usesSvm>(CL_MEM_USES_SVM_POINTER, 200),
    infoRow<std::vector<cl_mem_properties>, &MemObject::properties>(CL_MEM_PROPERTIES, 300),
});

cl_mem createBuffer(cl_context handle, MemObject::Description description) {
  Context& context = unwrap<Context>(handle, "context");
  const size_t size = description.size;
  requireValidMemFlags(description.flags);
  require(size > 0 && size <= Device::maxAllocationBytes(), CL_INVALID_BUFFER_SIZE,
          "size is {}, but must be between 1 and {}", size, Device::maxAllocationBytes());
  requireHostPointerFor(description.flags, description.hostPointer);
  const MemoryView host = description.hostPointer != nullptr
                              ? pointerRange(description.hostPointer, size, "host_ptr", CL_INVALID_BUFFER_SIZE)
                              : MemoryView();
  description.createdAt = callSite();

  const auto buffer = std::make_shared<MemObject>(context, std::move(description));
  if ((buffer->flags() & CL_MEM_COPY_HOST_PTR) != 0) copyBytes(buffer->view(0, size), host);
  return publish(buffer, buffer->region()->createdAt);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* hostPointer, cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    return createBuffer(context, {.flags = flags, .size = size, .hostPointer = hostPointer});
  });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t size, void* hostPointer, cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    return createBuffer(
        context,
        {.flags = flags, .size = size, .hostPointer = hostPointer, .properties = readMemProperties(properties)});
  });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    MemObject& parent = asBuffer(unwrap<MemObject>(handle, "buffer"), "buffer");
    require(parent.parent() == nullptr, CL_INVALID_MEM_OBJECT, "buffer is itself a sub-buffer");
    requireValidMemFlags(flags);
    require(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE,
            "buffer_create_type is {:#x}, not CL_BUFFER_CREATE_TYPE_REGION", type);
    requireNotNull(info, "buffer_create_info");
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(info);
    require(size != 0, CL_INVALID_BUFFER_SIZE, "the region's size is 0");
    bufferRange(parent, origin, size, "buffer");
    const cl_mem_flags inherited = inheritMemFlags(flags, parent.flags());
    require(origin % compiler::kBlockAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "the region's origin is {}, but must be a multiple of {} bytes (CL_DEVICE_MEM_BASE_ADDR_ALIGN)", origin,
            compiler::kBlockAlignment);

    const auto buffer = std::make_shared<MemObject>(
        parent.context(),
        MemObject::Description{
            .flags = inherited, .size = size, .parent = share(parent), .offset = origin, .createdAt = callSite()});
    return publish(buffer, buffer->region()->createdAt);
  });
}

cl_int clRetainMemObject(cl_mem memory) { return retainHandle(__func__, memory, MemObject::kType); }

cl_int clReleaseMemObject(cl_mem memory) { return releaseHandle(__func__, memory, MemObject::kType); }

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t capacity, void* value, size_t* size) {
  return guarded(__func__,
                 [&] { answerQuery(kMemInfo, unwrap<MemObject>(memory, "memobj"), name, {capacity, value, size}); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, void (*callback)(cl_mem, void*), void* userData) {
  return guarded(__func__, [&] {
    auto& memory = unwrap<MemObject>(handle, "memobj");
    require(callback != nullptr, CL_INVALID_VALUE, "pfn_notify is NULL");
    memory.onDestruction([=] { callback(handle, userData); });
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void* pointer, cl_uint waitCount,
                               const cl_event* waitList, cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    enqueue.submitUnmap(CL_COMMAND_UNMAP_MEM_OBJECT, enqueue.memory(memory, "memobj").mappings(), pointer);
  });
}

// The host and the device share their memory, so nothing moves.
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    require(count != 0 && objects != nullptr, CL_INVALID_VALUE, "mem_objects is empty");
    for (cl_mem object : std::span(objects, count)) enqueue.memory(object, "an entry of mem_objects");
    requireMigrationFlags(flags);
    enqueue.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS);
  });
}

}  // namespace

void addMemoryCalls(cl_icd_dispatch& table) {
  table.clCreateBuffer = clCreateBuffer;
  table.clCreateBufferWithProperties = clCreateBufferWithProperties;
  table.clCreateSubBuffer = clCreateSubBuffer;
  table.clRetainMemObject = clRetainMemObject;
  table.clReleaseMemObject = clReleaseMemObject;
  table.clGetMemObjectInfo = clGetMemObjectInfo;
  table.clSetMemObjectDestructorCallback = clSetMemObjectDestructorCallback;
  table.clEnqueueUnmapMemObject = clEnqueueUnmapMemObject;
  table.clEnqueueMigrateMemObjects = clEnqueueMigrateMemObjects;
}

}  // namespace clscope::icd
