#include "tools/launcher/run_environment.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "support/installation.h"
#include "support/options.h"
#include "support/output_file.h"
#include "support/paths.h"
#include "support/run_status.h"

namespace clscope::launcher {

namespace fs = std::filesystem;

std::string libraryPath() { return installedLibrary(kDeviceLibrary); }

void setOption(std::string_view name, const std::string& value) {
  const Option& row = option(name);
  if (value.empty()) throw std::invalid_argument("the value is empty");
  Settings trial;
  row.applyText(trial, value);

  const std::string earlier(row.repeatable ? environmentVariable(row.variable()) : "");
  setenv(row.variable().c_str(), (earlier.empty() ? value : earlier + '\n' + value).c_str(), 1);
}

void clearOption(std::string_view name) { unsetenv(option(name).variable().c_str()); }

RunEnvironment::RunEnvironment(Platforms platforms) {
  const std::string_view temporary = environmentVariable("TMPDIR");
  const fs::path parent = fs::absolute(temporary.empty() ? P_tmpdir : temporary);
  folder_ = parent / "clscope-XXXXXX";
  const std::string library = libraryPath();
  if (mkdtemp(folder_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create a folder in TMPDIR, " + parent.string());
  }
  setOption("status-file", statusFile());
  // The Python package reads it too.
  OutputFile(folder_ + "/clscope.icd", "").append(library + '\n');
  if (platforms == Platforms::AsTheyAre) return;

  // A folder, with its final slash, is the one form that every loader understands.
  setenv("OCL_ICD_VENDORS", (folder_ + '/').c_str(), 1);
  unsetenv("OCL_ICD_FILENAMES");
  // The loader in pyopencl's wheels lists platforms of its own regardless.
  setenv("PYOPENCL_CTX", "clscope", 1);
  setenv("PYOPENCL_TEST", "clscope", 1);
}

RunEnvironment::~RunEnvironment() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

bool RunEnvironment::hasErrorFindings() const { return hasRunFailed(statusFile()); }

}  // namespace clscope::launcher
