#include "tools/launcher/doctor/loader.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "recording/driver/driver.h"
#include "support/paths.h"
#include "support/text.h"
#include "tools/launcher/doctor/probe.h"

namespace clscope::launcher {
namespace {

namespace fs = std::filesystem;

using recording::kLoaderName;

// It must not import pyopencl, which may be just what fails.
constexpr const char* kFindPyopencl = R"(
import glob, importlib.util, os
spec = importlib.util.find_spec("pyopencl")
for folder in spec and spec.submodule_search_locations or []:
    print(*glob.glob(os.path.join(glob.escape(folder), "_cl.*so")), sep="\n")
)";

bool isSameFile(const std::string& one, const std::string& other) {
  std::error_code error;
  return fs::equivalent(one, other, error);
}

std::string findProgram(const std::string& name) {
  if (name.find('/') != std::string::npos || name.ends_with(".py")) return fs::exists(name) ? absolutePath(name) : "";
  for (const std::string_view folder : split(environmentVariable("PATH"), ':')) {
    const fs::path path = fs::path(folder) / name;
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return {};
}

/// The command of the Python that the program is or that runs it; empty for any other program.
std::vector<std::string> pythonOf(const std::string& path) {
  if (matchesGlob("python*", fs::path(path).filename())) return {path};
  std::ifstream file(path);
  std::string first(256, '\0');
  file.getline(first.data(), static_cast<std::streamsize>(first.size()));
  first.resize(first.find('\0'));
  if (!matchesGlob("#!*python*", first))
    return path.ends_with(".py") ? std::vector<std::string>{"python3"} : std::vector<std::string>{};

  std::vector<std::string> words;
  for (const std::string_view word : split(trim(std::string_view(first).substr(2)), ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

/// The file that links to OpenCL: the program, or pyopencl's extension module. Empty if there is none.
std::string findClient(const std::vector<std::string>& program, Checkup& checkup) {
  std::string path = program.empty() ? "python3" : findProgram(program.front());
  if (path.empty()) {
    checkup.problem("there is no program " + program.front(), "give its path, or add its folder to PATH");
    return {};
  }
  std::vector<std::string> python = pythonOf(path);
  if (python.empty()) return path;

  const std::string name = shellJoin(python);
  python.insert(python.end(), {"-c", kFindPyopencl});
  const ProbeResult found = probeCommand(python);
  if (found.failure.empty() && !found.lines.empty() && fs::exists(found.lines.back())) return found.lines.back();
  if (!program.empty()) checkup.problem(name + " has no pyopencl", name + " -m pip install pyopencl");
  return {};
}

/// What follows "=>" in a line of ldd or ldconfig.
std::string pathIn(std::string_view line) {
  const size_t arrow = line.find("=> ");
  if (arrow == std::string_view::npos) return {};
  line.remove_prefix(arrow + 3);
  return std::string(line.substr(0, line.rfind(" (0x")));
}

std::string howToPrefer(const std::string& library) {
  return fmt::format("export LD_LIBRARY_PATH={}:\"$LD_LIBRARY_PATH\"",
                     shellQuote(fs::path(library).parent_path().string()));
}

void reportMissingVersion(std::string_view line, Checkup& checkup) {
  // FILE: LIBRARY: version `NAME' not found (required by FILE)
  const size_t quote = line.find('`');
  const std::string version(line.substr(quote + 1, line.find('\'', quote) - quote - 1));
  std::string_view library = line.substr(0, line.rfind(": version", quote));
  library.remove_prefix(library.rfind(": ") + 2);

  std::string fix = "install a newer " + fs::path(library).filename().string();
  for (const std::string& other : librariesNamed(fs::path(library).filename())) {
    if (readFile(other).value_or("").find(version + '\0') == std::string::npos) continue;
    fix = fmt::format("{} has it: {}", other, howToPrefer(other));
    break;
  }
  checkup.problem(fmt::format("{} lacks the symbol version {}, so the program cannot start", library, version), fix);
}

/// Returns the loader that the client is linked to.
std::string examineLinks(const std::string& client, Checkup& checkup) {
  std::string loader;
  for (const std::string& text : probeCommand({"ldd", "-r", client}).lines) {
    const std::string_view line = trim(text);
    const std::string name(line.substr(0, line.find(' ')));
    if (matchesGlob("*: *: version `*' not found*", text)) {
      reportMissingVersion(line, checkup);
    } else if (line.ends_with("=> not found")) {
      checkup.problem(fmt::format("{} needs {}, which is not found", client, name),
                      name == kLoaderName ? "install an OpenCL loader (Debian: ocl-icd-libopencl1; conda: ocl-icd)"
                                          : "install it, or add its folder to LD_LIBRARY_PATH");
    } else if (matchesGlob("undefined symbol: cl[A-Z]*", text) && text.find(", version ") == std::string::npos) {
      checkup.problem(fmt::format("the loader lacks {}", line.substr(0, line.find('\t')).substr(line.find("cl"))),
                      "install a newer loader, or put one first in LD_LIBRARY_PATH");
    } else if (name.starts_with("libOpenCL") && !pathIn(line).empty()) {
      loader = absolutePath(pathIn(line));
      checkup.ok(fmt::format("{} loads {}", client, loader));
    }
  }
  return loader;
}

}  // namespace

std::vector<std::string> librariesNamed(const std::string& name) {
  std::vector<std::string> paths;
  const auto add = [&](const std::string& path) {
    const bool isKnown = std::ranges::any_of(paths, [&](const std::string& known) { return isSameFile(known, path); });
    if (fs::exists(path) && !isKnown) paths.push_back(path);
  };
  for (const std::string_view folder : split(environmentVariable("LD_LIBRARY_PATH"), ':')) {
    if (!folder.empty()) add(fs::path(folder) / name);
  }
  static const ProbeResult kCache = probeCommand({"/sbin/ldconfig", "-p"});
  for (const std::string& line : kCache.lines) {
    if (trim(line).starts_with(name + " (libc6,x86-64")) add(pathIn(line));
  }
  return paths;
}

std::string examineLoader(const std::vector<std::string>& program, Checkup& checkup) {
  checkup.heading("OpenCL loader");
  const std::vector<std::string> installed = librariesNamed(kLoaderName);
  const std::string client = findClient(program, checkup);
  std::string loader = client.empty() ? "" : examineLinks(client, checkup);
  if (loader.empty() && installed.empty()) {
    checkup.problem(fmt::format("there is no {}", kLoaderName),
                    "install one (Debian: ocl-icd-libopencl1; conda: ocl-icd)");
    return {};
  }
  if (loader.empty()) {
    if (!client.empty()) checkup.note(client + " is not linked to a loader, but may open one as it runs");
    loader = installed.front();
    checkup.ok("programs get " + loader);
  }
  for (const std::string& other : installed) {
    if (!isSameFile(other, loader)) checkup.note(fmt::format("it shadows {}, which is not used", other));
  }
  return loader;
}

}  // namespace clscope::launcher
