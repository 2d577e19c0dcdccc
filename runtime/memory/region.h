#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/checks/written_bytes.h"
#include "runtime/findings/host_stack.h"
#include "runtime/memory/pages.h"

namespace clscope::runtime {

struct AccessHistory;

/// A range of an allocation that the host has mapped.
struct MappedRange {
  size_t offset;
  size_t size;
  bool forWriting;
  HostStack mappedAt;
  const void* mapping = nullptr;  ///< Tells apart the ranges of different map commands.
};

/// The storage behind a buffer and its sub-buffers, an image or an SVM block.
class Allocation {
 public:
  /// New storage, aligned to at least kBlockAlignment. `alignment` is 0 or a power of two.
  Allocation(size_t size, size_t alignment, HostStack createdAt, bool willBeFilled = false);
  /// The host's own memory, used in place: it has any alignment and no slack.
  Allocation(void* hostMemory, size_t size, HostStack createdAt);
  ~Allocation();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }
  bool isHostMemory() const { return pages_.data() == nullptr; }
  const HostStack& createdAt() const { return createdAt_; }
  WrittenBytes& written() { return written_; }
  AccessHistory& history() { return *history_; }

  std::vector<MappedRange> mappedRanges() const;
  void addMappedRange(MappedRange range);
  void removeMappedRanges(const void* mapping);

  /// Set once the user has freed it. Unless they are the host's, the bytes stay valid as long as this object lives.
  std::optional<HostStack> freedAt() const;
  void markFreed(HostStack freedAt);
  /// Lets the system take back the pages of freed storage that something still refers to.
  void offerPagesToSystem();

 private:
  Pages pages_;
  std::byte* data_ = nullptr;
  size_t size_;
  HostStack createdAt_;
  WrittenBytes written_;
  std::unique_ptr<AccessHistory> history_;
  mutable std::mutex mutex_;
  std::vector<MappedRange> mappedRanges_;
  std::optional<HostStack> freedAt_;
};

/// The part of an allocation that one memory object covers: what a kernel's pointer into it may reach.
struct Region {
  enum class Kind { Buffer, SubBuffer, Image, Svm };

  std::shared_ptr<Allocation> allocation;
  size_t offset = 0;
  size_t size = 0;
  Kind kind = Kind::Buffer;
  bool kernelMayRead = true;
  bool kernelMayWrite = true;
  HostStack createdAt;

  std::byte* data() const { return allocation->data() + offset; }
};

/// The buffer or SVM block that holds this address or ends at it, for pointers that a kernel loads or makes from
/// integers. It also finds the SVM blocks that were freed most recently.
std::shared_ptr<const Region> regionAt(const void* address);

/// Adds a region to those that regionAt finds, and removes it.
void registerRegion(const std::shared_ptr<const Region>& region);
void unregisterRegion(const Region& region);

}  // namespace clscope::runtime
