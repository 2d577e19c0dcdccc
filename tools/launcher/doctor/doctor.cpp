#include "tools/launcher/doctor/doctor.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "support/options.h"
#include "support/paths.h"
#include "support/text.h"
#include "tools/launcher/doctor/choice.h"
#include "tools/launcher/doctor/loader.h"
#include "tools/launcher/doctor/probe.h"
#include "tools/launcher/doctor/questions.h"
#include "tools/launcher/doctor/vendors.h"
#include "tools/launcher/run_environment.h"

namespace clscope::launcher {
namespace {

void examineOwnVariables(Checkup& checkup) {
  for (const Option& option : options()) {
    const std::string variable = option.variable();
    if (environmentVariable(variable).empty()) continue;
    try {
      Settings trial;
      option.applyVariable(trial);
      checkup.note(fmt::format("{} is {}", variable, environmentVariable(variable)));
    } catch (const std::invalid_argument& error) {
      checkup.problem(error.what(), "correct it, or unset " + variable);
    }
  }
}

void examineVariables(Checkup& checkup) {
  checkup.heading("Variables");
  const auto explain = [&](const char* name, const char* effect) {
    if (!environmentVariable(name).empty())
      checkup.note(fmt::format("{} is {}: {}", name, environmentVariable(name), effect));
  };
  explain("OCL_ICD_VENDORS", "it hides every other platform");
  explain("OPENCL_VENDOR_PATH", "ocl-icd reads vendor files there instead");
  explain("OCL_ICD_FILENAMES", "the Khronos and NVIDIA loaders list these libraries first");
  explain("OPENCL_LAYERS", "these libraries see every call");
  explain("PYOPENCL_CTX", "it chooses pyopencl's platform");
  explain("PYOPENCL_TEST", "it chooses pyopencl's platform, and overrides PYOPENCL_CTX");

  for (const char* name : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    const std::string value(environmentVariable(name));
    if (value.find('/') != std::string::npos && !std::filesystem::exists(value)) {
      checkup.problem(fmt::format("{} names {}, which does not exist", name, value), fmt::format("unset {}", name));
    }
  }
  if (const std::string folder(environmentVariable("OCL_ICD_VENDORS"));
      std::filesystem::is_directory(folder) && !folder.ends_with('/')) {
    checkup.note("NVIDIA's loader finds nothing there unless the folder's name ends in '/'");
  }
  examineOwnVariables(checkup);
  if (checkup.isSectionEmpty()) checkup.ok("none that concerns OpenCL is set");
}

void examinePlatforms(const std::string& loader, Checkup& checkup) {
  checkup.heading("Platforms that the program sees without the launcher");
  const ProbeResult listed = probeLibrary(kLoaderPlatforms, loader, loader);
  if (!listed.failure.empty()) {
    checkup.problem("the loader cannot list them: " + listed.failure,
                    "mend the problems above, or use 'clscope run', which loads no other vendor's library");
    return;
  }
  for (size_t index = 0; index < listed.lines.size(); ++index) {
    checkup.ok(fmt::format("{}: {}", index, listed.lines[index]));
  }
  if (listed.lines.empty()) {
    checkup.problem("there is none",
                    fmt::format("use 'clscope run', or write {} into a vendor file that ends in .icd", libraryPath()));
  } else if (std::ranges::none_of(listed.lines, [](const std::string& name) { return name.starts_with("clscope"); })) {
    checkup.note(fmt::format("clscope is not among them; to add it, write {} into a vendor file", libraryPath()));
  }
  examinePyopenclsChoice(loader, listed.lines, checkup);
}

void examineDevice(const std::string& loader, Checkup& checkup) {
  checkup.heading("Under 'clscope run'");
  const RunEnvironment environment;
  for (const char* name : {"mode", "report", "log"}) clearOption(name);
  const ProbeResult result = probeLibrary(kSmallKernel, loader, loader);
  if (result.failure.empty()) {
    checkup.ok("a small kernel ran and gave the right result");
  } else {
    checkup.problem("a small kernel did not run: " + result.failure,
                    "mend the problems above; if there are none, reinstall clscope");
  }
}

}  // namespace

int doctorCommand(const Invocation& invocation) {
  Checkup checkup;
  const std::string loader = examineLoader(invocation.program, checkup);
  examineVariables(checkup);
  examineVendors(loader, checkup);
  if (!loader.empty()) {
    examinePlatforms(loader, checkup);
    examineDevice(loader, checkup);
  }
  const unsigned problems = checkup.problemCount();
  fmt::print("\n{} problem{} found\n", problems, problems == 1 ? "" : "s");
  return problems == 0 ? 0 : 1;
}

}  // namespace clscope::launcher
