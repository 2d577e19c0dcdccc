#include "recorder/binary_sources.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "recorder/layer.h"
#include "recording/emulator.h"
#include "recording/format/decoder.h"
#include "recording/format/encoder.h"
#include "recording/format/hash.h"
#include "support/paths.h"
#include "support/terminal.h"

namespace clscope::recorder {
namespace {

using recording::Contents;
using recording::Folder;
using recording::Program;
using recording::ProgramKind;

namespace fs = std::filesystem;

constexpr uintmax_t kMostCachedBytes = uintmax_t{256} << 20U;
constexpr uintmax_t kDiskBlockBytes = 4096;

/// Entries share the files of their contents, so none can go alone. Other processes may remove files meanwhile.
void emptyIfFull(const std::string& folder) {
  std::vector<fs::path> files;
  uintmax_t bytes = 0;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const uintmax_t size = entry.file_size(error);
    if (error) continue;
    bytes += std::max(size, kDiskBlockBytes);
    files.push_back(entry.path());
  }
  if (bytes <= kMostCachedBytes) return;
  for (const fs::path& file : files) fs::remove(file, error);
}

/// Calls use(folder, contents, name of the binary's entry). The recording goes on without a cache that does not work.
void withCache(std::string_view binary, const auto& use) {
  const std::optional<std::string> path = cacheFolder("binary-sources");
  if (!path) return;
  try {
    use(Folder(*path), Contents(Folder(*path)), recording::hashOf(binary) + ".jsonl");
  } catch (const std::runtime_error& error) {
    printWarning(error.what());
  }
}

}  // namespace

void rememberSource(std::string_view binary, const std::shared_ptr<const Program>& program) {
  withCache(binary, [&](const Folder& folder, const Contents& contents, const std::string& name) {
    if (!folder.has(name)) emptyIfFull(folder.path());
    const std::string lines = recording::LogEncoder(contents).encode(program);
    folder.replace(name, [&](int file) { return writeAll(file, lines); });
  });
}

Program programFromBinary(std::string_view binary) {
  std::shared_ptr<const Program> remembered;
  withCache(binary, [&](const Folder& folder, const Contents& contents, const std::string& name) {
    if (folder.has(name))
      remembered = decodeLog(folder.read(name).view(), folder.pathOf(name), contents, true).lastProgram;
  });
  if (remembered) return *remembered;

  std::vector<recording::Unit> units;
  if (plan().isOnEmulator) units = recording::emulator().unitsOf(binary);
  if (units.empty()) return {.kind = ProgramKind::Binary, .binary = std::string(binary)};
  return {.kind = ProgramKind::Linked, .units = std::move(units)};
}

}  // namespace clscope::recorder
