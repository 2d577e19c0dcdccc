#pragma once

#include <map>
#include <vector>

#include "recording/driver/transfers.h"
#include "recording/recording.h"
#include "tools/launcher/recordings/replay_device.h"

namespace clscope::launcher {

/// The memory of a replay. Each allocation lasts from its first launch to its last: a recording cannot tell which zeros
/// a kernel wrote, but clscope's device knows once it has run that kernel.
class ReplayMemory {
 public:
  ReplayMemory(const ReplayDevice& device, const recording::Recording& recording,
               const std::vector<const recording::Launch*>& launches);

  /// The launch's memory objects, holding what they held before it.
  const std::vector<recording::DeviceMemory>& restore(const recording::Launch& launch);
  /// For a launch that ran to its end. Any other counts as left out.
  void countAsWriter(const recording::Launch& launch);
  /// After the launch: what one of them holds, unless its hash shows that to be `expected`.
  std::optional<recording::PortableBytes> readIfNot(const recording::Launch& launch, size_t index,
                                                    const recording::Snapshot& expected);
  void finish(const recording::Launch& launch);

 private:
  using Key = std::pair<uint64_t, uint64_t>;

  /// What a whole allocation is known to hold.
  struct Held {
    recording::Hash hash;
    std::vector<recording::Range> unwritten;

    bool operator==(const Held&) const = default;
  };

  struct Allocation {
    recording::Memory shape;
    std::shared_ptr<void> storage;  ///< An SVM block, or the buffer behind an image.
    Owned<cl_mem> object{nullptr, nullptr};
    uint64_t writers = 0;
    bool hasSeenAllWriters = true;
    Held held;
  };

  static Key keyOf(const recording::Launch& launch, const recording::Memory& memory);
  Allocation& allocationFor(const recording::Launch& launch, const recording::Memory& memory);
  cl_mem createBuffer(recording::Access access, uint64_t size) const;
  void createImage(Allocation& allocation) const;
  cl_mem createPart(const recording::Launch& launch, const recording::Memory& memory, cl_mem whole) const;
  recording::DeviceMemory viewOf(const recording::Launch& launch, const recording::Memory& memory);
  Held heldAs(const recording::Launch& launch, size_t index, const recording::Hash& hash) const;
  void fill(const recording::Launch& launch, size_t index);
  std::vector<recording::Range> rangesToWrite(const recording::Memory& memory, const recording::DeviceMemory& view,
                                              std::string_view bytes, const std::vector<recording::Range>& unwritten);

  const ReplayDevice& device_;
  const recording::Recording& recording_;
  recording::Transfers transfers_;
  std::map<Key, const recording::Launch*> lastUses_;
  std::map<Key, Allocation> allocations_;
  // Of the current launch.
  std::vector<Owned<cl_mem>> parts_;
  std::vector<recording::DeviceMemory> views_;
  std::vector<void*> addresses_;
  std::map<uint64_t, size_t> blocks_;  ///< The index of each SVM block, by its address.
};

}  // namespace clscope::launcher
