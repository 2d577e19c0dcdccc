#include "debugger/prompt/prompt.h"

#include <fmt/format.h>
#include <unistd.h>

#include "debugger/prompt/command_table.h"
#include "runtime/findings/outputs.h"
#include "support/settings.h"
#include "support/text.h"

namespace clscope::debugger {

Prompt::Prompt()
    : session_(*this),
      console_(session_, terminal_),
      script_(settings().debuggerCommands.begin(), settings().debuggerCommands.end()) {}

void Prompt::connect() {
  if (terminal_.write) return;
  if (settings().batch) {
    terminal_ = {.write = runtime::writeLog,
                 .paint = settings().logFile.empty() ? Painter::forStream(STDOUT_FILENO) : Painter()};
  } else if (auto opened = openControllingTerminal([this](std::string_view line) { return console_.complete(line); })) {
    terminal_ = std::move(*opened);
  } else {
    terminal_ = {.write = [](std::string_view text) { writeAll(STDOUT_FILENO, text); }};
  }
}

void Prompt::interact(const Stop& stop) {
  connect();
  console_.show(stop);
  while (session_.isStopped()) {
    if (!script_.empty()) {
      const std::string line = std::move(script_.front());
      script_.pop_front();
      if (!trim(line).empty()) console_.execute(line);
    } else if (!terminal_.readLine) {
      runOutOfCommands();
    } else {
      console_.execute(terminal_.readLine("(clscope) ").value_or("quit"));
    }
  }
}

void Prompt::beforeExit() {
  std::vector<std::string_view> skipped;
  for (const std::string& line : script_) {
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    connect();
    if (CommandTable::standard().needsStop(line)) {
      skipped.push_back(trim(line));
    } else {
      console_.execute(line);
    }
  }
  if (!skipped.empty()) notify(fmt::format("The program ended before these commands: {}", fmt::join(skipped, "; ")));
}

void Prompt::runOutOfCommands() {
  if (!settings().batch) {
    printError(
        "the debugger has no terminal to read commands from, so the program runs on. Start it from a terminal, or give "
        "the commands with -ex or -x and add --batch");
  }
  session_.detach(true);
}

void Prompt::notify(const std::string& message) {
  connect();
  console_.line(message);
}

void Prompt::print(const std::string& text) {
  connect();
  console_.write(printableLines(text));
}

}  // namespace clscope::debugger
