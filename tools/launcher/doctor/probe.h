#pragma once

#include <string>
#include <vector>

namespace clscope::launcher {

struct ProbeResult {
  std::vector<std::string> lines;
  std::string failure;  ///< Empty if the probe finished.
};

/// The lines that a program prints, on either stream, within a time limit.
ProbeResult probeCommand(const std::vector<std::string>& command);

/// Asks one of the questions of questions.h, in a process that has the libraries of a program that uses `loader`.
ProbeResult probeLibrary(const char* question, const std::string& library, const std::string& loader);

/// The conda environment that holds this library; empty if there is none.
std::string condaPrefixOf(const std::string& library);

}  // namespace clscope::launcher
