#include "tools/launcher/dap/adapter.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "support/dap_stream.h"
#include "support/options.h"
#include "support/paths.h"
#include "tools/launcher/dap/debuggee.h"
#include "tools/launcher/run_environment.h"

namespace clscope::launcher {
namespace {

using Json = nlohmann::json;

constexpr const char* kCapabilities = R"({
  "supportsConfigurationDoneRequest": true, "supportsTerminateRequest": true,
  "supportsConditionalBreakpoints": true, "supportsFunctionBreakpoints": true, "supportsLogPoints": true,
  "supportsDataBreakpoints": true, "supportsStepBack": true, "supportsSetVariable": true,
  "supportsSetExpression": true, "supportsEvaluateForHovers": true, "supportsExceptionInfoRequest": true,
  "exceptionBreakpointFilters": [{"filter": "findings", "label": "Findings", "default": true}]
})";

bool resumes(const std::string& command) {
  return std::set<std::string>{"continue", "next", "stepIn", "stepOut", "stepBack", "reverseContinue"}.contains(
      command);
}

bool setsBreakpoints(const std::string& command) {
  return command.starts_with("set") && command.ends_with("Breakpoints");
}

std::string dump(const Json& message) { return message.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Keeps from the JSON library what it cannot handle: it copies by recursion, and casts any real to an integer.
bool screenValue(int depth, Json::parse_event_t /*event*/, Json& parsed) {
  constexpr int kMaxDepth = 100;
  if (depth > kMaxDepth) throw std::runtime_error("a DAP message is nested too deeply");
  if (parsed.is_number_float() && (parsed < 0 || parsed > std::numeric_limits<int>::max())) parsed = nullptr;
  return true;
}

Debuggee::Command commandOf(const Json& arguments) {
  Debuggee::Command command{.words = arguments.value("args", std::vector<std::string>()),
                            .folder = arguments.value("cwd", "")};
  const std::string program = arguments.value("program", "");
  if (program.empty()) throw std::invalid_argument("the launch configuration needs a 'program'");
  const bool isScript = program.ends_with(".py");
  const bool isPath = isScript || program.find('/') != std::string::npos;
  if (isPath && !std::filesystem::exists(std::filesystem::path(command.folder) / program)) {
    throw std::invalid_argument("there is no program " + program);
  }
  command.words.insert(command.words.begin(), program);
  if (isScript) command.words.insert(command.words.begin(), arguments.value("python", "python3"));

  // Python would hold back what it prints to a pipe.
  command.variables["PYTHONUNBUFFERED"] = "1";
  const Json variables = arguments.value("env", Json::object());
  for (const auto& [name, value] : variables.items()) {
    command.variables[name] = value.is_null() ? std::nullopt : std::optional(value.get<std::string>());
  }
  return command;
}

FileDescriptor watchSignals() {
  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, nullptr);
  return FileDescriptor(signalfd(-1, &watched, SFD_CLOEXEC));
}

class Adapter {
 public:
  Adapter() : listener_(listenAt(socketPath())) {
    if (!listener_) throw std::system_error(errno, std::generic_category(), "cannot create " + socketPath());
    setOption("mode", "debug");
    setenv(kDapSocketVariable, socketPath().c_str(), 1);
  }

  void serve() {
    while (!isOver_) {
      std::vector<pollfd> watched;
      for (const int input : {STDIN_FILENO, front_.get(), listener_.get(), signals_.get()})
        watched.push_back({input, POLLIN});
      if (debuggee_) {
        for (const Debuggee::Stream& stream : debuggee_->streams()) watched.push_back({stream.pipe.get(), POLLIN});
      }
      if (poll(watched.data(), watched.size(), -1) < 0) continue;
      passOutput();
      if (watched[1].revents != 0) readFront();
      if (watched[0].revents != 0) readEditor();
      if (watched[2].revents != 0) acceptFront();
      if (watched[3].revents != 0) readSignal();
    }
  }

 private:
  std::string socketPath() const { return environment_.folder() + "/dap"; }

  void send(Json message) {
    message["seq"] = ++sequence_;
    writeDapMessage(STDOUT_FILENO, dump(message));
  }

  void sendEvent(const char* name, const Json& body = Json::object()) {
    send({{"type", "event"}, {"event", name}, {"body", body}});
  }

  void respond(const Json& request, const Json& body = Json::object(), const char* error = nullptr) {
    Json response{{"type", "response"},
                  {"request_seq", request.value("seq", Json(0))},
                  {"command", request.value("command", Json(""))},
                  {"success", error == nullptr},
                  {"body", body}};
    if (error != nullptr) response["message"] = error;
    send(response);
  }

  /// The debugger sends no response to a request without a number.
  void tellFront(Json request) {
    request.erase("seq");
    if (front_) writeDapMessage(front_.get(), dump(request));
  }

  void readEditor() {
    isOver_ = !fromEditor_.fill(STDIN_FILENO);
    while (const std::optional<std::string> text = fromEditor_.take()) {
      Json request = Json::parse(*text, screenValue, false);
      if (!request.is_object()) throw std::runtime_error("a DAP message is not a JSON object");
      try {
        if (!request["arguments"].is_object()) request["arguments"] = Json::object();
        handle(request);
      } catch (const std::exception& error) {
        respond(request, Json::object(), error.what());
      }
    }
  }

