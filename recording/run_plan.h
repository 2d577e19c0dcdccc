#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>

namespace clscope::recording {

/// How `clscope record` and the layer in each of the program's processes talk: a file that they all map.
struct RunPlan {
  using Path = std::array<char, 4096>;

  /// Creates the file, and names it in the environment of the programs started from now on.
  static RunPlan& create(const std::string& file);
  /// Whether this process runs under `clscope record`.
  static bool exists();
  static RunPlan& open();

  Path folder;
  Path injectedFolder;  ///< Empty without --inject.
  bool isOnEmulator;

  std::atomic<bool> hasLayer;
  std::atomic<bool> hasFailed;  ///< The reason has been printed, and nothing more is recorded.
  std::atomic<uint64_t> processes;
  std::atomic<uint64_t> launches;
  std::atomic<uint64_t> recorded;
  std::atomic<uint64_t> injected;
};

}  // namespace clscope::recording
