#pragma once

#include <string>

namespace clscope::launcher {

/// The names of the platforms of a vendor's library.
inline constexpr const char* kVendorPlatforms = "vendor-platforms";
/// The names of the platforms that a loader lists, in its order.
inline constexpr const char* kLoaderPlatforms = "loader-platforms";
/// The devices of those platforms, each as its platform's number, a colon and its name.
inline constexpr const char* kLoaderDevices = "loader-devices";
/// Runs a kernel on a loader's clscope platform and checks its result.
inline constexpr const char* kSmallKernel = "small-kernel";

/// The doctor runs `clscope --answer QUESTION LIBRARY`, so that a library that crashes or hangs takes only that
/// process down.
inline constexpr const char* kAnswerFlag = "--answer";

/// Prints the answer, or the reason why there is none, and returns the exit status.
int answerQuestion(const std::string& question, const std::string& library);

}  // namespace clscope::launcher
