#include "compiler/jit/code_cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sstream>

#include "compiler/dump.h"
#include "compiler/target.h"
#include "support/build_id.h"
#include "support/file_descriptor.h"
#include "support/paths.h"
#include "support/settings.h"
#include "support/terminal.h"

namespace clscope::compiler {
namespace {

constexpr size_t kDigestBytes = 16;
constexpr uint64_t kMostCachedBytes = uint64_t{256} << 20;

std::string digestOf(std::string_view bytes) {
  return llvm::toHex(llvm::BLAKE3::hash<kDigestBytes>(llvm::arrayRefFromStringRef(bytes)));
}

std::string encode(const CodeStyle& style) {
  return fmt::format("{} {} {:d} {:d}", style.lanes, style.rows, style.unrollsEagerly, style.optimisesHugeCode);
}

/// A line of numbers, then the object file.
std::string encode(const MachineCode& code) {
  const LoweredKernel& kernel = code.description;
  std::string line =
      fmt::format("{} {} {:d} {} {} {}", kernel.scratchBytes, kernel.stopsOffset.value_or(0), kernel.schedulesItems,
                  kernel.barrierSites.size(), kernel.alternatives.size(), fmt::join(kernel.barrierSites, " "));
  for (const CodeStyle& style : kernel.alternatives) line += fmt::format(" {}", encode(style));
  return line + '\n' + code.object;
}

MachineCode decode(std::string_view bytes) {
  const size_t lineEnd = bytes.find('\n');
  std::istringstream line{std::string(bytes.substr(0, lineEnd))};
  MachineCode code{.object = std::string(bytes.substr(lineEnd + 1))};
  LoweredKernel& kernel = code.description;
  uint64_t stopsOffset = 0;
  size_t barriers = 0;
  size_t alternatives = 0;
  line >> kernel.scratchBytes >> stopsOffset >> kernel.schedulesItems >> barriers >> alternatives;
  if (stopsOffset != 0) kernel.stopsOffset = stopsOffset;
  kernel.barrierSites.resize(barriers);
  kernel.alternatives.resize(alternatives);
  for (uint32_t& site : kernel.barrierSites) line >> site;
  for (CodeStyle& style : kernel.alternatives)
    line >> style.lanes >> style.rows >> style.unrollsEagerly >> style.optimisesHugeCode;
  return code;
}

const std::optional<std::string>& folder() {
  static const auto& path = *new std::optional<std::string>(cacheFolder("jit"));
  return path;
}

}  // namespace

CodeCacheEntry::CodeCacheEntry(std::string_view bitcode, const PreparedKernel& kernel,
                               const Specialisation& specialisation, CodeStyle style) {
  // Profiles and dumps need what only compiling gives.
  if (settings().profile || isDumping() || !folder()) return;
  const std::string inputs =
      fmt::format("{} {} {} {} {} {} {} {} {} {} {}", buildId(), target().cpu, target().features, digestOf(bitcode),
                  kernel.options.checked, specialisation.launchBlock, specialisation.known,
                  specialisation.uniformGroups, specialisation.smallIds, specialisation.distinctMemory, encode(style));
  // LLVM prunes only files with this prefix.
  path_ = *folder() + "/llvmcache-" + digestOf(inputs);
}

std::optional<MachineCode> CodeCacheEntry::read() const {
  const std::optional<std::string> file = path_.empty() ? std::nullopt : readFile(path_);
  if (!file || file->size() <= 2 * kDigestBytes) return std::nullopt;
  const std::string_view content = std::string_view(*file).substr(2 * kDigestBytes);
  return file->starts_with(digestOf(content)) ? std::optional(decode(content)) : std::nullopt;
}

void CodeCacheEntry::write(const MachineCode& code) const {
  if (path_.empty()) return;
  const std::string content = encode(code);
  // Readers check the digest, so they skip a file that is only part written.
  const FileDescriptor file(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (file && !writeAll(file.get(), digestOf(content) + content)) unlink(path_.c_str());
  llvm::CachePruningPolicy policy;
  policy.MaxSizeBytes = kMostCachedBytes;
  policy.MaxSizePercentageOfAvailableSpace = 0;
  llvm::pruneCache(*folder(), policy);
}

}  // namespace clscope::compiler
