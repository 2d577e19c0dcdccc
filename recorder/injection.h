#pragma once

#include <span>

#include "recorder/tracked_memory.h"

namespace clscope::recorder {

/// Under --inject, overwrites the outputs of a launch that has just ended with those of the good recording, and amends
/// the result to match.
void injectOutputs(const recording::Launch& launch, std::span<const Tracked> reached, recording::Transfers& transfers,
                   recording::Result& result);

}  // namespace clscope::recorder
