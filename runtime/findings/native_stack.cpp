#include "runtime/findings/native_stack.h"

#include <execinfo.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "runtime/findings/symbolizer.h"
#include "support/fork_safe_mutex.h"
#include "support/side_stack.h"
#include "support/text.h"

namespace clscope::runtime {
namespace {

/// clscope, the loader, the C library's start-up code and the Khronos C++ bindings are no part of the user's program.
bool isPlumbing(const std::string& file) {
  for (const char* pattern :
       {"*/libclscope*.so", "*/libOpenCL.so*", "*/libOpenCL-*", "*/libc.so*", "*/libstdc++.so*", "*/CL/*.hpp"}) {
    if (matchesGlob(pattern, file)) return true;
  }
  return false;
}

class Symbolizer {
 public:
  /// More than one frame where calls were inlined, and none for our own code.
  std::vector<HostFrame> framesAt(const void* returnAddress) {
    const std::lock_guard lock(mutex_);
    const auto [entry, isNew] = known_.try_emplace(returnAddress);
    if (isNew) entry->second = usersFramesAt(static_cast<const char*>(returnAddress) - 1);
    return entry->second;
  }

 private:
  static std::vector<HostFrame> usersFramesAt(const void* call) {
    const std::optional<CodeAddress> address = findCodeAddress(call);
    if (!address || isPlumbing(address->file)) return {};
    std::vector<HostFrame> frames = symbolize(*address);
    std::erase_if(frames, [](const HostFrame& frame) { return isPlumbing(frame.file) || frame.function == "_start"; });
    return frames;
  }

  ForkSafeMutex mutex_;
  std::map<const void*, std::vector<HostFrame>> known_;
};

class NativeCapture final : public HostStack::Capture {
 public:
  explicit NativeCapture(size_t maxFrames) : addresses_(maxFrames) {
    addresses_.resize(backtrace(addresses_.data(), static_cast<int>(maxFrames)));
  }

  std::vector<HostFrame> frames() const override {
    static Symbolizer& symbolizer = *new Symbolizer;
    std::vector<HostFrame> frames;
    runWithEnoughStack([&] {
      // The first is ours or, in a program that is built with a sanitizer, that of its wrapper around backtrace.
      for (size_t i = 1; i < addresses_.size(); ++i)
        std::ranges::move(symbolizer.framesAt(addresses_[i]), std::back_inserter(frames));
    });
    return frames;
  }

 private:
  std::vector<void*> addresses_;
};

}  // namespace

std::shared_ptr<const HostStack::Capture> captureNativeStack(size_t maxFrames) {
  return std::make_shared<const NativeCapture>(maxFrames);
}

}  // namespace clscope::runtime
