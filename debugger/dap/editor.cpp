#include "debugger/dap/editor.h"

#include <algorithm>
#include <functional>
#include <map>

#include "debugger/dap/editor_breakpoints.h"
#include "debugger/dap/variables.h"
#include "debugger/prompt/command_table.h"
#include "debugger/prompt/console.h"
#include "debugger/timeline/interrupt.h"
#include "runtime/findings/text_form.h"

namespace clscope::debugger {
namespace {

using Stride = Session::Stride;
using Move = std::optional<Stop> (*)(Session&);

/// Null for a request that is no move.
Move moveFor(const std::string& command) {
  if (command == "continue") return [](Session& session) { return session.resume(); };
  if (command == "next") return [](Session& session) { return session.step(Stride::Over); };
  if (command == "stepIn") return [](Session& session) { return session.step(Stride::Into); };
  if (command == "stepOut") return [](Session& session) { return session.stepOut(); };
  if (command == "stepBack") return [](Session& session) { return std::optional(session.stepBack(Stride::Over)); };
  if (command == "reverseContinue") return [](Session& session) { return std::optional(session.resumeBack()); };
  return nullptr;
}

const char* reasonOf(const Stop& stop) {
  if (stop.finding) return "exception";
  if (stop.breakpoint && stop.breakpoint->isWatchpoint()) return "data breakpoint";
  if (stop.breakpoint) return stop.breakpoint->spot.function.empty() ? "breakpoint" : "function breakpoint";
  if (stop.reason == Stop::Reason::Launch || stop.reason == Stop::Reason::StartOfHistory) return "entry";
  return stop.reason == Stop::Reason::Interrupt ? "pause" : "step";
}

class Editor final : public Front {
 public:
  explicit Editor(const std::string& socketPath) : connection_(socketPath) {}

  Session& session() override { return session_; }

  /// The adapter begins with the breakpoints that it has kept, and ends them with configurationDone.
  void beforeLaunch() override {
    while (const std::optional<Json> request = connection_.nextRequest(!isConfigured_)) answer(*request);
    if (!connection_.isOpen()) session_.detach();
  }

  void interact(const Stop& stop) override {
    arrive(stop, moveFor("continue"));
    while (session_.isStopped()) {
      const std::optional<Json> request = connection_.nextRequest(true);
      if (request) {
        answer(*request);
      } else {
        session_.detach();
      }
    }
  }

  void notify(const std::string& message) override { print(message + '\n'); }
  void print(const std::string& text) override {
    connection_.sendEvent("output", {{"category", "console"}, {"output", text}});
  }

 private:
  void answer(const Json& request) {
    const std::string command = request.at("command");
    const Json& arguments = request.at("arguments");
    clearInterrupt();
    try {
      if (const Move move = moveFor(command)) {
        resume(request, move);
      } else if (command == "evaluate" && arguments.value("context", "") == "repl") {
        runTypedLine(request);
      } else if (const auto handler = handlers_.find(command); handler != handlers_.end()) {
        connection_.respond(request, handler->second(arguments));
      } else {
        connection_.refuse(request, "clscope does not support '" + command + "'");
      }
    } catch (const std::exception& error) {
      connection_.refuse(request, error.what());
    }
  }

  void resume(const Json& request, Move move) {
    if (!session_.isStopped()) throw std::runtime_error("no kernel is stopped");
    connection_.respond(request, {{"allThreadsContinued", true}});
    try {
      // A step is that of the thread's innermost frame; the other moves go on from the last stop.
      if (request["command"] != "continue" && request["command"] != "reverseContinue") {
        threads_.focus(request["arguments"].at("threadId"));
        session_.selectFrame(0);
      }
      arrive(move(session_), move);
    } catch (const std::exception& error) {
      notify(error.what());
      announce({});
    }
  }

  /// Repeats the move past findings, if the user has switched their stops off.
  void arrive(std::optional<Stop> stop, Move move) {
    while (stop && stop->finding && !stopsAtFindings_) stop = move(session_);
    if (!stop) return;
    if (stop->finding || stop->access || stop->returned || !stop->remark.empty()) console_.show(stop);
    announce(*stop);
  }

  void announce(const Stop& stop) {
    finding_ = stop.finding;
    variables_.reset();
    breakpoints_.announceMoves();
    Json body{{"reason", reasonOf(stop)}, {"threadId", threads_.reset()}, {"allThreadsStopped", true}};
    if (stop.breakpoint) body["hitBreakpointIds"] = breakpoints_.idsOf(*stop.breakpoint);
    if (stop.finding) body["text"] = stop.finding->message;
    connection_.sendEvent("stopped", body);
  }

  void selectFrameOf(const Json& arguments) {
    if (arguments.contains("frameId")) threads_.select(arguments["frameId"]);
  }

