#pragma once

#include <chrono>
#include <string_view>

namespace clscope {

/// Tells a user at a terminal how a long job is getting on. It prints whole lines, since the job may print too.
class Progress {
 public:
  /// True after two seconds, then every five.
  bool isDue();
  /// False without a terminal, and for a background job, whose output would disturb whatever the user is doing.
  static bool isWanted();
  static void show(std::string_view text);

 private:
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::seconds(2);
};

}  // namespace clscope
