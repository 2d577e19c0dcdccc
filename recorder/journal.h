// This process's part of the recording. Any thread may add to it; failures throw.
#pragma once

#include <string_view>

#include "recording/model.h"
#include "recording/pointers.h"

namespace clscope::recorder {

/// Keeps the bytes, unless only hashes are wanted.
recording::Snapshot keepContents(std::string_view bytes, std::span<const recording::Pointer> pointers);

/// When these return, the entry outlives a crash of the process.
void writeEntry(const recording::Launch& launch);
void writeEntry(const recording::Result& result);

}  // namespace clscope::recorder
