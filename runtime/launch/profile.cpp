#include "runtime/launch/profile.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "runtime/findings/outputs.h"
#include "support/fork_safe_mutex.h"
#include "support/paths.h"
#include "support/text.h"

namespace clscope::runtime {
namespace {

using compiler::Remark;

std::string_view explain(Remark::Kind kind) {
  switch (kind) {
    case Remark::Kind::Gather:
      return "gather: neighbouring work-items read addresses that are not a constant step apart";
    case Remark::Kind::Scatter:
      return "scatter: neighbouring work-items write addresses that are not a constant step apart";
    case Remark::Kind::OneLaneAtATime: return "not vectorised: this operation runs for one work-item at a time";
    case Remark::Kind::NotVectorised: break;
  }
  return "not vectorised: this line keeps the whole kernel scalar";
}

std::string describe(const Location& location) {
  return fmt::format("{}:{}", printable(displayPath(location.file)), location.line);
}

/// Never destroyed: launches may still run while the process exits.
class Profile {
 public:
  static Profile& instance() {
    static Profile& profile = *[] {
      std::atexit([] { instance().print(); });
      return new Profile;
    }();
    return profile;
  }

  void add(const KernelCode& kernel, const ProfileSample& sample) {
    const std::string name = fmt::format("{} ({})", printable(kernel.info().name),
                                         describe(kernel.sourceMap().locate(kernel.info().location)));
    const std::scoped_lock lock(mutex_);
    // A forked child starts afresh.
    if (std::exchange(process_, getpid()) != getpid()) rows_.clear();
    Row& row = rows_[name];
    ++row.launches;
    row.runningSeconds += sample.seconds - sample.compilingSeconds;
    row.compilingSeconds += sample.compilingSeconds;
    if (!sample.code) return;
    row.wasCompiled = true;
    for (const Remark& remark : sample.code->remarks()) {
      const auto [entry, isNew] = row.remarks.try_emplace(remark);
      if (isNew) entry->second = describe(kernel.sourceMap().locate(remark.location));
    }
  }

 private:
  struct Row {
    uint64_t launches = 0;
    double runningSeconds = 0;
    double compilingSeconds = 0;
    bool wasCompiled = false;
    std::map<Remark, std::string> remarks;  ///< With each one's place in the user's file.
  };

  void print() {
    const std::scoped_lock lock(mutex_);
    if (process_ != getpid()) return;
    std::vector<std::pair<std::string, Row>> rows(rows_.begin(), rows_.end());
    std::ranges::sort(rows, std::greater(), [](const auto& entry) { return entry.second.runningSeconds; });
    std::string text = fmt::format("{:>12} {:>9} {:>12}  kernel\n", "run (ms)", "launches", "compile (ms)");
    for (const auto& [name, row] : rows) {
      text += fmt::format("{:12.3f} {:9} {:12.1f}  {}{}\n", row.runningSeconds * 1e3, row.launches,
                          row.compilingSeconds * 1e3, name, row.wasCompiled ? "" : ", interpreted");
      for (const auto& [remark, place] : row.remarks) text += fmt::format("    {}: {}\n", place, explain(remark.kind));
    }
    writeLog(text);
  }

  ForkSafeMutex mutex_;
  pid_t process_ = getpid();
  std::map<std::string, Row> rows_;
};

}  // namespace

void addToProfile(const KernelCode& kernel, const ProfileSample& sample) { Profile::instance().add(kernel, sample); }

}  // namespace clscope::runtime
