#pragma once

#include <list>
#include <mutex>
#include <unordered_map>

#include "compiler/instrument/check_plan.h"
#include "compiler/prepared_kernel.h"
#include "runtime/checks/bitmap.h"
#include "runtime/checks/races/launch_shadow.h"
#include "runtime/checks/races/screen_summary.h"
#include "runtime/launch/launch.h"

namespace clscope::runtime {

class Backup;

using compiler::ObjectId;
using compiler::SiteId;

/// Memory that work-items share: an allocation, whichever arguments lead to it, or one local or program-scope variable.
struct Storage {
  uint32_t index = 0;
  ObjectId firstObject = compiler::kElsewhere;  ///< Names it from one launch to the next.
  std::shared_ptr<Allocation> allocation;
  uint64_t size = 0;
  bool isLocal = false;
  bool isRead = false;
  bool isWritten = false;
  /// Accesses are told apart in cells of 1 << cellShift bytes.
  unsigned cellShift = 2;

  Scrutiny scrutiny = Scrutiny::None;
  KnownRace knownRace = KnownRace::None;
  bool hasExcusedSites = false;
  bool hadUnsuppressedRace = false;
  /// These two are for the screen.
  bool takesAnyFence = false;
  bool skipsReadsOfUpdates = false;
  /// These three are set if it is screened.
  bool hasPlainReads = false;
  bool hasPlainWrites = false;
  bool hasAtomics = false;
  std::unique_ptr<ScreenSummary> summary;
  Backup* lazyBackup = nullptr;  ///< If set, the screen saves each page before it is touched.
  LaunchShadow races;
  /// The cells touched, if the footprint is recorded as the launch runs.
  Bitmap cellsRead;
  Bitmap cellsWritten;
  WrittenBytes::Shadow writtenShadow;

  Span cellsOf(Span bytes) const { return {bytes.begin >> cellShift, ((bytes.end - 1) >> cellShift) + 1}; }
  uint64_t cellCount() const { return (size >> cellShift) + 1; }
  bool isScreened() const { return isScreen(scrutiny); }
  bool isLogged() const { return scrutiny != Scrutiny::None || !cellsRead.empty(); }
  void recordFootprint();
};

/// One of the plan's objects as it is in one launch, or one that the kernel reached through an address.
struct LaunchObject {
  const compiler::MemoryObject* plan = nullptr;
  std::shared_ptr<const Region> region;
  const abi::Image* image = nullptr;
  uint64_t size = 0;
  uint64_t start = 0;          ///< Added to an offset, it gives the position in the object.
  Storage* storage = nullptr;  ///< Null unless work-items share the object.
  uint64_t storageOffset = 0;  ///< Of position 0.
  uint64_t localOffset = 0;    ///< In local memory.
  bool isUnknownAddress = false;

  std::vector<MappedRange> mapped;  ///< Those that overlap it.
  std::optional<HostStack> freedAt;
  /// Accesses within this many bytes of position 0 are certain to be allowed.
  uint64_t readLimit = 0;
  uint64_t writeLimit = 0;

  bool holds(uint64_t offset, uint64_t bytes) const { return bytes <= size && offset + start <= size - bytes; }
  bool isUnrestricted(const compiler::Site& site) const;
};

class LaunchObjects {
 public:
  LaunchObjects(const Launch& launch, const compiler::PreparedKernel& kernel, const abi::LaunchHeader& launchBlock);

  /// By the plan's ids.
  std::span<const LaunchObject> planned() const { return planned_; }
  /// Those that the planned objects lie in come first. Do not call it while workers run.
  std::list<Storage>& storages() { return storages_; }
  const std::list<Storage>& storages() const { return storages_; }

  /// Any thread may call these two. An id that was never given out is compiler::kNothing's.
  const LaunchObject& operator[](uint64_t id) const { return id < planned_.size() ? planned_[id] : located(id); }
  ObjectId locate(uint64_t address);

  /// One that lies in the storage, and that the site may touch.
  ObjectId objectIn(const Storage& storage, const compiler::Site& site) const;
  /// Whether the kernel follows addresses that it loads or makes.
  bool roams() const;
  /// The compiler follows values from one object to another, and does not know when two are the same memory.
  bool hasWrittenAliases() const;

 private:
  void bindArgument(LaunchObject& object, const abi::LaunchHeader& launchBlock);
  void bindRegion(LaunchObject& object, std::shared_ptr<const Region> region);
  Storage& addStorage(uint64_t size);
  const LaunchObject& located(uint64_t id) const;

  const Launch& launch_;
  const compiler::PreparedKernel& kernel_;
  std::vector<LaunchObject> planned_;
  std::list<Storage> storages_;
  std::vector<std::unique_ptr<LaunchObject>> located_;
  std::unordered_map<const void*, ObjectId> locatedIds_;
  mutable std::mutex mutex_;
};

}  // namespace clscope::runtime
