#include "icd/enqueue.h"
#include "icd/image_types.h"
#include "icd/memory_rules.h"
#include "runtime/commands/actions.h"

namespace clscope::icd {
namespace {

/// The API counts the layers of a 1-D array in its second dimension, where the runtime has rows.
Size3 inApiOrder(const Image& image, Size3 values) {
  if (image.type() == CL_MEM_OBJECT_IMAGE1D_ARRAY) std::swap(values[1], values[2]);
  return values;
}

MemoryView imageBox(const Image& image, const size_t* originArgument, const size_t* region, const char* parameter) {
  const Size3 origin = readSize3(originArgument, "the origin");
  const Size3 size = readRegion(region);
  const Size3 limit = inApiOrder(image, image.layout().size);
  for (size_t d = 0; d < 3; ++d) {
    require(saturatedSum(origin[d], size[d]) <= limit[d], CL_INVALID_VALUE,
            "in dimension {}, {} pixels from {} do not fit in {}, which has {}", d, size[d], origin[d], parameter,
            limit[d]);
  }
  return image.box(inApiOrder(image, origin), inApiOrder(image, size));
}

/// The host's side of a read or write of `pixels`.
MemoryView hostBox(const void* pointer, const MemoryView& pixels, size_t rowPitch, size_t slicePitch) {
  const Size3& extent = pixels.extent;
  if (rowPitch == 0) rowPitch = extent[0];
  require(rowPitch >= extent[0], CL_INVALID_VALUE, "the row pitch is {}, less than the {} bytes of a row", rowPitch,
          extent[0]);
  const size_t sliceBytes = saturatedProduct(rowPitch, extent[1]);
  if (slicePitch == 0) slicePitch = sliceBytes;
  require(slicePitch >= sliceBytes, CL_INVALID_VALUE, "the slice pitch is {}, less than the {} bytes of a slice",
          slicePitch, sliceBytes);
  return pointerRange(pointer, spannedBytes(extent, rowPitch, slicePitch), "ptr").asBox(extent, rowPitch, slicePitch);
}

MemoryView bufferBox(const MemObject& buffer, size_t offset, const MemoryView& pixels, const char* parameter) {
  return bufferRange(buffer, offset, runtime::volume(pixels.extent), parameter).asPackedBox(pixels.extent);
}

Image& imageForHost(Enqueue& enqueue, cl_mem handle, cl_map_flags access) {
  Image& image = enqueue.image(handle, "image");
  requireHostAccess(image, access);
  return image;
}

void requireSeparate(const Image& image, const MemObject& buffer) {
  require(image.parent() != &buffer, CL_INVALID_MEM_OBJECT, "the image was made from this same buffer");
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t rowPitch, size_t slicePitch, void* pointer, cl_uint waitCount,
                          const cl_event* waitList, cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    const MemoryView source = imageBox(imageForHost(enqueue, image, CL_MAP_READ), origin, region, "image");
    enqueue.submit(CL_COMMAND_READ_IMAGE, copyAction(hostBox(pointer, source, rowPitch, slicePitch), source), blocking);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t rowPitch, size_t slicePitch, const void* pointer,
                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    const MemoryView target = imageBox(imageForHost(enqueue, image, CL_MAP_WRITE), origin, region, "image");
    enqueue.submit(CL_COMMAND_WRITE_IMAGE, copyAction(target, hostBox(pointer, target, rowPitch, slicePitch)),
                   blocking);
  });
}

/// Gives a box the rows and slices of another with as many rows in all: a 1-D array's layers are another image's rows.
MemoryView reshapedLike(const MemoryView& view, const MemoryView& other) {
  return view.extent == other.extent ? view : view.asBox(other.extent, view.slicePitch, view.rowPitch);
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* fromOrigin,
                          const size_t* toOrigin, const size_t* region, cl_uint waitCount, const cl_event* waitList,
                          cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    const Image& fromImage = enqueue.image(from, "src_image");
    const Image& toImage = enqueue.image(to, "dst_image");
    const cl_image_format& format = fromImage.layout().format;
    require(format.image_channel_order == toImage.layout().format.image_channel_order &&
                format.image_channel_data_type == toImage.layout().format.image_channel_data_type,
            CL_IMAGE_FORMAT_MISMATCH, "src_image and dst_image have different formats");
    const MemoryView source = imageBox(fromImage, fromOrigin, region, "src_image");
    const MemoryView target = reshapedLike(imageBox(toImage, toOrigin, region, "dst_image"), source);
    requireNoOverlap(target, source);
    enqueue.submit(CL_COMMAND_COPY_IMAGE, copyAction(target, source));
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    const Image& image = enqueue.image(from, "src_image");
    const MemObject& buffer = enqueue.buffer(to, "dst_buffer");
    requireSeparate(image, buffer);
    const MemoryView source = imageBox(image, origin, region, "src_image");
    enqueue.submit(CL_COMMAND_COPY_IMAGE_TO_BUFFER,
                   copyAction(bufferBox(buffer, offset, source, "dst_buffer"), source));
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem from, cl_mem to, size_t offset, const size_t* origin,
                                  const size_t* region, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    const MemObject& buffer = enqueue.buffer(from, "src_buffer");
    const Image& image = enqueue.image(to, "dst_image");
    requireSeparate(image, buffer);
    const MemoryView target = imageBox(image, origin, region, "dst_image");
    enqueue.submit(CL_COMMAND_COPY_BUFFER_TO_IMAGE,
                   copyAction(target, bufferBox(buffer, offset, target, "src_buffer")));
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem handle, const void* color, const size_t* origin,
                          const size_t* region, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    const Image& image = enqueue.image(handle, "image");
    requireNotNull(color, "fill_color");
    enqueue.submit(CL_COMMAND_FILL_IMAGE, fillAction(imageBox(image, origin, region, "image"),
                                                     runtime::packPixel(image.layout().format, color)));
  });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* rowPitch, size_t* slicePitch,
                        cl_uint waitCount, const cl_event* waitList, cl_event* event, cl_int* errorCode) {
  return guardedMap(__func__, queue, {waitCount, waitList, event}, errorCode, [&](Enqueue& enqueue) {
    Image& image = imageForHost(enqueue, handle, flags);
    const MemoryView view = imageBox(image, origin, region, "image");
    const bool hasSlices = findImageType(image.type())->hasSlices();
    requireNotNull(rowPitch, "image_row_pitch");
    if (hasSlices) requireNotNull(slicePitch, "image_slice_pitch");
    *rowPitch = view.rowPitch;
    if (slicePitch != nullptr) *slicePitch = hasSlices ? view.slicePitch : 0;
    return enqueue.submitMap(CL_COMMAND_MAP_IMAGE, image.mappings(), view, flags, blocking);
  });
}

}  // namespace

void addImageCommands(cl_icd_dispatch& table) {
  table.clEnqueueReadImage = clEnqueueReadImage;
  table.clEnqueueWriteImage = clEnqueueWriteImage;
  table.clEnqueueCopyImage = clEnqueueCopyImage;
  table.clEnqueueCopyImageToBuffer = clEnqueueCopyImageToBuffer;
  table.clEnqueueCopyBufferToImage = clEnqueueCopyBufferToImage;
  table.clEnqueueFillImage = clEnqueueFillImage;
  table.clEnqueueMapImage = clEnqueueMapImage;
}

}  // namespace clscope::icd