  /// Where a line could be either, as `i` and `n` can, an expression wins over a command.
  bool isCommand(const std::string& line) {
    try {
      std::string_view rest = line;
      CommandTable::standard().find(rest);
    } catch (const std::runtime_error&) {
      return false;
    }
    try {
      session_.typeOf(line);
      return false;
    } catch (const std::runtime_error&) {
      return true;
    }
  }

  void runTypedLine(const Json& request) {
    const std::string line = request["arguments"].at("expression");
    selectFrameOf(request["arguments"]);
    if (!isCommand(line)) {
      const Session::Result result = session_.evaluate(line);
      if (result.hadEffects) session_.assign(line);
      connection_.respond(request, variables_.describe(line, result.value, "result"));
      return;
    }

    const Position before = session_.position();
    typed_.emplace();
    console_.execute(line);
    connection_.respond(request, {{"result", *std::exchange(typed_, std::nullopt)}, {"variablesReference", 0}});
    if (!session_.isStopped()) {
      connection_.sendEvent("continued", {{"threadId", before.item + 1}, {"allThreadsContinued", true}});
    } else if (session_.position().when != before.when || session_.position().item != before.item) {
      announce({});
    }
  }

  Json evaluate(const Json& arguments) {
    selectFrameOf(arguments);
    const std::string expression = arguments.at("expression");
    return variables_.describe(expression, session_.evaluate(expression).value, "result");
  }

  Json setExpression(const Json& arguments) {
    selectFrameOf(arguments);
    return variables_.assign(arguments.at("expression"), arguments.at("value"));
  }

  Json dataBreakpointInfo(const Json& arguments) {
    selectFrameOf(arguments);
    const bool isChild = arguments.contains("variablesReference");
    return breakpoints_.dataInfo(isChild ? variables_.expressionOf(arguments)
                                         : arguments.at("name").get<std::string>());
  }

  Json exceptionInfo() const {
    if (!finding_) throw std::runtime_error("the kernel is not stopped at a finding");
    return {{"exceptionId", nameOf(finding_->kind)},
            {"description", finding_->message + (finding_->hint.empty() ? "" : "\nhint: " + finding_->hint)},
            {"breakMode", "always"},
            {"details", {{"message", runtime::formatFinding(*finding_, Painter())}}}};
  }

  Json setExceptionBreakpoints(const Json& arguments) {
    stopsAtFindings_ = !arguments.at("filters").empty();
    return Json::object();
  }

  Json stopAtNextLaunch(bool stop) {
    // A pause that arrives after the kernel has stopped has nothing left to do.
    if (!session_.isStopped()) session_.stopAtNextLaunch(stop);
    isConfigured_ = true;
    return Json::object();
  }

  void write(std::string_view text) {
    if (typed_) {
      *typed_ += text;
    } else {
      print(std::string(text));
    }
  }

  Connection connection_;
  Session session_{*this};
  Terminal terminal_{.write = [this](std::string_view text) { write(text); }};
  Console console_{session_, terminal_};
  Threads threads_{session_};
  Variables variables_{session_, threads_};
  EditorBreakpoints breakpoints_{session_, threads_, connection_};
  std::optional<runtime::Finding> finding_;
  std::optional<std::string> typed_;  ///< What a typed command has printed so far.
  bool isConfigured_ = false;
  bool stopsAtFindings_ = true;

  const std::map<std::string, std::function<Json(const Json&)>> handlers_{
      {"configurationDone", [this](const Json& a) { return stopAtNextLaunch(a.at("stopOnEntry")); }},
      {"pause", [this](const Json&) { return stopAtNextLaunch(true); }},
      {"setBreakpoints", [this](const Json& a) { return breakpoints_.setInSource(a); }},
      {"setFunctionBreakpoints", [this](const Json& a) { return breakpoints_.setOnFunctions(a); }},
      {"setDataBreakpoints", [this](const Json& a) { return breakpoints_.setOnData(a); }},
      {"setExceptionBreakpoints", [this](const Json& a) { return setExceptionBreakpoints(a); }},
      {"dataBreakpointInfo", [this](const Json& a) { return dataBreakpointInfo(a); }},
      {"exceptionInfo", [this](const Json&) { return exceptionInfo(); }},
      {"threads", [this](const Json&) { return threads_.list(); }},
      {"stackTrace", [this](const Json& a) { return threads_.stackTrace(a); }},
      {"source", [this](const Json& a) { return threads_.source(a); }},
      {"scopes", [this](const Json& a) { return variables_.scopes(a); }},
      {"variables", [this](const Json& a) { return variables_.variables(a); }},
      {"evaluate", [this](const Json& a) { return evaluate(a); }},
      {"setVariable", [this](const Json& a) { return variables_.assign(variables_.expressionOf(a), a.at("value")); }},
      {"setExpression", [this](const Json& a) { return setExpression(a); }},
  };
};

}  // namespace

std::unique_ptr<Front> connectToEditor(const std::string& socketPath) { return std::make_unique<Editor>(socketPath); }

}  // namespace clscope::debugger
