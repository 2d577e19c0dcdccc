#include "support/run_status.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <functional>

#include "support/file_descriptor.h"

namespace clscope {
namespace {

bool createNew(const std::string& path) {
  return static_cast<bool>(FileDescriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR)));
}

}  // namespace

void markRunFailed(const std::string& statusFile) {
  if (!statusFile.empty()) createNew(statusFile);
}

bool hasRunFailed(const std::string& statusFile) { return access(statusFile.c_str(), F_OK) == 0; }

bool claimForRun(const std::string& statusFile, const std::string& path) {
  const std::string folder = statusFile.substr(0, statusFile.rfind('/') + 1);
  return !statusFile.empty() && createNew(folder + std::to_string(std::hash<std::string>()(path)));
}

}  // namespace clscope
