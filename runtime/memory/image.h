#pragma once

#include "compiler/abi.h"
#include "runtime/memory/image_format.h"
#include "runtime/memory/mem_object.h"

namespace clscope::runtime {

/// Every type of image is stored as a box of pixels. The layers of an array, 1-D arrays too, are its slices.
struct ImageLayout {
  cl_image_format format;
  Size3 size;
  size_t rowPitch = 0;
  size_t slicePitch = 0;
};

class Image : public MemObject {
 public:
  Image(Context& context, Description description, const ImageLayout& layout)
      : MemObject(context, std::move(description)), layout_(layout), pixelBytes_(runtime::pixelBytes(layout.format)) {}

  const ImageLayout& layout() const { return layout_; }
  size_t pixelBytes() const { return pixelBytes_; }

  /// `origin` and `size` are in pixels.
  MemoryView box(const Size3& origin, const Size3& size) const {
    const size_t start = origin[0] * pixelBytes_ + origin[1] * layout_.rowPitch + origin[2] * layout_.slicePitch;
    return view(start, 0).asBox({size[0] * pixelBytes_, size[1], size[2]}, layout_.rowPitch, layout_.slicePitch);
  }

  abi::Image descriptor() const {
    return {.pixels = reinterpret_cast<abi::U64>(region()->data()),
            .rowPitch = layout_.rowPitch,
            .slicePitch = layout_.slicePitch,
            .width = static_cast<abi::U32>(layout_.size[0]),
            .height = static_cast<abi::U32>(layout_.size[1]),
            .depth = static_cast<abi::U32>(layout_.size[2]),
            .pixelBytes = static_cast<abi::U32>(pixelBytes_),
            .channelOrder = layout_.format.image_channel_order,
            .channelType = layout_.format.image_channel_data_type,
            .storedLanes = storedLanes(layout_.format)};
  }

 private:
  const ImageLayout layout_;
  const size_t pixelBytes_;
};

}  // namespace clscope::runtime
