// The findings of launches that are still running, put where a kill does not lose them. A launch that ends takes its
// previews back, so they leave no trace in the output unless it was long enough to announce them.
#pragma once

#include <string>

#include "runtime/findings/finding.h"

namespace clscope::runtime {

/// Adds the finding to the report, and leaves its text with the launcher. Returns false if it would be silent, or has a
/// preview already.
bool previewFinding(const Finding& finding);
/// Takes back the preview of this finding's bug, if there is one.
void withdrawPreview(const Finding& finding);
/// One line for each preview that has had none yet.
std::string takeAnnouncements();

}  // namespace clscope::runtime
