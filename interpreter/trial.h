#pragma once

#include <chrono>
#include <cstddef>
#include <vector>

namespace clscope::interpreter {

/// An attempt to interpret a launch that can be taken back, should it turn out to be worth compiling.
class Trial {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Trial(Clock::time_point deadline) : deadline_(deadline) {}

  /// Call it before overwriting these bytes.
  void save(std::byte* address, size_t size);
  /// Restores every byte saved. The memory must still be there.
  void undo();

  void setDeadline(Clock::time_point deadline) { deadline_ = deadline; }
  /// Looks at the clock.
  bool checkExpiry();
  bool expired() const { return expired_; }

 private:
  struct Write {
    std::byte* address;
    size_t size;
  };

  Clock::time_point deadline_;
  bool expired_ = false;
  std::vector<Write> writes_;
  std::vector<std::byte> oldBytes_;
};

}  // namespace clscope::interpreter
