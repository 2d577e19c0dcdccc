#include "icd/enqueue.h"
#include "icd/info.h"

namespace clscope::icd {
namespace {

constexpr auto kQueueInfo = std::to_array<InfoRow<Queue>>({
    infoRow<cl_context, &Queue::context>(CL_QUEUE_CONTEXT),
    infoRow<cl_device_id, kDevice>(CL_QUEUE_DEVICE),
    infoRow<cl_uint, &Queue::referenceCount>(CL_QUEUE_REFERENCE_COUNT),
    infoRow<cl_command_queue_properties, &Queue::properties>(CL_QUEUE_PROPERTIES),
    // Only a queue on the device has a size.
    {CL_QUEUE_SIZE, 200, [](const Queue&) -> Answer { failQuietly(CL_INVALID_COMMAND_QUEUE); }},
    infoRow<cl_command_queue, nullptr>(CL_QUEUE_DEVICE_DEFAULT, 210),
    infoRow<std::vector<cl_queue_properties>, &Queue::propertyList>(CL_QUEUE_PROPERTIES_ARRAY, 300),
});

constexpr cl_command_queue_properties kHostProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

void requireHostProperties(cl_command_queue_properties properties) {
  require((properties & ~kHostProperties) == 0, CL_INVALID_VALUE, "{:#x} is not a valid queue property",
          properties & ~kHostProperties);
}

cl_command_queue createQueue(cl_context handle, cl_device_id device, cl_command_queue_properties properties,
                             std::vector<cl_queue_properties> propertyList) {
  Context& context = unwrap<Context>(handle, "context");
  unwrap<Device>(device, "device");
  requireHostProperties(properties);
  return publish(std::make_shared<Queue>(context, properties, std::move(propertyList)));
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] { return createQueue(context, device, properties, {}); });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* list, cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    requireVersion(200);
    cl_command_queue_properties properties = 0;
    bool hasSize = false;
    auto copy = readProperties(list, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
      require(name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE, CL_INVALID_VALUE, "{:#x} is not a queue property",
              name);
      if (name == CL_QUEUE_PROPERTIES) properties = value;
      hasSize |= name == CL_QUEUE_SIZE;
    });
    require((properties & CL_QUEUE_ON_DEVICE) == 0, CL_INVALID_QUEUE_PROPERTIES,
            "CL_QUEUE_ON_DEVICE is set, but the device does not support device-side enqueue");
    require(!hasSize, CL_INVALID_VALUE, "CL_QUEUE_SIZE is only for queues on the device");
    return createQueue(context, device, properties, std::move(copy));
  });
}

cl_int clRetainCommandQueue(cl_command_queue queue) { return retainHandle(__func__, queue, Queue::kType); }

cl_int clReleaseCommandQueue(cl_command_queue queue) { return releaseHandle(__func__, queue, Queue::kType); }

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t capacity, void* value,
                             size_t* size) {
  return guarded(
      __func__, [&] { answerQuery(kQueueInfo, unwrap<Queue>(queue, "command_queue"), name, {capacity, value, size}); });
}

cl_int clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties properties, cl_bool enable,
                                 cl_command_queue_properties* oldProperties) {
  return guarded(__func__, [&] {
    auto& queue = unwrap<Queue>(handle, "command_queue");
    requireHostProperties(properties);
    if (oldProperties != nullptr) *oldProperties = queue.properties();
    queue.setProperties(enable != CL_FALSE ? queue.properties() | properties : queue.properties() & ~properties);
  });
}

// Commands never wait to be flushed.
cl_int clFlush(cl_command_queue queue) {
  return guarded(__func__, [&] { unwrap<Queue>(queue, "command_queue"); });
}

cl_int clFinish(cl_command_queue queue) {
  return guarded(__func__, [&] { share(unwrap<Queue>(queue, "command_queue"))->finish(); });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                   cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event},
                        [](Enqueue& enqueue) { enqueue.submit(CL_COMMAND_MARKER); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                    cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event},
                        [](Enqueue& enqueue) { enqueue.submit(CL_COMMAND_BARRIER); });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return guardedEnqueue(__func__, queue, {0, nullptr, event}, [&](Enqueue& enqueue) {
    require(event != nullptr, CL_INVALID_VALUE, "event is NULL");
    enqueue.submit(CL_COMMAND_MARKER);
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return guardedEnqueue(__func__, queue, {}, [](Enqueue& enqueue) { enqueue.submit(CL_COMMAND_BARRIER); });
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  const char* call = __func__;
  return guarded(call, [&] {
    unwrap<Queue>(queue, "command_queue");
    unwrapEvents(count, events);
    Enqueue(call, queue, {count, events, nullptr}).submit(CL_COMMAND_BARRIER);
  });
}

}  // namespace

void addQueueCalls(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = clCreateCommandQueue;
  table.clCreateCommandQueueWithProperties = clCreateCommandQueueWithProperties;
  table.clRetainCommandQueue = clRetainCommandQueue;
  table.clReleaseCommandQueue = clReleaseCommandQueue;
  table.clGetCommandQueueInfo = clGetCommandQueueInfo;
  table.clSetCommandQueueProperty = clSetCommandQueueProperty;
  table.clFlush = clFlush;
  table.clFinish = clFinish;
  table.clEnqueueMarkerWithWaitList = clEnqueueMarkerWithWaitList;
  table.clEnqueueBarrierWithWaitList = clEnqueueBarrierWithWaitList;
  table.clEnqueueMarker = clEnqueueMarker;
  table.clEnqueueBarrier = clEnqueueBarrier;
  table.clEnqueueWaitForEvents = clEnqueueWaitForEvents;
}

}  // namespace clscope::icd
