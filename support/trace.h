// The timeline of --trace: Chrome's trace JSON in a file, or lines of text on stdout or stderr.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace clscope {

struct TraceEvent {
  using Value = std::variant<uint64_t, std::string>;

  std::string_view category;  ///< "api", "transfer", "launch" or "finding".
  std::string name;
  std::vector<std::pair<std::string_view, Value>> details;
};

/// `local` may be empty.
TraceEvent launchEvent(uint64_t number, const std::string& kernel, std::span<const size_t> global,
                       std::span<const size_t> local);

/// The functions below are for when it is true.
bool isTracing();

/// Starts an empty trace file, unless another process of the run has. Throws std::runtime_error, naming the file.
void createTrace(const std::string& path, const std::string& statusFile);

void traceInstant(const TraceEvent& event);

/// An event that lasts as long as this object. As text it is printed when it begins, and so before what it causes.
class TraceSpan {
 public:
  explicit TraceSpan(TraceEvent event);
  TraceSpan(const TraceSpan&) = delete;
  TraceSpan& operator=(const TraceSpan&) = delete;
  ~TraceSpan();

  void fail(int errorCode);

 private:
  TraceEvent event_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace clscope
