#include "runtime/findings/source_candidates.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <string_view>

#include "runtime/findings/cells.h"
#include "runtime/findings/recorded_host.h"
#include "support/paths.h"
#include "support/process.h"
#include "support/text.h"

namespace clscope::runtime {
namespace {

namespace fs = std::filesystem;
using Origin = SourceCandidate::Origin;

constexpr size_t kMaxFileBytes = size_t{16} << 20U;
constexpr size_t kMaxTotalBytes = size_t{32} << 20U;
constexpr size_t kMaxFiles = 400;
constexpr size_t kMaxFolderEntries = 10000;

bool isKernelFile(const fs::path& path) {
  constexpr std::array kExtensions{".cl", ".clh", ".ocl", ".opencl", ".mako", ".j2", ".jinja"};
  return std::ranges::count(kExtensions, path.extension().string()) != 0;
}

bool isHostFile(const fs::path& path) {
  constexpr std::array kExtensions{".py", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".inc", ".rs"};
  return std::ranges::count(kExtensions, path.extension().string()) != 0;
}

/// The host files in the folder, and the kernel files in and below it, nearest first.
std::vector<fs::path> sourcesIn(const fs::path& top) {
  std::vector<fs::path> paths;
  std::vector<fs::path> folders{top};
  size_t entries = 0;
  for (size_t next = 0; next < folders.size(); ++next) {
    const auto first = static_cast<ptrdiff_t>(paths.size());
    std::error_code error;
    for (fs::directory_iterator entry(folders[next], error); entry != fs::end(entry) && ++entries < kMaxFolderEntries;
         entry.increment(error)) {
      const fs::path& path = entry->path();
      if (isKernelFile(path) || (next == 0 && isHostFile(path))) paths.push_back(path);
      // pyopencl's cache keeps a copy of every program.
      const std::string name = path.filename();
      const bool isForeign =
          name.starts_with('.') || name.ends_with("-packages") || name.starts_with("pyopencl-compiler-cache");
      if (!isForeign && !entry->is_symlink(error) && entry->is_directory(error)) folders.push_back(path);
    }
    std::sort(paths.begin() + first, paths.end());
  }
  return paths;
}

/// The kernels behind pyopencl's arrays hold no text of the user's, whatever a user's file happens to contain.
bool isArrayOperation(const HostStack& stack) {
  return std::ranges::any_of(stack.allFrames(), [](const HostFrame& frame) {
    const fs::path name = fs::path(frame.file).filename();
    return (name == "array.py" || name == "clmath.py" || name == "clrandom.py") && isPyopenclFile(frame.file);
  });
}

std::string readSourceFile(const std::string& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || fs::file_size(path, error) > kMaxFileBytes) return {};
  return readFile(path, kMaxFileBytes).value_or("");
}

class Collector {
 public:
  void add(const fs::path& file, Origin origin, unsigned callLine = 0) {
    const std::string path = file.native().starts_with('<') ? file.string() : absolutePath(file);
    if (candidates_.size() == kMaxFiles || bytes_ > kMaxTotalBytes || !seen_.insert(path).second) return;
    std::vector<std::string> lines = readSourceLines(path);
    for (const std::string& line : lines) bytes_ += line.size() + 1;
    if (!lines.empty()) candidates_.push_back({path, origin, callLine, std::move(lines)});
  }

  void addLibraryFiles(const HostStack& stack) {
    for (const HostFrame& frame : stack.allFrames()) {
      if (isPyopenclFile(frame.file)) add(frame.file, Origin::Library, frame.line);
    }
  }

  /// Adds those whose name a file on the stack mentions, as in open("sum.cl") or `from kernels import SOURCE`.
  void addMentioned(const std::vector<fs::path>& files) {
    std::string stackText;
    for (const SourceCandidate& candidate : candidates_) {
      if (candidate.origin != Origin::Stack) continue;
      for (const std::string& line : candidate.lines) stackText.append(line).append("\n");
    }
    const auto mentions = [&](const std::string& text) { return stackText.find(text) != std::string::npos; };
    for (const fs::path& file : files) {
      const std::string stem = file.stem();
      if (mentions(file.filename()) || mentions("import " + stem) || mentions(stem + " import ")) {
        add(file, Origin::Likely);
      }
    }
  }

  std::vector<SourceCandidate> take() { return std::move(candidates_); }

 private:
  std::vector<SourceCandidate> candidates_;
  std::set<std::string> seen_;
  size_t bytes_ = 0;
};

std::vector<fs::path> nearbySources(const std::vector<HostFrame>& userFrames) {
  std::vector<fs::path> folders;
  for (const HostFrame& frame : userFrames) {
    // An installed package keeps kernels beside the code that builds them; its callers' folders are of no interest.
    if (frame.line != 0 && (folders.empty() || !isInstalledPackage(frame.file))) {
      folders.push_back(fs::path(absolutePath(frame.file)).parent_path());
    }
  }
  folders.push_back(fs::path(absolutePath("./")).parent_path());
  if (const fs::path program = executablePath(); !program.string().starts_with("/usr/")) {
    folders.push_back(program.parent_path());
  }

  std::vector<fs::path> files;
  std::set<fs::path> searched;
  for (const fs::path& folder : folders) {
    if (searched.insert(folder).second) std::ranges::move(sourcesIn(folder), std::back_inserter(files));
  }
  return files;
}

}  // namespace

std::vector<SourceCandidate> findSourceCandidates(const HostStack& builtAt) {
  if (recordedHost != nullptr) return recordedHost->sourceCandidates();
  Collector collector;
  if (isArrayOperation(builtAt)) {
    collector.addLibraryFiles(builtAt);
    return collector.take();
  }

  const std::vector<HostFrame> userFrames = builtAt.frames();
  for (const HostFrame& frame : userFrames) {
    const bool isFramework = &frame != &userFrames.front() && isInstalledPackage(frame.file);
    if (frame.line != 0 && !isFramework) collector.add(frame.file, Origin::Stack, frame.line);
  }
  collector.addLibraryFiles(builtAt);
  for (const std::string& cell : cellNames()) collector.add(cell, Origin::Likely);
  for (const std::string& word : commandLine()) collector.add(word, Origin::Likely);
  for (const std::string& file : openFiles()) {
    if (isKernelFile(file) || isHostFile(file)) collector.add(file, Origin::Likely);
  }

  const std::vector<fs::path> nearby = nearbySources(userFrames);
  collector.addMentioned(nearby);
  for (const fs::path& file : nearby) {
    if (isKernelFile(file)) collector.add(file, Origin::Likely);
  }
  for (const fs::path& file : nearby) collector.add(file, Origin::Nearby);
  return collector.take();
}

std::vector<std::string> readSourceLines(const std::string& path) {
  if (recordedHost != nullptr) return recordedHost->lines(path);
  const std::string text = cellText(path).value_or(readSourceFile(path));
  if (text.find('\0') != std::string::npos) return {};
  const std::vector<std::string_view> lines = splitLines(text);
  return {lines.begin(), lines.end()};
}

}  // namespace clscope::runtime
