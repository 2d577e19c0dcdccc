#include "debugger/debugger.h"

#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "debugger/dap/editor.h"
#include "debugger/prompt/prompt.h"
#include "support/dap_stream.h"
#include "support/paths.h"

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
    front().beforeLaunch();
    return front().session().run(launch);
  }

  void change(const std::function<void(Front&)>& action) {
    const std::scoped_lock lock(mutex_);
    action(front());
  }

 private:
  Front& front() {
    if (!front_) {
      const std::string socket(environmentVariable(kDapSocketVariable));
      front_ = socket.empty() ? std::make_unique<Prompt>() : connectToEditor(socket);
      process_ = getpid();
      std::atexit([] { get().finish(); });
    }
    return *front_;
  }

  void finish() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    // A forked child inherits the handler.
    if (!lock || getpid() != process_) return;
    front_->beforeExit();
    front_->session().finish();
  }

  std::recursive_mutex mutex_;
  std::unique_ptr<Front> front_;
  pid_t process_ = 0;
};

}  // namespace

runtime::LaunchDebugger& instance() { return Debugger::get(); }

void stopAtNextLaunch(bool stop) {
  Debugger::get().change([&](Front& front) { front.session().stopAtNextLaunch(stop); });
}

void setConsole(std::function<std::optional<std::string>(std::string_view prompt)> readLine,
                std::function<void(std::string_view text)> write) {
  Debugger::get().change([&](Front& front) {
    if (auto* prompt = dynamic_cast<Prompt*>(&front)) prompt->useTerminal({std::move(readLine), std::move(write)});
  });
}

}  // namespace clscope::debugger
