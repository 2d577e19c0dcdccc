#include "icd/enqueue.h"
#include "icd/image_types.h"
#include "icd/info.h"
#include "icd/memory_rules.h"
#include "runtime/memory/transfer.h"

namespace clscope::icd {
namespace {

using runtime::ImageLayout;

const ImageType& typeOf(const Image& image) { return *findImageType(image.type()); }

size_t slicePitchOf(const Image& image) { return typeOf(image).hasSlices() ? image.layout().slicePitch : 0; }
size_t heightOf(const Image& image) { return typeOf(image).hasRows() ? image.layout().size[1] : 0; }
size_t depthOf(const Image& image) { return image.type() == CL_MEM_OBJECT_IMAGE3D ? image.layout().size[2] : 0; }
size_t arraySizeOf(const Image& image) { return typeOf(image).isArray ? image.layout().size[2] : 0; }

constexpr auto kImageInfo = std::to_array<InfoRow<Image>>({
    infoRow<cl_image_format, [](const Image& image) { return image.layout().format; }>(CL_IMAGE_FORMAT),
    infoRow<size_t, &Image::pixelBytes>(CL_IMAGE_ELEMENT_SIZE),
    infoRow<size_t, [](const Image& image) { return image.layout().rowPitch; }>(CL_IMAGE_ROW_PITCH),
    infoRow<size_t, slicePitchOf>(CL_IMAGE_SLICE_PITCH),
    infoRow<size_t, [](const Image& image) { return image.layout().size[0]; }>(CL_IMAGE_WIDTH),
    infoRow<size_t, heightOf>(CL_IMAGE_HEIGHT),
    infoRow<size_t, depthOf>(CL_IMAGE_DEPTH),
    infoRow<size_t, arraySizeOf>(CL_IMAGE_ARRAY_SIZE),
    infoRow<cl_mem, &Image::parent>(CL_IMAGE_BUFFER),
    infoRow<cl_uint, 0>(CL_IMAGE_NUM_MIP_LEVELS),
    infoRow<cl_uint, 0>(CL_IMAGE_NUM_SAMPLES),
});

/// The arguments of the calls that create an image.
struct ImageRequest {
  cl_mem_flags flags;
  const cl_image_format* format;
  const cl_image_desc* descriptor;
  void* hostPointer;
  cl_int badShapeCode = CL_INVALID_IMAGE_DESCRIPTOR;  ///< The calls of OpenCL 1.1 have their own.
};

cl_image_format readFormat(const cl_image_format* format) {
  require(format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is NULL");
  require(runtime::isValidImageFormat(*format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "channel order {:#x} with channel type {:#x} is not an image format", format->image_channel_order,
          format->image_channel_data_type);
  if (!runtime::isSupportedImageFormat(*format)) failQuietly(CL_IMAGE_FORMAT_NOT_SUPPORTED);
  return *format;
}

Size3 readSize(const ImageRequest& request, const ImageType& type) {
  const cl_image_desc& descriptor = *request.descriptor;
  const size_t slices = type.isArray ? descriptor.image_array_size : descriptor.image_depth;
  const Size3 size{descriptor.image_width, type.hasRows() ? descriptor.image_height : 1, type.hasSlices() ? slices : 1};
  const std::array names{"image_width", "image_height", type.isArray ? "image_array_size" : "image_depth"};
  for (size_t d = 0; d < 3; ++d) {
    require(size[d] != 0, request.badShapeCode, "{} is 0", names[d]);
    require(size[d] <= type.maxSize[d], CL_INVALID_IMAGE_SIZE, "{} is {}, but the device's limit is {}", names[d],
            size[d], type.maxSize[d]);
  }
  return size;
}

/// How the pixels lie in the host's memory or the buffer, if there is either.
ImageLayout readLayout(const ImageRequest& request, const ImageType& type) {
  const cl_image_desc& descriptor = *request.descriptor;
  ImageLayout layout{readFormat(request.format), readSize(request, type), descriptor.image_row_pitch,
                     type.hasSlices() ? descriptor.image_slice_pitch : 0};
  require(request.hostPointer != nullptr || descriptor.buffer != nullptr ||
              (layout.rowPitch == 0 && layout.slicePitch == 0),
          request.badShapeCode, "a pitch is given, but host_ptr is NULL");
  const auto settle = [&](size_t& pitch, const char* name, size_t count, size_t unit) {
    const size_t least = saturatedProduct(count, unit);
    if (pitch == 0) pitch = least;
    require(pitch >= least && pitch % unit == 0, request.badShapeCode,
            "{} is {}, but must be at least {} and a multiple of {}", name, pitch, least, unit);
  };
  settle(layout.rowPitch, "image_row_pitch", layout.size[0], runtime::pixelBytes(layout.format));
  settle(layout.slicePitch, "image_slice_pitch", layout.size[1], layout.rowPitch);
  return layout;
}

size_t bytesOf(const ImageLayout& layout) { return saturatedProduct(layout.slicePitch, layout.size[2]); }

void requireAllocatable(const ImageLayout& layout) {
  const size_t pixels = bytesOf(layout) / runtime::pixelBytes(layout.format);
  require(pixels <= Device::kMaxImagePixels, CL_INVALID_IMAGE_SIZE,
          "the image spans {} pixels, but the device's limit is {}", pixels, Device::kMaxImagePixels);
  if (bytesOf(layout) > Device::maxAllocationBytes()) failQuietly(CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

ImageLayout packed(ImageLayout layout) {
  layout.rowPitch = layout.size[0] * runtime::pixelBytes(layout.format);
  layout.slicePitch = layout.size[1] * layout.rowPitch;
  return layout;
}

std::shared_ptr<MemObject> readParent(const cl_image_desc& descriptor, const Context& context, size_t bytes) {
  const bool needsBuffer = descriptor.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  if (descriptor.buffer == nullptr && !needsBuffer) return nullptr;
  require(needsBuffer || descriptor.image_type == CL_MEM_OBJECT_IMAGE2D, CL_INVALID_IMAGE_DESCRIPTOR,
          "image_desc names a buffer, but only 1-D buffer images and 2-D images can be made from one");
  auto& buffer = unwrap<MemObject>(descriptor.buffer, "the buffer in image_desc", CL_INVALID_IMAGE_DESCRIPTOR);
  require(buffer.isBuffer(), CL_INVALID_OPERATION, "the device cannot make an image from another image");
  requireSameContext(buffer, context, "the buffer in image_desc");
  require(bytes <= buffer.size(), CL_INVALID_IMAGE_SIZE, "the image needs {} bytes, but its buffer has {}", bytes,
          buffer.size());
  return share(buffer);
}

cl_mem createImage(cl_context handle, const ImageRequest& request, std::vector<cl_mem_properties> properties = {}) {
  Context& context = unwrap<Context>(handle, "context");
  requireValidMemFlags(request.flags);
  readFormat(request.format);
  require(request.descriptor != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is NULL");
  const cl_image_desc& descriptor = *request.descriptor;
  const ImageType* type = findImageType(descriptor.image_type);
  require(type != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, "image_type is {:#x}, which is not a type of image",
          descriptor.image_type);
  require(descriptor.num_mip_levels == 0 && descriptor.num_samples == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "num_mip_levels and num_samples must be 0");
  requireHostPointerFor(request.flags, request.hostPointer);

  const ImageLayout given = readLayout(request, *type);
  const bool copies = (request.flags & CL_MEM_COPY_HOST_PTR) != 0;
  const ImageLayout layout = copies ? packed(given) : given;
  requireAllocatable(layout);
  const MemoryView host = request.hostPointer != nullptr
                              ? pointerRange(request.hostPointer, bytesOf(given), "host_ptr", request.badShapeCode)
                              : MemoryView();
  auto parent = readParent(descriptor, context, bytesOf(layout));
  const cl_mem_flags flags = parent ? inheritMemFlags(request.flags, parent->flags()) : request.flags;

  const auto image =
      std::make_shared<Image>(context,
                              MemObject::Description{type->name, flags, bytesOf(layout), request.hostPointer,
                                                     std::move(parent), 0, std::move(properties), callSite()},
                              layout);
  if (copies) {
    const MemoryView pixels = image->box({0, 0, 0}, layout.size);
    copyBytes(pixels, host.asBox(pixels.extent, given.rowPitch, given.slicePitch));
  }
  return publish(image, image->region()->createdAt);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* descriptor, void* hostPointer, cl_int* errorCode) {
  return guardedCreate(__func__, errorCode,
                       [&] { return createImage(context, {flags, format, descriptor, hostPointer}); });
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* descriptor, void* hostPointer,
                                   cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    return createImage(context, {flags, format, descriptor, hostPointer}, readMemProperties(properties));
  });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t rowPitch, void* hostPointer, cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    const cl_image_desc descriptor{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, rowPitch};
    return createImage(context, {flags, format, &descriptor, hostPointer, CL_INVALID_IMAGE_SIZE});
  });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t rowPitch, size_t slicePitch, void* hostPointer,
                       cl_int* errorCode) {
  return guardedCreate(__func__, errorCode, [&] {
    require(depth > 1, CL_INVALID_IMAGE_SIZE, "image_depth is {}, but must be more than 1", depth);
    const cl_image_desc descriptor{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, rowPitch, slicePitch};
    return createImage(context, {flags, format, &descriptor, hostPointer, CL_INVALID_IMAGE_SIZE});
  });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                                  cl_image_format* formats, cl_uint* count) {
  return guarded(__func__, [&] {
    unwrap<Context>(context, "context");
    requireValidMemFlags(deviceHasVersion(200) ? flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE} : flags);
    require(findImageType(type) != nullptr, CL_INVALID_VALUE, "image_type is {:#x}, which is not a type of image",
            type);
    writeList<cl_image_format>(runtime::supportedImageFormats(), capacity, formats, count);
  });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t capacity, void* value, size_t* size) {
  return guarded(__func__, [&] {
    answerQuery(kImageInfo, asImage(unwrap<MemObject>(image, "image"), "image"), name, {capacity, value, size});
  });
}

}  // namespace

void addImageCalls(cl_icd_dispatch& table) {
  table.clCreateImage = clCreateImage;
  table.clCreateImageWithProperties = clCreateImageWithProperties;
  table.clCreateImage2D = clCreateImage2D;
  table.clCreateImage3D = clCreateImage3D;
  table.clGetSupportedImageFormats = clGetSupportedImageFormats;
  table.clGetImageInfo = clGetImageInfo;
}

}  // namespace clscope::icd
