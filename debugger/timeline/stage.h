#pragma once

#include <cstring>
#include <vector>

#include "debugger/timeline/kernel_forms.h"
#include "debugger/timeline/launch_memory.h"
#include "debugger/timeline/undo_log.h"
#include "runtime/launch/execution.h"

namespace clscope::debugger {

/// A change by the user. It happens again whenever the work-item gets that far.
struct Edit {
  /// Counted in the work-item's own events, which other edits disturb less than the group's.
  struct Time {
    uint64_t group;
    uint32_t item;
    uint64_t events;
    Event::Kind kind;

    bool operator==(const Time&) const = default;
  };

  Time time;
  Address address;
  std::vector<std::byte> bytes;
};

/// What all runs of one launch's groups share.
struct Stage {
  Stage(const runtime::Launch& launched, KernelForms& kernelForms)
      : launch(launched),
        forms(kernelForms),
        memory(launched),
        runner(forms.bytecode(), runtime::volume(launched.range.local)) {}

  /// Call it before overwriting these bytes. It passes over all that does not outlive a group.
  void saveIfGlobal(std::span<std::byte> bytes, UndoLog& log) {
    if (memory.find(bytes.data(), bytes.size()) != nullptr) log.save(bytes);
  }

  void saveIfGlobalShadow(std::span<std::byte> bytes, UndoLog& log) {
    if (memory.isInShadow(bytes.data())) log.save(bytes);
  }

  /// Sets the first argument of the hooks.
  void setContext(abi::GroupHeader& groupBlock, const void* context) const {
    std::memcpy(reinterpret_cast<std::byte*>(&groupBlock) + forms.kernel().contextOffset(),
                static_cast<const void*>(&context), sizeof context);
  }

  const runtime::Launch& launch;
  KernelForms& forms;
  LaunchMemory memory;

  std::vector<Edit> edits;
  interpreter::GroupRunner runner;
};

template <typename Result, typename... Arguments>
abi::HostFunction hostFunction(const char* name, Result (*function)(Arguments...)) {
  return {name, reinterpret_cast<void*>(function)};
}

}  // namespace clscope::debugger
