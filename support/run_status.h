#pragma once

#include <string>

namespace clscope {

// The status file is how the processes of a run talk to its launcher and to each other. It lies in a private folder of
// the launcher's, and its name is empty where there is no launcher.

/// Notes an error finding at once, so that it counts however the process ends.
void markRunFailed(const std::string& statusFile);
bool hasRunFailed(const std::string& statusFile);

/// True for the first process of the run that asks about `path`. Never true without a launcher.
bool claimForRun(const std::string& statusFile, const std::string& path);

}  // namespace clscope
