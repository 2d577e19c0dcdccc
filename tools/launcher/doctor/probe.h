#pragma once

#include <functional>
#include <string>
#include <vector>

namespace clscope::launcher {

struct ProbeResult {
  std::vector<std::string> lines;
  std::string failure;  ///< Empty if the probe finished.
};

/// Runs `body` in a process of its own, so that a library that crashes or hangs takes only that one down. The body
/// fails by throwing.
ProbeResult probe(const std::function<std::vector<std::string>()>& body);

/// The lines that a program prints, on either stream.
ProbeResult probeCommand(const std::vector<std::string>& command);

/// These three are for a probe's body. This gives the names of the platforms of a vendor's library.
std::vector<std::string> vendorPlatforms(const std::string& library);
/// The names of the platforms that a loader lists, in its order.
std::vector<std::string> loaderPlatforms(const std::string& loader);
/// Runs a kernel on a loader's clscope platform and checks its result.
void runSmallKernel(const std::string& loader);

}  // namespace clscope::launcher
