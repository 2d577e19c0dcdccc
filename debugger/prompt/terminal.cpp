#include "debugger/prompt/terminal.h"

#include <fmt/format.h>
#include <histedit.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "support/paths.h"
#include "support/text.h"

namespace clscope::debugger {
namespace {

/// Uses only libedit's own interface: its readline emulation could be captured by GNU readline in the same process.
class LineEditor {
 public:
  LineEditor(FILE* input, FILE* output, Completer completer)
      : input_(input),
        output_(output),
        completer_(std::move(completer)),
        editor_(el_init("clscope", input, output, output)),
        history_(history_init()) {
    constexpr int kLinesKept = 1000;
    history(history_, &event_, H_SETSIZE, kLinesKept);
    history(history_, &event_, H_SETUNIQUE, 1);
    if (const std::optional<std::string> folder = cacheFolder("debugger")) historyFile_ = *folder + "/history";
    history(history_, &event_, H_LOAD, historyFile_.c_str());

    el_set(editor_, EL_CLIENTDATA, this);
    el_set(editor_, EL_EDITOR, "emacs");
    el_set(editor_, EL_HIST, history, history_);
    el_set(editor_, EL_PROMPT, +[](EditLine* editor) { return of(editor).prompt_.c_str(); });
    el_set(
        editor_, EL_ADDFN, "complete", "Complete a word", +[](EditLine* editor, int) { return of(editor).complete(); });
    el_set(editor_, EL_BIND, "^I", "complete", nullptr);
    el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_source(editor_, nullptr);
  }

  ~LineEditor() {
    el_end(editor_);
    history_end(history_);
    std::fclose(input_);
    std::fclose(output_);
  }

  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;

  std::optional<std::string> readLine(std::string_view prompt) {
    prompt_ = prompt;
    for (;;) {
      el_resize(editor_);
      int length = 0;
      errno = 0;
      const char* line = el_gets(editor_, &length);
      if (line != nullptr) return remember(std::string(trim(line)));
      const bool wasCtrlC = length < 0 && errno == EINTR;
      write("\n");
      if (!wasCtrlC) return std::nullopt;
    }
  }

  void write(std::string_view text) const {
    std::fflush(output_);
    writeAll(descriptor(), text);
  }

  int descriptor() const { return fileno(output_); }

 private:
  static LineEditor& of(EditLine* editor) {
    void* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *static_cast<LineEditor*>(self);
  }

  std::string remember(std::string line) {
    if (!line.empty()) {
      history(history_, &event_, H_ENTER, line.c_str());
      history(history_, &event_, H_SAVE, historyFile_.c_str());
    }
    return line;
  }

  unsigned char complete() {
    const LineInfo* info = el_line(editor_);
    const std::string_view line(info->buffer, info->cursor);
    const std::string_view word = lastWord(line);
    std::vector<std::string> words = completer_(line);
    std::erase_if(words, [&](const std::string& each) { return !each.starts_with(word); });
    std::ranges::sort(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
    if (words.empty()) return CC_REFRESH_BEEP;

    const auto differs = std::ranges::mismatch(words.front(), words.back()).in1;
    const std::string addition =
        std::string(words.front().begin(), differs).substr(word.size()) + (words.size() == 1 ? " " : "");
    if (!addition.empty()) {
      el_insertstr(editor_, addition.c_str());
      return CC_REFRESH;
    }
    write(fmt::format("\n{}\n", printable(fmt::format("{}", fmt::join(words, "  ")))));
    return CC_REDISPLAY;
  }

  /// Only a command's name has hyphens.
  static std::string_view lastWord(std::string_view line) {
    const bool isCommand = line.find(' ') == std::string_view::npos || line.starts_with("help ");
    return line.substr(line.find_last_of(isCommand ? " " : " \t+-*/%&|^~!<>=?:,()[]{}@") + 1);
  }

  FILE* input_;
  FILE* output_;
  Completer completer_;
  EditLine* editor_;
  History* history_;
  HistEvent event_{};
  std::string historyFile_;
  std::string prompt_;
};

}  // namespace

std::optional<Terminal> openControllingTerminal(Completer completer) {
  FILE* input = std::fopen("/dev/tty", "re");
  if (input == nullptr) return std::nullopt;
  FILE* output = std::fopen("/dev/tty", "we");
  if (output == nullptr) {
    std::fclose(input);
    return std::nullopt;
  }
  const auto editor = std::make_shared<LineEditor>(input, output, std::move(completer));
  return Terminal{.readLine = [editor](std::string_view prompt) { return editor->readLine(prompt); },
                  .write = [editor](std::string_view text) { editor->write(text); },
                  .paint = Painter::forStream(editor->descriptor()),
                  .width = [editor]() -> size_t {
                    winsize size{};
                    return ioctl(editor->descriptor(), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
                  }};
}

}  // namespace clscope::debugger
