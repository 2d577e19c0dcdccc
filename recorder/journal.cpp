#include "recorder/journal.h"

#include <fmt/core.h>

#include "recorder/layer.h"
#include "recording/format/encoder.h"
#include "recording/format/hash.h"
#include "support/progress.h"
#include "support/terminal.h"

namespace clscope::recorder {
namespace {

using recording::Contents;
using recording::Folder;

const Folder& folder() {
  static const auto& opened = *new Folder(plan().folder.data());
  return opened;
}

const Contents& contents() {
  static const auto& opened = *new Contents(Folder(folder(), recording::kContentsName));
  return opened;
}

class Journal {
 public:
  void write(const auto& entry) {
    const std::lock_guard lock(mutex_);
    // After a failed write the log may end in half a line.
    if (plan().hasFailed) return;
    if (!file_) {
      name_ = recording::logName(++plan().processes);
      file_ = folder().create(name_);
      encoder_.emplace(contents());
    }
    if (!writeAll(file_.get(), encoder_->encode(entry))) recording::failToWrite(folder().pathOf(name_));
    if (progress_.isDue()) Progress::show(fmt::format("launches recorded so far: {}", plan().recorded.load()));
  }

 private:
  std::mutex mutex_;
  std::string name_;
  FileDescriptor file_;
  std::optional<recording::LogEncoder> encoder_;
  Progress progress_;
};

recording::Hash keep(std::string_view bytes) {
  return manifest().hashesOnly ? recording::hashOf(bytes) : contents().put(bytes);
}

}  // namespace

recording::Snapshot keepContents(std::string_view bytes, std::span<const recording::Pointer> pointers) {
  return {keep(bytes), pointers.empty() ? "" : keep(recording::tableBytes(pointers))};
}

void writeEntry(const recording::Launch& launch) {
  perProcess<Journal>().write(launch);
  ++plan().recorded;
}

void writeEntry(const recording::Result& result) {
  perProcess<Journal>().write(result);
  if (result.isRefused) --plan().recorded;
}

}  // namespace clscope::recorder
