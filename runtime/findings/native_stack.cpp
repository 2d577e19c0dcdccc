#include "runtime/findings/native_stack.h"

#include <execinfo.h>
#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include <map>
#include <mutex>

#include "support/fork_safe_mutex.h"
#include "support/process.h"
#include "support/side_stack.h"
#include "support/text.h"

namespace clscope::runtime {
namespace {

/// The loader, the C library's start-up code and the Khronos C++ bindings are no part of the user's program.
bool isPlumbing(const std::string& file) {
  for (const char* pattern : {"*/libOpenCL.so*", "*/libOpenCL-*", "*/libc.so*", "*/libstdc++.so*", "*/CL/*.hpp"}) {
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
    if (isNew) entry->second = symbolize(static_cast<const char*>(returnAddress) - 1);
    return entry->second;
  }

 private:
  std::vector<HostFrame> symbolize(const void* call) {
    const std::optional<CodeAddress> address = findCodeAddress(call);
    if (!address || address->file == ownFile_ || isPlumbing(address->file)) return {};
    auto inlined = symbolizer_.symbolizeInlinedCode(address->file, {address->offset});
    if (!inlined) {
      llvm::consumeError(inlined.takeError());
      return {{.file = address->file}};
    }

    std::vector<HostFrame> frames;
    for (uint32_t index = 0; index < inlined->getNumberOfFrames(); ++index) {
      const llvm::DILineInfo& info = inlined->getFrame(index);
      const HostFrame frame{.file = info.Line != 0 ? info.FileName : address->file,
                            .line = info.Line,
                            .function = info.FunctionName != llvm::DILineInfo::BadString ? info.FunctionName : ""};
      if (!isPlumbing(frame.file) && frame.function != "_start") frames.push_back(frame);
    }
    return frames;
  }

  ForkSafeMutex mutex_;
  llvm::symbolize::LLVMSymbolizer symbolizer_;
  std::map<const void*, std::vector<HostFrame>> known_;
  std::string ownFile_ = findCodeAddress(reinterpret_cast<const void*>(&isPlumbing)).value_or(CodeAddress()).file;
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
      for (const void* address : addresses_)
        std::ranges::move(symbolizer.framesAt(address), std::back_inserter(frames));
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
