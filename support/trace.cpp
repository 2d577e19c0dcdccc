#include "support/trace.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <nlohmann/json.hpp>
#include <optional>
#include <system_error>

#include "support/error_names.h"
#include "support/file_descriptor.h"
#include "support/fork_safe_mutex.h"
#include "support/paths.h"
#include "support/run_status.h"
#include "support/settings.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clscope {
namespace {

using Clock = std::chrono::steady_clock;
using Json = nlohmann::ordered_json;

constexpr std::string_view kEnd = "\n]}\n";
constexpr std::string_view kStart = R"({"traceEvents":[)";

bool isText() { return standardStreamAt(settings().traceFile).has_value(); }

FileDescriptor openRegularFile(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    throw std::runtime_error(fmt::format(
        "--trace: {} is not a regular file, which the JSON needs as it grows; '-' and /dev/stderr print text", path));
  }
  return FileDescriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE));
}

/// A file that any number of processes add to. It is valid JSON after every event.
class TraceFile {
 public:
  TraceFile(std::string path, const std::string& statusFile) : path_(std::move(path)), file_(openRegularFile(path_)) {
    require(static_cast<bool>(file_));
    whileLocked([&] {
      const bool isStale = statusFile.empty() || claimForRun(statusFile, path_);
      if (!isStale && lseek(file_.get(), 0, SEEK_END) > 0) return true;
      return ftruncate(file_.get(), 0) == 0 && writeAll(file_.get(), std::string(kStart).append(kEnd));
    });
  }

  void append(std::string_view event) {
    whileLocked([&] {
      const off_t end = lseek(file_.get(), -std::ssize(kEnd), SEEK_END);
      const bool isFirst = end == std::ssize(kStart);
      return end >= 0 && writeAll(file_.get(), fmt::format("{}\n{}{}", isFirst ? "" : ",", event, kEnd));
    });
  }

 private:
  void require(bool success) const {
    if (!success) throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
  }

  void whileLocked(const auto& change) {
    struct flock lock{.l_type = F_WRLCK};
    fcntl(file_.get(), F_OFD_SETLKW, &lock);
    const bool success = change();
    lock.l_type = F_UNLCK;
    fcntl(file_.get(), F_OFD_SETLK, &lock);
    require(success);
  }

  std::string path_;
  FileDescriptor file_;
};

void appendToFile(std::string_view event) {
  static ForkSafeMutex& mutex = *new ForkSafeMutex;
  static auto& file = *new std::optional<TraceFile>;
  static pid_t owner = 0;
  const std::lock_guard lock(mutex);
  try {
    if (const pid_t self = getpid(); std::exchange(owner, self) != self)
      file.emplace(expandOutputPath(settings().traceFile), settings().statusFile);
    if (file) file->append(event);
  } catch (const std::exception& error) {
    printError(error.what());
    file.reset();
  }
}

double microseconds(Clock::duration time) { return std::chrono::duration<double, std::micro>(time).count(); }

void writeJson(const TraceEvent& event, Clock::time_point start, std::optional<Clock::duration> duration) {
  Json json{{"name", event.name}, {"cat", event.category}, {"ph", duration ? "X" : "i"},
            {"pid", getpid()},    {"tid", gettid()},       {"ts", microseconds(start.time_since_epoch())}};
  if (duration) json["dur"] = microseconds(*duration);
  Json& details = json["args"] = Json::object();
  for (const auto& [key, value] : event.details) {
    std::visit([&](const auto& held) { details[std::string(key)] = held; }, value);
  }
  appendToFile(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void writeText(const TraceEvent& event) {
  std::string line = fmt::format("[{}] {}", event.category, event.name);
  const char* separator = ": ";
  for (const auto& [key, value] : event.details) {
    line.append(separator).append(key == "message" ? "" : std::string(key) + ' ');
    std::visit([&](const auto& held) { line += fmt::to_string(held); }, value);
    separator = ", ";
  }
  // Some drivers leave a kernel's output in the C library's buffer.
  std::fflush(stdout);
  writeAll(standardStreamAt(settings().traceFile).value_or(STDOUT_FILENO), printable(line) + '\n');
}

}  // namespace

TraceEvent launchEvent(uint64_t number, const std::string& kernel, std::span<const size_t> global,
                       std::span<const size_t> local) {
  TraceEvent event{"launch", kernel, {{"launch", number}, {"global", fmt::to_string(fmt::join(global, "x"))}}};
  if (!local.empty()) event.details.emplace_back("local", fmt::to_string(fmt::join(local, "x")));
  return event;
}

bool isTracing() { return !settings().traceFile.empty(); }

void createTrace(const std::string& path, const std::string& statusFile) {
  if (!standardStreamAt(path)) const TraceFile file(path, statusFile);
}

void traceInstant(const TraceEvent& event) {
  if (isText()) {
    writeText(event);
  } else {
    writeJson(event, Clock::now(), std::nullopt);
  }
}

TraceSpan::TraceSpan(TraceEvent event) : event_(std::move(event)) {
  if (isText()) writeText(event_);
  start_ = Clock::now();
}

TraceSpan::~TraceSpan() {
  if (!isText()) writeJson(event_, start_, Clock::now() - start_);
}

void TraceSpan::fail(int errorCode) {
  event_.details.emplace_back("error", errorName(errorCode));
  if (isText()) writeText({event_.category, event_.name, {event_.details.back()}});
}

}  // namespace clscope
