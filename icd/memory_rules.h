// The rules that buffers, images and SVM share.
#pragma once

#include "icd/errors.h"
#include "runtime/memory/image.h"

namespace clscope::icd {

using runtime::MemoryView;
using runtime::Size3;

inline constexpr cl_mem_flags kKernelAccessFlags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;

runtime::MemObject& asBuffer(runtime::MemObject& object, std::string_view parameter);
runtime::Image& asImage(runtime::MemObject& object, std::string_view parameter);

void requireValidMemFlags(cl_mem_flags flags);
void requireHostPointerFor(cl_mem_flags flags, const void* hostPointer);
/// The flags of an object that shares a buffer's storage. They may restrict the buffer's, but not widen them.
cl_mem_flags inheritMemFlags(cl_mem_flags flags, cl_mem_flags parentFlags);
/// No property is defined, so the list may only be absent or empty.
std::vector<cl_mem_properties> readMemProperties(const cl_mem_properties* properties);

/// `access` is made of map flags, also for reads and writes.
void requireHostAccess(const runtime::MemObject& object, cl_map_flags access);
std::vector<std::byte> readFillPattern(const void* pattern, size_t patternSize, size_t offset, size_t size);
void requireMigrationFlags(cl_mem_migration_flags flags);
void requireNoOverlap(const MemoryView& target, const MemoryView& source);

/// These saturate, so that a size that overflows fails the next comparison with a limit.
size_t saturatedSum(size_t first, size_t second);
size_t saturatedProduct(size_t first, size_t second);
/// From the first byte of a box to just after its last.
size_t spannedBytes(const Size3& extent, size_t rowPitch, size_t slicePitch);

Size3 readSize3(const size_t* values, const char* parameter);
/// Also refuses an element that is 0.
Size3 readRegion(const size_t* region);

/// A range that must lie inside a buffer.
MemoryView bufferRange(const runtime::MemObject& buffer, size_t offset, size_t size, const char* parameter);
/// A range that the user gave by a pointer. If it points into an SVM block, it must stay inside the block.
MemoryView pointerRange(const void* pointer, size_t size, const char* parameter, cl_int overrunCode = CL_INVALID_VALUE);

}  // namespace clscope::icd
