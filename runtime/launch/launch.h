#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "compiler/abi.h"
#include "compiler/program.h"
#include "runtime/findings/source_map.h"
#include "runtime/memory/region.h"
#include "runtime/nd_range.h"
#include "support/settings.h"

namespace clscope::runtime {

class KernelCode;

struct ValueArgument {
  std::vector<std::byte> bytes;
};

struct BufferArgument {
  std::shared_ptr<const Region> region;  ///< Null for a null pointer, or an address in no known block.
  std::byte* address = nullptr;          ///< An SVM pointer may point into the middle of its region.
};

struct LocalArgument {
  size_t size = 0;
};

struct ImageArgument {
  std::shared_ptr<const Region> region;
  abi::Image image;
};

struct SamplerArgument {
  uint32_t bits = 0;  ///< OpenCL C's CLK_* flags.
};

using Argument = std::variant<ValueArgument, BufferArgument, LocalArgument, ImageArgument, SamplerArgument>;

/// A validated kernel launch, ready to run.
struct Launch {
  std::shared_ptr<KernelCode> code;
  NDRange range;
  bool namesLocalSize = true;
  std::vector<Argument> arguments;
  Mode mode = Mode::Check;
  uint64_t number = 0;  ///< Counts from 1, in the order of enqueueing.
  HostStack enqueuedAt;
  /// Asks for LaunchResult::footprint, which only commands that may be unordered need.
  bool wantsFootprint = false;
  /// Asks for as much of it as a proof gives, which leaves the kernel as fast as it was.
  bool wantsProvedFootprint = false;
};

/// Bytes of an allocation that a launch really touched.
struct TouchedRange {
  std::shared_ptr<Allocation> allocation;
  size_t offset;
  size_t size;
  bool written;
};

struct LaunchResult {
  bool abandoned = false;  ///< By a timeout or an interrupt: the launch's event fails.
  std::vector<TouchedRange> footprint;
};

/// Runs the launch to its end on the calling thread, helped by the workers, then prints its output and reports its
/// findings. Throws std::exception when the kernel cannot be compiled.
LaunchResult runLaunch(const Launch& launch);

/// The work-group size for a launch that names none. It divides the global size, and is the same in every mode.
Size3 chooseLocalSize(const compiler::KernelInfo& kernel, const Size3& globalSize);

}  // namespace clscope::runtime
