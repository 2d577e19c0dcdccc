#include "recording/run_plan.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstdlib>
#include <system_error>

#include "support/file_descriptor.h"
#include "support/paths.h"

namespace clscope::recording {
namespace {

constexpr const char* kVariable = "CLSCOPE_RECORD_PLAN";

/// A new file is all zeros, which is a plan with nothing in it. Its blocks are claimed now, because a store to a
/// mapping has no way to report a full disk.
RunPlan& mapPlan(const std::string& path, int flags) {
  const FileDescriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC | flags, S_IRUSR | S_IWUSR));
  if (file) errno = posix_fallocate(file.get(), 0, sizeof(RunPlan));
  void* plan =
      errno == 0 ? mmap(nullptr, sizeof(RunPlan), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0) : MAP_FAILED;
  if (plan == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot open " + path);
  return *static_cast<RunPlan*>(plan);
}

}  // namespace

RunPlan& RunPlan::create(const std::string& file) {
  setenv(kVariable, file.c_str(), 1);
  return mapPlan(file, O_CREAT | O_EXCL);
}

bool RunPlan::exists() { return !environmentVariable(kVariable).empty(); }

RunPlan& RunPlan::open() { return mapPlan(std::string(environmentVariable(kVariable)), 0); }

}  // namespace clscope::recording
