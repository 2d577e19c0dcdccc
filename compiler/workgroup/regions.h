#pragma once

#include <vector>

#include "compiler/abi.h"
#include "compiler/prepared_kernel.h"
#include "compiler/workgroup/scratch.h"

namespace clscope::compiler {

/// A kernel cut at its barriers. Region 0 starts the kernel, and region `b + 1` follows barrier `b`.
struct Regions {
  /// Parameters of a region's function, which runs one work-item. The shared values, and then an address for each
  /// one's new value, follow these.
  enum Parameter : unsigned { X, Y, Z, MeetingMask, NextRegion, FirstShared };

  struct Region {
    llvm::Function* function;
    std::vector<uint32_t> successors;  ///< Regions, or abi::kReturned.
  };

  std::vector<Region> regions;
  /// For each barrier, an index into PreparedKernel::barriers. Unrolling may have made several of one.
  std::vector<uint32_t> barrierSites;
  std::vector<llvm::Type*> sharedTypes;
  /// Where the work-items may stop at different barriers, each writes its next region to an array at this offset in
  /// scratch memory, by linear id. Otherwise they write it through the parameter NextRegion.
  std::optional<uint64_t> stopsOffset;
};

struct SplitOptions {
  GroupShape group;
  Tile tile;
  /// The program may have races, which must not make a work-item use another's address.
  bool distrustsMemory;
  /// Work-items stop and go one by one, so they share nothing.
  bool schedulesItems;
};

/// Cuts a kernel at its barriers. Every work-item finishes a region before any starts the next.
///
/// Input:  the entry, with all calls inlined, no allocas, and normalised control flow. It is used up.
/// Output: a function for each region, with no barrier and no call for a local id. A value live across a barrier is
///         kept, or computed again without reading writable memory, which another work-item may have changed.
Regions splitAtBarriers(llvm::Function& entry, Scratch& scratch, const SplitOptions& options);

}  // namespace clscope::compiler
