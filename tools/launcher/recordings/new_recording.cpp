#include "tools/launcher/recordings/new_recording.h"

#include <filesystem>

#include "recording/format/encoder.h"
#include "recording/recording.h"
#include "support/terminal.h"

namespace clscope::launcher {
namespace {

namespace fs = std::filesystem;

/// Returns whether it had to create the folder. Making the folder of contents settles which of two commands gets it.
bool claim(const std::string& path) {
  std::error_code error;
  const bool wasCreated = fs::create_directories(path, error);
  const bool isOurs =
      !error && fs::is_empty(path, error) && fs::create_directory(fs::path(path) / recording::kContentsName, error);
  if (error) throw std::system_error(error, "-o: cannot make the folder " + path);
  if (!isOurs) throw std::runtime_error("-o: " + path + " is not empty; name another folder, or remove this one");
  return wasCreated;
}

}  // namespace

NewRecording::NewRecording(const std::string& path, recording::Manifest manifest)
    : wasCreated_(claim(path)), folder_(path), manifest_(std::move(manifest)) {
  try {
    writeManifest();
  } catch (const std::exception&) {
    discard();
    throw;
  }
}

NewRecording::~NewRecording() {
  if (!isKept_) discard();
}

void NewRecording::markComplete() {
  manifest_.isComplete = true;
  for (recording::LogSize log : logsIn(folder_)) {
    // A child that the program killed may have left half a line.
    log.bytes = folder_.read(recording::logName(log.process)).view().rfind('\n') + 1;
    manifest_.logs.push_back(log);
  }
  writeManifest();
}

void NewRecording::writeManifest() const {
  folder_.replace(recording::kManifestName, [&](int file) { return writeAll(file, encodeManifest(manifest_)); });
}

void NewRecording::discard() const {
  std::error_code ignored;
  for (const recording::LogSize& log : logsIn(folder_))
    fs::remove(folder_.pathOf(recording::logName(log.process)), ignored);
  fs::remove_all(folder_.pathOf(recording::kContentsName), ignored);
  fs::remove(folder_.pathOf(recording::kManifestName), ignored);
  if (wasCreated_) fs::remove(path(), ignored);
}

}  // namespace clscope::launcher
