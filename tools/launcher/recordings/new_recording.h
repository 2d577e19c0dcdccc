#pragma once

#include <string>

#include "recording/format/folder.h"
#include "recording/model.h"

namespace clscope::launcher {

/// The folder that `clscope record` fills. Unless it is kept, it is left as it was found.
class NewRecording {
 public:
  /// Throws std::runtime_error if the folder holds anything.
  NewRecording(const std::string& path, recording::Manifest manifest);
  NewRecording(const NewRecording&) = delete;
  NewRecording& operator=(const NewRecording&) = delete;
  ~NewRecording();

  const std::string& path() const { return folder_.path(); }
  void keep() { isKept_ = true; }
  void markComplete();

 private:
  void writeManifest() const;
  void discard() const;

  bool wasCreated_;
  recording::Folder folder_;
  recording::Manifest manifest_;
  bool isKept_ = false;
};

}  // namespace clscope::launcher