  void handle(Json& request) {
    const std::string command = request.at("command");
    if (command == "initialize") {
      respond(request, Json::parse(kCapabilities));
    } else if (command == "launch" || command == "attach") {
      prepare(request, command == "launch");
    } else if (command == "configurationDone") {
      start();
      respond(request);
    } else if (command == "disconnect" || command == "terminate") {
      stop(request, command == "disconnect");
    } else if (setsBreakpoints(command)) {
      setBreakpoints(request);
    } else if (isStopped_) {
      isStopped_ = !resumes(command);
      writeDapMessage(front_.get(), dump(request));
    } else if (command == "threads") {
      respond(request, Json::parse(R"({"threads": [{"id": 1, "name": "program"}]})"));
    } else if (command == "pause") {
      stopsAtNextLaunch_ = !front_;
      tellFront(request);
      respond(request);
    } else {
      throw std::runtime_error("the program is not stopped in a kernel");
    }
  }

  void prepare(const Json& request, bool isLaunch) {
    if (isLaunch) command_ = commandOf(request["arguments"]);
    stopsAtNextLaunch_ = request["arguments"].value("stopOnEntry", false);
    isPrepared_ = true;
    respond(request);
    sendEvent("initialized");
  }

  /// After `attach`, something else starts the program, with the variables that this event gives.
  void start() {
    if (!std::exchange(isPrepared_, false)) throw std::runtime_error("'launch' or 'attach' must come first");
    if (command_) {
      debuggee_.emplace(*command_);
      sendEvent("process", {{"name", command_->words.front()}, {"systemProcessId", debuggee_->id()}});
      return;
    }
    Json variables;
    for (const char* name : {"OCL_ICD_VENDORS", "PYOPENCL_CTX", "PYOPENCL_TEST", kDapSocketVariable})
      variables[name] = environmentVariable(name);
    for (const char* name : {"mode", "status-file"}) {
      variables[option(name).variable()] = environmentVariable(option(name).variable());
    }
    sendEvent("clscopeEnvironment", {{"env", variables}});
  }

  void stop(const Json& request, bool isLast) {
    respond(request);
    isOver_ = isLast;
    if (debuggee_) {
      debuggee_->kill();
    } else if (!isLast) {
      sendEvent("terminated");
    }
  }

  /// Each breakpoint gets its id here, so that the debugger can later say where it really is.
  void setBreakpoints(Json& request) {
    Json& arguments = request["arguments"];
    if (arguments["breakpoints"].is_null()) arguments["breakpoints"] = Json::array();
    Json answers = Json::array();
    for (Json& breakpoint : arguments["breakpoints"]) {
      breakpoint["id"] = ++breakpointCount_;
      answers.push_back({{"id", breakpoint["id"]}, {"verified", true}});
      if (breakpoint.contains("line")) answers.back()["line"] = breakpoint["line"];
    }
    // Those on data mean nothing to another process.
    if (request["command"] != "setDataBreakpoints") {
      // A copy: looking up a missing member adds it, as a null.
      Json source = arguments.value("source", Json::object());
      breakpoints_[dump({request["command"], source["path"], source["sourceReference"]})] = request;
    }
    if (isStopped_) {
      writeDapMessage(front_.get(), dump(request));
    } else {
      respond(request, {{"breakpoints", answers}});
      tellFront(request);
    }
  }

  /// One process is debugged at a time. Any other finds its connection closed, and runs on.
  void acceptFront() {
    FileDescriptor connection(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (front_) return;
    front_ = std::move(connection);
    fromFront_ = {};
    for (const auto& [key, request] : breakpoints_) tellFront(request);
    tellFront(
        {{"command", "configurationDone"}, {"arguments", {{"stopOnEntry", std::exchange(stopsAtNextLaunch_, false)}}}});
  }

  void readFront() {
    if (!fromFront_.fill(front_.get())) {
      front_ = {};
      isStopped_ = false;
    }
    while (const std::optional<std::string> text = fromFront_.take()) {
      const Json message = Json::parse(*text);
      const std::string event = message.value("event", "");
      if (event == "stopped" || event == "continued") isStopped_ = event == "stopped";
      send(message);
    }
  }

  void passOutput() {
    if (!debuggee_) return;
    for (Debuggee::Stream& stream : debuggee_->streams()) {
      const std::string text = stream.read();
      if (!text.empty()) sendEvent("output", {{"category", stream.name}, {"output", text}});
    }
  }

  void readSignal() {
    signalfd_siginfo signal{};
    if (read(signals_.get(), &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD) isOver_ = true;
    const std::optional<ChildEnd> end = debuggee_ ? debuggee_->end() : std::nullopt;
    if (!end) return;
    passOutput();
    debuggee_.reset();
    const bool hasFindings = end->succeeded() && environment_.hasErrorFindings();
    sendEvent("exited", {{"exitCode", hasFindings ? settings().errorExitCode : end->shellStatus()}});
    sendEvent("terminated");
  }

  FileDescriptor signals_ = watchSignals();
  RunEnvironment environment_;
  FileDescriptor listener_;
  FileDescriptor front_;  ///< The connection to the debugger inside the program.
  DapReader fromEditor_;
  DapReader fromFront_;
  std::optional<Debuggee::Command> command_;
  std::optional<Debuggee> debuggee_;
  std::map<std::string, Json> breakpoints_;  ///< The latest request of each kind and file.
  int sequence_ = 0;
  int breakpointCount_ = 0;
  bool isPrepared_ = false;
  bool stopsAtNextLaunch_ = false;
  bool isStopped_ = false;
  bool isOver_ = false;
};

}  // namespace

int dapCommand(const Invocation& invocation) {
  if (!invocation.program.empty()) throw std::invalid_argument("dap takes no program; the editor names it");
  Adapter().serve();
  return 0;
}

}  // namespace clscope::launcher
