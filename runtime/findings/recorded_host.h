#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/findings/source_candidates.h"

namespace clscope::runtime {

/// During a replay, the host program as it was recorded. It takes the place of this process and of the disk.
class RecordedHost {
 public:
  virtual uint64_t launchNumber() const = 0;
  virtual std::shared_ptr<const HostStack::Capture> stack() const = 0;
  virtual std::vector<SourceCandidate> sourceCandidates() const = 0;
  /// The absolute path of a file that the compiler knows by this name.
  virtual std::optional<std::string> findFile(const std::string& name) const = 0;
  /// Lines that were not recorded are empty.
  virtual std::vector<std::string> lines(const std::string& path) const = 0;
  virtual bool isLibraryFile(const std::string& path) const = 0;
  /// What follows `clscope replay` in a command that meets the same findings.
  virtual const std::string& rerun() const = 0;

 protected:
  ~RecordedHost() = default;
};

/// Null unless this process is a replay.
inline const RecordedHost* recordedHost = nullptr;

}  // namespace clscope::runtime
