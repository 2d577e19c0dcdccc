#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clscope {

// The status file is how the processes of a run talk to its launcher and to each other. It lies in a private folder of
// the launcher's, and its name is empty where there is no launcher.

/// Notes an error finding at once, so that it counts however the process ends.
void markRunFailed(const std::string& statusFile);
bool hasRunFailed(const std::string& statusFile);

/// True for the first process of the run that asks about `path`. Never true without a launcher.
bool claimForRun(const std::string& statusFile, const std::string& path);

/// Keeps the text of a finding whose launch is still running, for the launcher to print if the process dies first.
void leaveEarlyFinding(const std::string& statusFile, const std::string& identity, std::string_view text);
void removeEarlyFinding(const std::string& statusFile, const std::string& identity);
std::vector<std::string> earlyFindingsLeft(const std::string& statusFile);

}  // namespace clscope
