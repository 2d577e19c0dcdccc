#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "recording/compare/pairing.h"
#include "recording/driver/driver.h"
#include "recording/run_plan.h"
#include "support/installation.h"
#include "support/options.h"
#include "support/paths.h"
#include "support/progress.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/launcher/doctor/loader.h"
#include "tools/launcher/recordings/commands.h"
#include "tools/launcher/recordings/flags.h"
#include "tools/launcher/recordings/launch_choice.h"
#include "tools/launcher/recordings/new_recording.h"
#include "tools/launcher/run.h"

namespace clscope::launcher {
namespace {

using recording::Manifest;
using recording::RunPlan;

constexpr const char* kLayersVariable = "OPENCL_LAYERS";

std::vector<std::string> deviceOptionsInForce() {
  std::vector<std::string> words;
  for (const Option& row : options()) {
    const std::string_view value = environmentVariable(row.variable());
    if (row.group != OptionGroup::Device || value.empty()) continue;
    words.insert(words.end(), {"--" + std::string(row.name), std::string(value)});
  }
  return words;
}

void requireInjectable(const std::string& folder, const recording::Selection& selection) {
  const recording::Recording good(folder);
  if (good.manifest().hashesOnly) throw std::runtime_error("--inject: " + folder + " holds only hashes");
  chosenLaunches(good, selection);
  good.checkContents();
  if (!isConcurrent(good)) return;
  printWarning("--inject: several threads or processes made the launches in " + folder +
               ", so in this run their numbers may belong to other launches");
}

void setPath(RunPlan::Path& target, const std::string& path) {
  absolutePath(path).copy(target.data(), target.size() - 1);
}

void addLayer(const Manifest& manifest) {
  const std::string layer = installedLibrary(kLayerLibrary);
  const std::string others(environmentVariable(kLayersVariable));
  setenv(kLayersVariable, (others.empty() ? layer : layer + ':' + others).c_str(), 1);
  // With its cache, pyopencl would hand the driver a binary instead of the source.
  setenv("PYOPENCL_NO_CACHE", "1", 1);
  if (manifest.platform.empty()) return;
  // The layer lists only the chosen platform. A choice of device stays.
  const std::string choice(environmentVariable("PYOPENCL_CTX"));
  setenv("PYOPENCL_CTX", ("0" + choice.substr(std::min(choice.find(':'), choice.size()))).c_str(), 1);
  unsetenv("PYOPENCL_TEST");
}

std::string howToGetLayers() {
  for (const std::string& loader : librariesNamed(recording::kLoaderName)) {
    if (readFile(loader).value_or("").find(kLayersVariable) == std::string::npos) continue;
    return fmt::format(
        "Put ocl-icd 2.3 or the Khronos loader first in LD_LIBRARY_PATH, or run: LD_PRELOAD={} clscope record ...",
        shellQuote(loader));
  }
  return "Install ocl-icd 2.3 or later, or the Khronos loader (Debian: ocl-icd-libopencl1; conda: ocl-icd), and put "
         "its folder first in LD_LIBRARY_PATH";
}

std::string whyNothingWasRecorded(const RunPlan& plan, const Invocation& invocation) {
  if (!plan.hasLayer) {
    return fmt::format(
        "either the program did not use OpenCL, or its OpenCL loader cannot load layers ({}), as CUDA's "
        "cannot.\n  {}\n  'clscope doctor -- {}' shows which loader the program gets",
        kLayersVariable, howToGetLayers(), shellQuote(invocation.program.front()));
  }
  if (plan.launches == 0) return "the program launched no kernel";
  return fmt::format("--launch and --kernel choose none of the program's {}", countOfLaunches(plan.launches));
}

/// Returns whether all went as asked.
bool conclude(NewRecording& output, const RunPlan& plan, const ChildEnd& end, const Invocation& invocation) {
  if (plan.recorded == 0) {
    if (!plan.hasFailed && end.status != kCannotExecuteStatus && end.status != kNotFoundStatus) {
      printError("nothing was recorded: " + whyNothingWasRecorded(plan, invocation));
    }
    return false;
  }
  output.keep();
  if (end.signal != 0 || plan.hasFailed) {
    printWarning(fmt::format("{} is cut short, and holds {}", output.path(), countOfLaunches(plan.recorded)));
    return false;
  }
  output.markComplete();
  Progress::show(fmt::format("recorded {} in {}", countOfLaunches(plan.recorded), output.path()));
  if (plan.injectedFolder.front() == '\0' || plan.injected != 0) return true;
  printError("--inject: no launch was replaced");
  return false;
}

ChildEnd record(const Invocation& invocation, const Manifest& manifest, const std::string& folder,
                const std::string& injected) {
  NewRecording output(folder, manifest);
  const bool isOnEmulator = manifest.platform.empty();
  return runSupervised(
      invocation, isOnEmulator ? Platforms::OnlyOurs : Platforms::AsTheyAre, [&](const RunEnvironment& environment) {
        RunPlan& plan = RunPlan::create(environment.folder() + "/plan");
        setPath(plan.folder, output.path());
        if (!injected.empty()) setPath(plan.injectedFolder, injected);
        plan.isOnEmulator = isOnEmulator;
        addLayer(manifest);

        const ChildEnd end = runInForeground([&] { return execute(invocation.program); });
        const bool isDone = conclude(output, plan, end, invocation);
        // A program that is given no platform fails too, but the trouble is ours.
        return isDone || (!end.succeeded() && !plan.hasFailed) ? end : ChildEnd{.status = kTroubleStatus};
      });
}

}  // namespace

int recordCommand(const Invocation& given) {
  Invocation invocation = given;
  const std::string folder = takeFlag(invocation, "-o");
  const std::string injected = takeFlag(invocation, "--inject");
  Manifest manifest{.hashesOnly = !takeFlag(invocation, "--hashes").empty(),
                    .selection = takeSelection(invocation),
                    .platform = takePlatform(invocation)};
  if (folder.empty()) throw std::invalid_argument("no folder given; name it with -o");
  requireProgram(invocation);
  if (!injected.empty()) requireInjectable(injected, manifest.selection);
  // It is programs with bugs that get recorded, so by default their findings are no failure of this command.
  if (environmentVariable(option("error-exitcode").variable()).empty()) setOption("error-exitcode", "0");
  applyFlags(invocation, "check");

  if (manifest.platform.empty()) manifest.deviceOptions = deviceOptionsInForce();
  if (manifest.hashesOnly) {
    manifest.command = invocation.program;
    manifest.folder = std::filesystem::current_path();
  }
  return endLike(record(invocation, manifest, expandOutputPath(folder), injected));
}

}  // namespace clscope::launcher
