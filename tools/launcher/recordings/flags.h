// The flags that record, replay and diff share. These throw std::invalid_argument, naming the flag, for a bad value.
#pragma once

#include <cstdint>
#include <string>

#include "recording/recording.h"
#include "tools/launcher/commands.h"

namespace clscope::launcher {

/// Takes a flag out of the invocation. Gives its last value, which is never empty, or else an empty string.
std::string takeFlag(Invocation& invocation, std::string_view name);
/// --launch and --kernel.
recording::Selection takeSelection(Invocation& invocation);
uint64_t takeUlps(Invocation& invocation);
/// Empty for clscope's own device, which is also the default.
std::string takePlatform(Invocation& invocation);

/// "1 launch", "2 launches".
std::string countOfLaunches(uint64_t count);
/// The launches that the selection chooses. Throws std::runtime_error, saying what there is, if it chooses none.
std::vector<const recording::Launch*> chosenLaunches(const recording::Recording& recording,
                                                     const recording::Selection& selection);
/// For a recording of hashes only: the shell command that records one of its launches in full, and the new folder.
std::pair<std::string, std::string> commandToRecord(const recording::Recording& recording,
                                                    const recording::Launch& launch);

}  // namespace clscope::launcher
