#include "icd/memory_rules.h"

#include <bit>
#include <limits>

#include "icd/info.h"

namespace clscope::icd {
namespace {

constexpr cl_mem_flags kHostAccessFlags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kHostPointerFlags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
constexpr size_t kSizeMax = std::numeric_limits<size_t>::max();
constexpr size_t kAddressSpaceBytes = size_t{1} << 57;

}  // namespace

runtime::MemObject& asBuffer(runtime::MemObject& object, std::string_view parameter) {
  require(object.isBuffer(), CL_INVALID_MEM_OBJECT, "{} is an image, not a buffer", parameter);
  return object;
}

runtime::Image& asImage(runtime::MemObject& object, std::string_view parameter) {
  require(!object.isBuffer(), CL_INVALID_MEM_OBJECT, "{} is a buffer, not an image", parameter);
  return static_cast<runtime::Image&>(object);
}

void requireValidMemFlags(cl_mem_flags flags) {
  const cl_mem_flags unknown = flags & ~(kKernelAccessFlags | kHostAccessFlags | kHostPointerFlags);
  require(unknown == 0, CL_INVALID_VALUE, "flags has the unknown bits {:#x}", unknown);
  require(std::popcount(flags & kKernelAccessFlags) <= 1, CL_INVALID_VALUE,
          "flags has more than one of CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY and CL_MEM_READ_ONLY");
  require(std::popcount(flags & kHostAccessFlags) <= 1, CL_INVALID_VALUE,
          "flags has more than one of CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY and CL_MEM_HOST_NO_ACCESS");
  require((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & kHostPointerFlags) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE,
          "flags has CL_MEM_USE_HOST_PTR together with CL_MEM_ALLOC_HOST_PTR or CL_MEM_COPY_HOST_PTR");
}

void requireHostPointerFor(cl_mem_flags flags, const void* hostPointer) {
  const bool needed = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  require(!needed || hostPointer != nullptr, CL_INVALID_HOST_PTR,
          "host_ptr is NULL, but flags has CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
  require(needed || hostPointer == nullptr, CL_INVALID_HOST_PTR,
          "host_ptr is given, but flags has neither CL_MEM_USE_HOST_PTR nor CL_MEM_COPY_HOST_PTR");
}

cl_mem_flags inheritMemFlags(cl_mem_flags flags, cl_mem_flags parentFlags) {
  require((flags & kHostPointerFlags) == 0, CL_INVALID_VALUE,
          "flags has a CL_MEM_..._HOST_PTR flag, but the storage is another buffer's");
  const auto inherit = [&](cl_mem_flags group, cl_mem_flags parentLimits, cl_mem_flags alwaysAllowed, const char* who) {
    const cl_mem_flags own = flags & group;
    const cl_mem_flags limit = parentFlags & parentLimits;
    require(own == 0 || limit == 0 || own == limit || own == alwaysAllowed, CL_INVALID_VALUE,
            "flags gives {} an access that the parent buffer's flags forbid", who);
    return own != 0 ? own : parentFlags & group;
  };
  return inherit(kKernelAccessFlags, CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY, 0, "kernels") |
         inherit(kHostAccessFlags, kHostAccessFlags, CL_MEM_HOST_NO_ACCESS, "the host") |
         (parentFlags & kHostPointerFlags);
}

std::vector<cl_mem_properties> readMemProperties(const cl_mem_properties* properties) {
  requireVersion(300);
  return readProperties(properties, CL_INVALID_PROPERTY, [](cl_mem_properties name, cl_mem_properties /*value*/) {
    refuse(CL_INVALID_PROPERTY, "{:#x} is not a memory property of this platform", name);
  });
}

void requireHostAccess(const runtime::MemObject& object, cl_map_flags access) {
  const bool reads = (access & CL_MAP_READ) != 0;
  const bool writes = (access & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
  const auto forbid = [&](bool applies, cl_mem_flags flag, const char* name) {
    require(!applies || (object.flags() & flag) == 0, CL_INVALID_OPERATION, "the memory object was created with {}",
            name);
  };
  forbid(reads || writes, CL_MEM_HOST_NO_ACCESS, "CL_MEM_HOST_NO_ACCESS");
  forbid(reads, CL_MEM_HOST_WRITE_ONLY, "CL_MEM_HOST_WRITE_ONLY, so the host may not read it");
  forbid(writes, CL_MEM_HOST_READ_ONLY, "CL_MEM_HOST_READ_ONLY, so the host may not write it");
}

std::vector<std::byte> readFillPattern(const void* pattern, size_t patternSize, size_t offset, size_t size) {
  requireNotNull(pattern, "pattern");
  require(std::has_single_bit(patternSize) && patternSize <= sizeof(cl_long16), CL_INVALID_VALUE,
          "pattern_size is {}, but must be a power of two up to 128", patternSize);
  require(offset % patternSize == 0, CL_INVALID_VALUE, "the fill does not start at a multiple of pattern_size, {}",
          patternSize);
  require(size % patternSize == 0, CL_INVALID_VALUE, "size is {}, which is not a multiple of pattern_size, {}", size,
          patternSize);
  const auto* bytes = static_cast<const std::byte*>(pattern);
  return {bytes, bytes + patternSize};
}

void requireMigrationFlags(cl_mem_migration_flags flags) {
  constexpr cl_mem_migration_flags kKnown = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  require((flags & ~kKnown) == 0, CL_INVALID_VALUE, "flags has the unknown bits {:#x}", flags & ~kKnown);
}

void requireNoOverlap(const MemoryView& target, const MemoryView& source) {
  if (!target.allocation || target.allocation != source.allocation) return;
  if (const auto common = firstOverlap(target.intervals(), source.intervals())) {
    refuse(CL_MEM_COPY_OVERLAP, "the source and the destination overlap in bytes {} to {}", common->begin,
           common->end - 1);
  }
}

size_t saturatedSum(size_t first, size_t second) { return first > kSizeMax - second ? kSizeMax : first + second; }

size_t saturatedProduct(size_t first, size_t second) {
  size_t product = 0;
  return __builtin_mul_overflow(first, second, &product) ? kSizeMax : product;
}

size_t spannedBytes(const Size3& extent, size_t rowPitch, size_t slicePitch) {
  return saturatedSum(
      extent[0], saturatedSum(saturatedProduct(extent[1] - 1, rowPitch), saturatedProduct(extent[2] - 1, slicePitch)));
}

Size3 readSize3(const size_t* values, const char* parameter) {
  requireNotNull(values, parameter);
  return {values[0], values[1], values[2]};
}

Size3 readRegion(const size_t* region) {
  const Size3 size = readSize3(region, "region");
  require(size[0] != 0 && size[1] != 0 && size[2] != 0, CL_INVALID_VALUE,
          "region is ({}, {}, {}), but an unused dimension must be 1, not 0", size[0], size[1], size[2]);
  return size;
}

MemoryView bufferRange(const runtime::MemObject& buffer, size_t offset, size_t size, const char* parameter) {
  require(saturatedSum(offset, size) <= buffer.size(), CL_INVALID_VALUE,
          "{} bytes at offset {} do not fit in {}, which has {} bytes", size, offset, parameter, buffer.size());
  return buffer.view(offset, size);
}

MemoryView pointerRange(const void* pointer, size_t size, const char* parameter, cl_int overrunCode) {
  requireNotNull(pointer, parameter);
  require(saturatedSum(reinterpret_cast<uintptr_t>(pointer), size) <= kAddressSpaceBytes, overrunCode,
          "{} bytes at {} do not fit in the address space", size, parameter);
  MemoryView view = MemoryView::ofPointer(pointer, size);
  if (view.allocation) {
    require(!view.allocation->freedAt(), CL_INVALID_VALUE, "{} points into an SVM block that has been freed",
            parameter);
    require(view.offset() + size <= view.allocation->size(), overrunCode,
            "{} bytes at offset {} do not fit in the SVM block of {}, which has {} bytes", size, view.offset(),
            parameter, view.allocation->size());
  }
  return view;
}

}  // namespace clscope::icd
