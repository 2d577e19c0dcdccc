#include "recorder/stacks.h"

#include <map>
#include <unordered_map>

#include "recorder/layer.h"
#include "runtime/findings/source_candidates.h"

namespace clscope::recorder {
namespace {

using recording::Stack;

class Stacks {
 public:
  std::shared_ptr<const Stack> find(const runtime::HostStack& stack) {
    std::string key;
    for (const auto& [file, line, function] : stack.capturedFrames()) {
      key.append(file).append(1, '\0').append(std::to_string(line)).append(function).append(1, '\0');
    }
    if (key.empty()) return nullptr;
    const std::lock_guard lock(mutex_);
    std::shared_ptr<const Stack>& known = stacks_[key];
    if (!known) known = std::make_shared<const Stack>(describe(stack));
    return known;
  }

 private:
  Stack describe(const runtime::HostStack& stack) {
    Stack described;
    for (const runtime::HostFrame& frame : stack.allFrames()) {
      const bool isLibrary = runtime::isLibraryFrame(frame);
      const bool showsText = !isLibrary && !manifest().hashesOnly;
      described.frames.push_back({frame.file, frame.line, frame.function, showsText ? textOf(frame) : "", isLibrary});
    }
    return described;
  }

  std::string textOf(const runtime::HostFrame& frame) {
    if (frame.line == 0) return {};
    const auto [file, isNew] = files_.try_emplace(frame.file);
    if (isNew) file->second = runtime::readSourceLines(frame.file);
    return frame.line <= file->second.size() ? file->second[frame.line - 1] : "";
  }

  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<const Stack>> stacks_;
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace

std::shared_ptr<const Stack> recordedStack(const runtime::HostStack& stack) { return perProcess<Stacks>().find(stack); }

}  // namespace clscope::recorder
