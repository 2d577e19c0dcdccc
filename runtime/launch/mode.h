#pragma once

#include <optional>

#include "support/settings.h"

namespace clscope::runtime {

/// The mode of a launch that this thread enqueues now.
Mode currentMode();

/// Overrides the settings' mode on this thread, or ends the override. Returns the override that it replaces.
std::optional<Mode> overrideMode(std::optional<Mode> mode);

}  // namespace clscope::runtime
