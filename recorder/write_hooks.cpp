// Notes which bytes the program writes by commands other than launches. In doubt, bytes count as written.

#include "recorder/events.h"
#include "recorder/layer.h"
#include "recorder/tracked_memory.h"

namespace clscope::recorder {
namespace {

using Queue = cl_command_queue;
using Sizes = const size_t*;

/// Returns the code.
cl_int ifAccepted(cl_int code, const std::function<void()>& note) {
  if (code == CL_SUCCESS) attempt(note);
  return code;
}

uint64_t offsetIn(const Tracked& block, const void* address) { return block ? block->offsetOf(address) : 0; }

/// Any host pointer may lie in an SVM block.
void noteSvmWrite(const void* address, size_t size) {
  const Tracked block = findSvm(address);
  noteWrite(block, offsetIn(block, address), size);
}

/// A command that is held back may yet write the source.
void noteCopyInOrder(const Tracked& source, uint64_t sourceOffset, const Tracked& target, uint64_t offset,
                     size_t size) {
  noteCopy(mayCommandsWait() ? nullptr : source, sourceOffset, target, offset, size);
}

void noteRectangle(cl_mem buffer, Sizes origin, Sizes region, size_t rowPitch, size_t slicePitch) {
  const Tracked memory = findObject(buffer);
  if (rowPitch == 0) rowPitch = region[0];
  if (slicePitch == 0) slicePitch = rowPitch * region[1];
  for (size_t slice = origin[2]; slice < origin[2] + region[2]; ++slice) {
    for (size_t row = origin[1]; row < origin[1] + region[1]; ++row) {
      noteWrite(memory, slice * slicePitch + row * rowPitch + origin[0], region[0]);
    }
  }
}

/// A mapping that discards the contents would show whatever the driver's memory held.
cl_map_flags keepingContents(cl_map_flags flags) {
  return flags == CL_MAP_WRITE_INVALIDATE_REGION ? CL_MAP_WRITE : flags;
}

bool mayWrite(cl_map_flags flags) { return flags != CL_MAP_READ; }

void addBufferWrites(cl_icd_dispatch& hooks) {
  hooks.clEnqueueWriteBuffer = [](Queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                                  auto... rest) {
    return ifAccepted(next.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, rest...),
                      [&] { noteWrite(findObject(buffer), offset, size); });
  };
  hooks.clEnqueueFillBuffer = [](Queue queue, cl_mem buffer, const void* pattern, size_t patternSize, size_t offset,
                                 size_t size, auto... rest) {
    return ifAccepted(next.clEnqueueFillBuffer(queue, buffer, pattern, patternSize, offset, size, rest...),
                      [&] { noteWrite(findObject(buffer), offset, size); });
  };
  hooks.clEnqueueCopyBuffer = [](Queue queue, cl_mem source, cl_mem target, size_t from, size_t to, size_t size,
                                 auto... rest) {
    return ifAccepted(next.clEnqueueCopyBuffer(queue, source, target, from, to, size, rest...),
                      [&] { noteCopyInOrder(findObject(source), from, findObject(target), to, size); });
  };
  hooks.clEnqueueWriteBufferRect = [](Queue queue, cl_mem buffer, cl_bool blocking, Sizes origin, Sizes hostOrigin,
                                      Sizes region, size_t rowPitch, size_t slicePitch, auto... rest) {
    return ifAccepted(next.clEnqueueWriteBufferRect(queue, buffer, blocking, origin, hostOrigin, region, rowPitch,
                                                    slicePitch, rest...),
                      [&] { noteRectangle(buffer, origin, region, rowPitch, slicePitch); });
  };
  hooks.clEnqueueCopyBufferRect = [](Queue queue, cl_mem source, cl_mem target, Sizes from, Sizes to, Sizes region,
                                     size_t fromRow, size_t fromSlice, size_t toRow, size_t toSlice, auto... rest) {
    return ifAccepted(next.clEnqueueCopyBufferRect(queue, source, target, from, to, region, fromRow, fromSlice, toRow,
                                                   toSlice, rest...),
                      [&] { noteRectangle(target, to, region, toRow, toSlice); });
  };
  hooks.clEnqueueMapBuffer = [](Queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                                size_t size, auto... rest) {
    noteMapping(findObject(buffer));
    void* mapped = next.clEnqueueMapBuffer(queue, buffer, blocking, keepingContents(flags), offset, size, rest...);
    if (mapped != nullptr && mayWrite(flags)) attempt([&] { noteWrite(findObject(buffer), offset, size); });
    return mapped;
  };
  hooks.clEnqueueNativeKernel = [](Queue queue, auto function, void* arguments, size_t size, cl_uint count,
                                   const cl_mem* buffers, auto... rest) {
    return ifAccepted(next.clEnqueueNativeKernel(queue, function, arguments, size, count, buffers, rest...), [&] {
      for (cl_mem buffer : std::span(buffers, count)) noteWholeWrite(findObject(buffer));
    });
  };
}

/// For a call that writes some of the object that is its argument number `Place`.
template <auto Call, size_t Place>
void addWholeWrite(cl_icd_dispatch& hooks) {
  hooks.*Call = [](auto... arguments) {
    return ifAccepted((next.*Call)(arguments...),
                      [&] { noteWholeWrite(findObject(std::get<Place>(std::tie(arguments...)))); });
  };
}

void addImageWrites(cl_icd_dispatch& hooks) {
  addWholeWrite<&cl_icd_dispatch::clEnqueueWriteImage, 1>(hooks);
  addWholeWrite<&cl_icd_dispatch::clEnqueueFillImage, 1>(hooks);
  addWholeWrite<&cl_icd_dispatch::clEnqueueCopyImage, 2>(hooks);
  addWholeWrite<&cl_icd_dispatch::clEnqueueCopyBufferToImage, 2>(hooks);
  addWholeWrite<&cl_icd_dispatch::clEnqueueCopyImageToBuffer, 2>(hooks);
  hooks.clEnqueueMapImage = [](Queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags, auto... rest) {
    void* mapped = next.clEnqueueMapImage(queue, image, blocking, keepingContents(flags), rest...);
    if (mapped != nullptr && mayWrite(flags)) attempt([&] { noteWholeWrite(findObject(image)); });
    return mapped;
  };
}

void addSvmWrites(cl_icd_dispatch& hooks) {
  hooks.clEnqueueSVMMemcpy = [](Queue queue, cl_bool blocking, void* to, const void* from, size_t size, auto... rest) {
    return ifAccepted(next.clEnqueueSVMMemcpy(queue, blocking, to, from, size, rest...), [&] {
      const Tracked source = findSvm(from);
      const Tracked target = findSvm(to);
      noteCopyInOrder(source, offsetIn(source, from), target, offsetIn(target, to), size);
    });
  };
  hooks.clEnqueueSVMMemFill = [](Queue queue, void* to, const void* pattern, size_t patternSize, size_t size,
                                 auto... rest) {
    return ifAccepted(next.clEnqueueSVMMemFill(queue, to, pattern, patternSize, size, rest...),
                      [&] { noteSvmWrite(to, size); });
  };
  hooks.clEnqueueSVMMap = [](Queue queue, cl_bool blocking, cl_map_flags flags, void* to, size_t size, auto... rest) {
    return ifAccepted(next.clEnqueueSVMMap(queue, blocking, keepingContents(flags), to, size, rest...),
                      [&] { noteSvmWrite(to, mayWrite(flags) ? size : 0); });
  };
  hooks.clEnqueueReadBuffer = [](Queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, void* to,
                                 auto... rest) {
    return ifAccepted(next.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, to, rest...),
                      [&] { noteSvmWrite(to, size); });
  };
}

}  // namespace

void addWriteHooks(cl_icd_dispatch& hooks) {
  addBufferWrites(hooks);
  addImageWrites(hooks);
  addSvmWrites(hooks);
}

}  // namespace clscope::recorder
