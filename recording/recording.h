#pragma once

#include <string>
#include <vector>

#include "recording/format/contents.h"
#include "recording/model.h"
#include "recording/pointers.h"

namespace clscope::recording {

/// A recording, open for reading. Trouble throws std::runtime_error, naming the file.
class Recording {
 public:
  /// One that was cut short opens up to its last whole launch.
  explicit Recording(const std::string& path);

  /// Checks that no file of contents is missing or short, and as many of their hashes as takes no noticeable time.
  /// The other hashes are checked by load().
  void checkContents() const;

  const std::string& path() const { return folder_.path(); }
  const Manifest& manifest() const { return manifest_; }
  /// By number.
  const std::vector<Launch>& launches() const { return launches_; }
  const Launch* find(uint64_t number) const;

  /// What one of a launch's memory objects held. Not for a recording of hashes only.
  PortableBytes load(const Launch& launch, size_t memory, const Snapshot& snapshot) const;

 private:
  void readLog(uint64_t process, uint64_t leastBytes);
  void dropWhatIsCut(std::vector<Launch>& launches) const;

  Folder folder_;
  Manifest manifest_;
  Contents contents_;
  std::vector<Launch> launches_;
};

/// The logs that a recording's folder holds now.
std::vector<LogSize> logsIn(const Folder& folder);

}  // namespace clscope::recording
