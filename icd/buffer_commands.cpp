#include "icd/enqueue.h"
#include "icd/memory_rules.h"
#include "runtime/commands/actions.h"

namespace clscope::icd {
namespace {

/// One side of a rectangular copy, as the user gave it.
struct RectArguments {
  const char* side;  ///< How its parameters' names start.
  const size_t* origin;
  size_t rowPitch;
  size_t slicePitch;
};

struct Rect {
  Size3 extent;
  size_t rowPitch;
  size_t slicePitch;
  size_t offset;

  size_t bytes() const { return spannedBytes(extent, rowPitch, slicePitch); }
};

Rect readRect(const RectArguments& arguments, const size_t* region) {
  const Size3 extent = readRegion(region);
  require(arguments.origin != nullptr, CL_INVALID_VALUE, "{}_origin is NULL", arguments.side);
  const size_t rowPitch = arguments.rowPitch != 0 ? arguments.rowPitch : extent[0];
  require(rowPitch >= extent[0], CL_INVALID_VALUE, "{}_row_pitch is {}, less than the {} bytes of a row",
          arguments.side, rowPitch, extent[0]);
  const size_t sliceBytes = saturatedProduct(extent[1], rowPitch);
  const size_t slicePitch = arguments.slicePitch != 0 ? arguments.slicePitch : sliceBytes;
  require(slicePitch >= sliceBytes, CL_INVALID_VALUE, "{}_slice_pitch is {}, less than the {} bytes of a slice",
          arguments.side, slicePitch, sliceBytes);
  const size_t offset = saturatedSum(
      arguments.origin[0],
      saturatedSum(saturatedProduct(arguments.origin[1], rowPitch), saturatedProduct(arguments.origin[2], slicePitch)));
  return {extent, rowPitch, slicePitch, offset};
}

MemoryView bufferRect(const MemObject& buffer, const Rect& rect, const char* parameter) {
  return bufferRange(buffer, rect.offset, rect.bytes(), parameter).asBox(rect.extent, rect.rowPitch, rect.slicePitch);
}

MemoryView hostRect(const void* pointer, const Rect& rect) {
  MemoryView view = pointerRange(pointer, saturatedSum(rect.offset, rect.bytes()), "ptr");
  view.start += rect.offset;
  return view.asBox(rect.extent, rect.rowPitch, rect.slicePitch);
}

MemObject& bufferForHost(Enqueue& enqueue, cl_mem handle, cl_map_flags access) {
  MemObject& buffer = enqueue.buffer(handle, "buffer");
  requireHostAccess(buffer, access);
  return buffer;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    MemoryView source = bufferRange(bufferForHost(enqueue, buffer, CL_MAP_READ), offset, size, "buffer");
    enqueue.submit(CL_COMMAND_READ_BUFFER, copyAction(pointerRange(pointer, size, "ptr"), std::move(source)), blocking);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    MemoryView target = bufferRange(bufferForHost(enqueue, buffer, CL_MAP_WRITE), offset, size, "buffer");
    enqueue.submit(CL_COMMAND_WRITE_BUFFER, copyAction(std::move(target), pointerRange(pointer, size, "ptr")),
                   blocking);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset,
                           size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    MemoryView source = bufferRange(enqueue.buffer(from, "src_buffer"), fromOffset, size, "src_buffer");
    MemoryView target = bufferRange(enqueue.buffer(to, "dst_buffer"), toOffset, size, "dst_buffer");
    requireNoOverlap(target, source);
    enqueue.submit(CL_COMMAND_COPY_BUFFER, copyAction(std::move(target), std::move(source)));
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* bufferOrigin,
                               const size_t* hostOrigin, const size_t* region, size_t bufferRowPitch,
                               size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch, void* pointer,
                               cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    const MemObject& object = bufferForHost(enqueue, buffer, CL_MAP_READ);
    const Rect source = readRect({"buffer", bufferOrigin, bufferRowPitch, bufferSlicePitch}, region);
    const Rect target = readRect({"host", hostOrigin, hostRowPitch, hostSlicePitch}, region);
    enqueue.submit(CL_COMMAND_READ_BUFFER_RECT,
                   copyAction(hostRect(pointer, target), bufferRect(object, source, "buffer")), blocking);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* bufferOrigin,
                                const size_t* hostOrigin, const size_t* region, size_t bufferRowPitch,
                                size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch,
                                const void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    const MemObject& object = bufferForHost(enqueue, buffer, CL_MAP_WRITE);
    const Rect target = readRect({"buffer", bufferOrigin, bufferRowPitch, bufferSlicePitch}, region);
    const Rect source = readRect({"host", hostOrigin, hostRowPitch, hostSlicePitch}, region);
    enqueue.submit(CL_COMMAND_WRITE_BUFFER_RECT,
                   copyAction(bufferRect(object, target, "buffer"), hostRect(pointer, source)), blocking);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* fromOrigin,
                               const size_t* toOrigin, const size_t* region, size_t fromRowPitch, size_t fromSlicePitch,
                               size_t toRowPitch, size_t toSlicePitch, cl_uint waitCount, const cl_event* waitList,
                               cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    const MemObject& fromBuffer = enqueue.buffer(from, "src_buffer");
    const MemObject& toBuffer = enqueue.buffer(to, "dst_buffer");
    MemoryView source =
        bufferRect(fromBuffer, readRect({"src", fromOrigin, fromRowPitch, fromSlicePitch}, region), "src_buffer");
    MemoryView target =
        bufferRect(toBuffer, readRect({"dst", toOrigin, toRowPitch, toSlicePitch}, region), "dst_buffer");
    require(from != to || source.rowPitch == target.rowPitch || source.slicePitch == target.slicePitch,
            CL_INVALID_VALUE, "the copy is within one buffer, but its row pitches and its slice pitches both differ");
    requireNoOverlap(target, source);
    enqueue.submit(CL_COMMAND_COPY_BUFFER_RECT, copyAction(std::move(target), std::move(source)));
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternSize,
                           size_t offset, size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    MemoryView target = bufferRange(enqueue.buffer(buffer, "buffer"), offset, size, "buffer");
    enqueue.submit(CL_COMMAND_FILL_BUFFER,
                   fillAction(std::move(target), readFillPattern(pattern, patternSize, offset, size)));
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* event, cl_int* errorCode) {
  return guardedMap(__func__, queue, {waitCount, waitList, event}, errorCode, [&](Enqueue& enqueue) {
    MemObject& buffer = bufferForHost(enqueue, handle, flags);
    require(size != 0, CL_INVALID_VALUE, "size is 0");
    return enqueue.submitMap(CL_COMMAND_MAP_BUFFER, buffer.mappings(), bufferRange(buffer, offset, size, "buffer"),
                             flags, blocking);
  });
}

}  // namespace

void addBufferCommands(cl_icd_dispatch& table) {
  table.clEnqueueReadBuffer = clEnqueueReadBuffer;
  table.clEnqueueWriteBuffer = clEnqueueWriteBuffer;
  table.clEnqueueCopyBuffer = clEnqueueCopyBuffer;
  table.clEnqueueReadBufferRect = clEnqueueReadBufferRect;
  table.clEnqueueWriteBufferRect = clEnqueueWriteBufferRect;
  table.clEnqueueCopyBufferRect = clEnqueueCopyBufferRect;
  table.clEnqueueFillBuffer = clEnqueueFillBuffer;
  table.clEnqueueMapBuffer = clEnqueueMapBuffer;
}

}  // namespace clscope::icd
