#include "debugger/debugger.h"

#include <cstdlib>
#include <mutex>

#include "debugger/prompt/prompt.h"

namespace clscope::debugger {
namespace {

/// Takes one launch at a time, whichever thread it comes from. Never destroyed, as launches may outlive main().
class Debugger : public runtime::LaunchDebugger {
 public:
  static Debugger& get() {
    static Debugger& only = *new Debugger;
    return only;
  }

  std::optional<runtime::LaunchResult> run(const runtime::Launch& launch) override {
    const std::scoped_lock lock(mutex_);
    return prompt().session().run(launch);
  }

  void change(const std::function<void(Prompt&)>& action) {
    const std::scoped_lock lock(mutex_);
    action(prompt());
  }

 private:
  Prompt& prompt() {
    if (!prompt_) {
      prompt_ = std::make_unique<Prompt>();
      std::atexit([] { get().finish(); });
    }
    return *prompt_;
  }

  void finish() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock) prompt_->session().finish();
  }

  std::recursive_mutex mutex_;
  std::unique_ptr<Prompt> prompt_;
};

}  // namespace

runtime::LaunchDebugger& instance() { return Debugger::get(); }

void stopAtNextLaunch(bool stop) {
  Debugger::get().change([&](Prompt& prompt) { prompt.session().stopAtNextLaunch(stop); });
}

void setConsole(std::function<std::optional<std::string>(std::string_view prompt)> readLine,
                std::function<void(std::string_view text)> write) {
  Debugger::get().change([&](Prompt& prompt) { prompt.useTerminal({std::move(readLine), std::move(write)}); });
}

}  // namespace clscope::debugger
