#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "recording/format/contents.h"
#include "recording/model.h"

namespace clscope::recording {

struct Log {
  std::vector<Launch> launches;  ///< In the order in which they started.
  std::shared_ptr<const Program> lastProgram;
};

// These throw Damage, naming the file.

/// Throws std::runtime_error for a newer version of the format.
Manifest readManifest(const Folder& folder);
/// A last line that has no end is left out. With `mayBeCut`, so is all from a program whose texts are not whole.
Log decodeLog(std::string_view text, const std::string& path, const Contents& contents, bool mayBeCut);

}  // namespace clscope::recording
