#include "tools/launcher/doctor/vendors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "support/paths.h"
#include "support/text.h"
#include "tools/launcher/doctor/loader.h"
#include "tools/launcher/doctor/probe.h"
#include "tools/launcher/doctor/questions.h"

namespace clscope::launcher {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSystemFolder = "/etc/OpenCL/vendors";
constexpr std::array kKnownDrivers{"libnvidia-opencl.so.1", "libamdocl64.so", "libigdrcl.so",
                                   "libintelocl.so",        "libpocl.so.2",   "libRusticlOpenCL.so.1",
                                   "libMesaOpenCL.so.1"};

/// A folder, a vendor file or a library.
fs::path vendorSource(const std::string& loader) {
  if (const std::string_view chosen = environmentVariable("OCL_ICD_VENDORS"); !chosen.empty()) {
    const bool isBareName = chosen.ends_with(".icd") && chosen.find('/') == std::string_view::npos;
    return isBareName && fs::exists(fs::path(kSystemFolder) / chosen) ? fs::path(kSystemFolder) / chosen
                                                                      : fs::path(chosen);
  }
  if (const std::string_view path = environmentVariable("OPENCL_VENDOR_PATH"); !path.empty()) return path;
  return condaPrefixOf(loader) + kSystemFolder;
}

std::vector<fs::path> vendorFiles(const fs::path& source) {
  if (!fs::is_directory(source))
    return source.extension() == ".icd" && fs::exists(source) ? std::vector{source} : std::vector<fs::path>{};
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(source, error)) {
    if (entry.path().extension() == ".icd") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::string libraryIn(const fs::path& file) {
  const std::string text = readFile(file).value_or("");
  return text.substr(0, text.find('\n'));
}

void examineLibrary(const std::string& label, const std::string& library, const std::string& loader,
                    const std::string& fix, Checkup& checkup) {
  const ProbeResult result = probeLibrary(kVendorPlatforms, library, loader);
  if (!result.failure.empty()) {
    checkup.problem(fmt::format("{}: {} does not work: {}", label, library, result.failure), fix);
  } else if (result.lines.empty()) {
    checkup.note(fmt::format("{}: {} loads but offers no platform; its hardware may be absent", label, library));
  } else {
    checkup.ok(fmt::format("{}: {} offers {}", label, library, fmt::join(result.lines, ", ")));
  }
}

void examineFile(const fs::path& file, const std::string& loader, Checkup& checkup) {
  const std::string library = libraryIn(file);
  const std::string name = file.filename();
  if (library.empty() || library != trim(library)) {
    checkup.problem(name + " cannot be read, is empty, or has a space or a carriage return around the library's name",
                    fmt::format("make {} readable, with just the name and a Unix line end", file.string()));
    return;
  }
  examineLibrary(name, library, loader, fmt::format("reinstall that driver, or remove {}", file.string()), checkup);
}

void findUnregisteredDrivers(const fs::path& folder, const std::vector<std::string>& registered, Checkup& checkup) {
  for (const std::string driver : kKnownDrivers) {
    const std::string stem = driver.substr(0, driver.find('.'));
    const auto namesIt = [&](const std::string& library) { return library.find(stem + '.') != std::string::npos; };
    const std::vector<std::string> found = librariesNamed(driver);
    if (found.empty() || std::ranges::any_of(registered, namesIt)) continue;
    const fs::path file = folder / (stem.substr(3) + ".icd");
    checkup.problem(fmt::format("the driver {} is installed, but no vendor file names it", found.front()),
                    fmt::format("echo {} > {} (as root, for a system folder)", shellQuote(found.front()),
                                shellQuote(file.string())));
  }
}

}  // namespace

void examineVendors(const std::string& loader, Checkup& checkup) {
  const fs::path source = vendorSource(loader);
  checkup.heading("Vendor files in " + source.string());
  const std::vector<fs::path> files = vendorFiles(source);
  if (matchesGlob("*.so*", source.filename()) && !fs::is_directory(source)) {
    examineLibrary("OCL_ICD_VENDORS", source, loader, "unset OCL_ICD_VENDORS", checkup);
  } else if (files.empty()) {
    checkup.note("there are none; 'clscope run' needs none");
  }

  std::vector<std::string> registered;
  for (const fs::path& file : files) {
    examineFile(file, loader, checkup);
    registered.push_back(libraryIn(file));
  }
  if (source != kSystemFolder) {
    for (const fs::path& file : vendorFiles(kSystemFolder)) {
      if (std::ranges::count(registered, libraryIn(file)) != 0) continue;
      checkup.note(fmt::format("{} is not read; to use it, export OCL_ICD_VENDORS={}/", file.string(), kSystemFolder));
      registered.push_back(libraryIn(file));
    }
  }
  findUnregisteredDrivers(fs::is_directory(source) ? source : fs::path(kSystemFolder), registered, checkup);
}

}  // namespace clscope::launcher
