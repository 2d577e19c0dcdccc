#include "recording/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <unordered_set>

#include "recording/format/consistency.h"
#include "recording/format/decoder.h"

namespace clscope::recording {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kBytesCheckedAtOnce = uint64_t{64} << 20U;

}  // namespace

std::vector<LogSize> logsIn(const Folder& folder) {
  std::vector<LogSize> logs;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.path(), ignored)) {
    const std::string name = entry.path().filename();
    const uint64_t process = std::strtoull(name.c_str() + (name.find('-') + 1), nullptr, 10);
    if (name == logName(process)) logs.push_back({process, entry.file_size(ignored)});
  }
  std::ranges::sort(logs, {}, &LogSize::process);
  return logs;
}

Recording::Recording(const std::string& path)
    : folder_(path), manifest_(readManifest(folder_)), contents_(Folder(folder_, kContentsName)) {
  // A process that outlives the command may add a log, or add to one, after the manifest has listed them.
  std::map<uint64_t, uint64_t> leastBytes;
  for (const LogSize& log : logsIn(folder_)) leastBytes[log.process] = 0;
  for (const LogSize& log : manifest_.logs) leastBytes[log.process] = log.bytes;
  for (const auto& [process, bytes] : leastBytes) readLog(process, bytes);
  if (!std::ranges::is_sorted(launches_, {}, &Launch::number)) std::ranges::stable_sort(launches_, {}, &Launch::number);
}

void Recording::readLog(uint64_t process, uint64_t leastBytes) {
  const std::string path = folder_.pathOf(logName(process));
  const FileBytes file = folder_.read(logName(process));
  const std::string_view text = file.view();
  if (text.size() < leastBytes) throw Damage(path, fmt::format("it has {} of its {} bytes", text.size(), leastBytes));
  if (leastBytes != 0 && text[leastBytes - 1] != '\n') throw Damage(path, "its last line has no end");

  Log log = decodeLog(text, path, contents_, !manifest_.isComplete);
  if (!manifest_.isComplete && !manifest_.hashesOnly) dropWhatIsCut(log.launches);
  launches_.reserve(launches_.size() + log.launches.size());
  for (Launch& launch : log.launches) {
    launch.process = process;
    launches_.push_back(std::move(launch));
  }
}

void Recording::dropWhatIsCut(std::vector<Launch>& launches) const {
  const auto isWhole = [&](const Snapshot& snapshot) {
    return contents_.isWhole(snapshot.hash) && (snapshot.pointers.empty() || contents_.isWhole(snapshot.pointers));
  };
  const auto isCut = [&](const Launch& launch) {
    return !std::ranges::all_of(launch.memory, isWhole, &Memory::before) ||
           (launch.result && !std::ranges::all_of(launch.result->after, isWhole));
  };
  launches.erase(std::ranges::find_if(launches, isCut), launches.end());
}

void Recording::checkContents() const {
  if (manifest_.hashesOnly) return;
  std::unordered_set<std::string_view> seen;
  uint64_t allowance = kBytesCheckedAtOnce;
  const auto check = [&](const Snapshot& snapshot, uint64_t size) {
    if (!snapshot.pointers.empty() && seen.insert(snapshot.pointers).second) contents_.get(snapshot.pointers);
    if (!seen.insert(snapshot.hash).second) return;
    if (size <= allowance) {
      allowance -= contents_.get(snapshot.hash, size).size();
    } else {
      contents_.requireWhole(snapshot.hash);
    }
  };
  for (const Launch& launch : launches_) {
    for (size_t index = 0; index < launch.memory.size(); ++index) {
      check(launch.memory[index].before, launch.memory[index].size);
      if (launch.succeeded()) check(launch.result->after[index], launch.memory[index].size);
    }
  }
}

const Launch* Recording::find(uint64_t number) const {
  const auto found = std::ranges::lower_bound(launches_, number, {}, &Launch::number);
  return found != launches_.end() && found->number == number ? &*found : nullptr;
}

PortableBytes Recording::load(const Launch& launch, size_t memory, const Snapshot& snapshot) const {
  PortableBytes portable{contents_.get(snapshot.hash, launch.memory[memory].size), {}};
  if (snapshot.pointers.empty()) return portable;
  portable.pointers = tableFrom(contents_.get(snapshot.pointers));
  try {
    requireConsistent(portable.pointers, portable.bytes.size(), launch);
  } catch (const std::invalid_argument& error) {
    contents_.refuse(snapshot.pointers, error.what());
  }
  return portable;
}

}  // namespace clscope::recording
