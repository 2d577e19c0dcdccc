#include "recorder/binary_sources.h"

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
