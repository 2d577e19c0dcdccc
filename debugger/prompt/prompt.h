#pragma once

#include <deque>

#include "debugger/prompt/console.h"

namespace clscope::debugger {

/// The front for `clscope debug`: the commands of -ex and -x, then those that the user types.
class Prompt : public Front {
 public:
  Prompt();

  Session& session() override { return session_; }
  void interact(const Stop& stop) override;
  void beforeExit() override;
  void notify(const std::string& message) override;
  void print(const std::string& text) override;

  /// Replaces the controlling terminal.
  void useTerminal(Terminal terminal) { terminal_ = std::move(terminal); }

 private:
  void connect();
  void runOutOfCommands();

  Session session_;
  Terminal terminal_;
  Console console_;
  std::deque<std::string> script_;
};

}  // namespace clscope::debugger
