#include "support/run_status.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <tuple>

#include "support/file_descriptor.h"
#include "support/paths.h"
#include "support/terminal.h"

namespace clscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEarlyFindingPrefix = "early-";

FileDescriptor createNew(const std::string& path) {
  return FileDescriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR));
}

std::string folderOf(const std::string& statusFile) { return statusFile.substr(0, statusFile.rfind('/') + 1); }

std::string fileNameFor(const std::string& key) { return std::to_string(std::hash<std::string>()(key)); }

std::string earlyFindingFile(const std::string& statusFile, const std::string& identity) {
  return folderOf(statusFile).append(kEarlyFindingPrefix) + std::to_string(getpid()) + '-' + fileNameFor(identity);
}

}  // namespace

void markRunFailed(const std::string& statusFile) {
  // A link takes no descriptor, of which the program may have none left.
  if (!statusFile.empty()) std::ignore = symlink(".", statusFile.c_str());
}

bool hasRunFailed(const std::string& statusFile) { return access(statusFile.c_str(), F_OK) == 0; }

bool claimForRun(const std::string& statusFile, const std::string& path) {
  return !statusFile.empty() && createNew(folderOf(statusFile) + fileNameFor(path));
}

void leaveEarlyFinding(const std::string& statusFile, const std::string& identity, std::string_view text) {
  if (statusFile.empty()) return;
  if (const FileDescriptor file = createNew(earlyFindingFile(statusFile, identity))) writeAll(file.get(), text);
}

void removeEarlyFinding(const std::string& statusFile, const std::string& identity) {
  if (!statusFile.empty()) unlink(earlyFindingFile(statusFile, identity).c_str());
}

std::vector<std::string> earlyFindingsLeft(const std::string& statusFile) {
  std::vector<std::string> texts;
  std::error_code error;
  for (fs::directory_iterator entry(folderOf(statusFile), error); entry != fs::end(entry); entry.increment(error)) {
    if (!entry->path().filename().native().starts_with(kEarlyFindingPrefix)) continue;
    if (std::optional<std::string> text = readFile(entry->path())) texts.push_back(std::move(*text));
  }
  std::ranges::sort(texts);
  return texts;
}

}  // namespace clscope
