#pragma once

#include "runtime/memory/mapping.h"
#include "runtime/objects/context.h"

namespace clscope::runtime {

/// A cl_mem: a buffer, a sub-buffer or, as an Image, an image.
class MemObject : public ContextObject {
 public:
  static constexpr ObjectType kType = ObjectType::Memory;

  /// What the user asked for, already validated.
  struct Description {
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    cl_mem_flags flags = 0;
    size_t size = 0;
    void* hostPointer = nullptr;        ///< The memory to use in place, with CL_MEM_USE_HOST_PTR.
    std::shared_ptr<MemObject> parent;  ///< The buffer whose storage this object shares.
    size_t offset = 0;                  ///< In the parent.
    std::vector<cl_mem_properties> properties;
    HostStack createdAt;
  };

  MemObject(Context& context, Description description);
  ~MemObject() override;

  cl_mem_object_type type() const { return description_.type; }
  bool isBuffer() const { return type() == CL_MEM_OBJECT_BUFFER; }
  cl_mem_flags flags() const { return description_.flags; }
  size_t size() const { return description_.size; }
  void* hostPointer() const { return (flags() & CL_MEM_USE_HOST_PTR) != 0 ? region_->data() : nullptr; }
  MemObject* parent() const { return description_.parent.get(); }
  size_t offset() const { return description_.offset; }
  const std::vector<cl_mem_properties>& properties() const { return description_.properties; }
  bool usesSvm() const { return usesSvm_; }

  const std::shared_ptr<const Region>& region() const { return region_; }
  MemoryView view(size_t offset, size_t size) const { return MemoryView::ofRegion(*region_, offset, size); }
  MappingList& mappings() { return mappings_; }
  size_t mapCount() const { return mappings_.size(); }

 private:
  Region placeRegion();
  bool ownsAllocation() const { return parent() == nullptr && !usesSvm_; }

  const Description description_;
  bool usesSvm_ = false;
  std::shared_ptr<const Region> region_;
  MappingList mappings_;
};

}  // namespace clscope::runtime
