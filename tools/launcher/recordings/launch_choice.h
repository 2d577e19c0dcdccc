// Choosing among a recording's launches, and telling the user how to get others.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "recording/recording.h"

namespace clscope::launcher {

/// "1 launch", "2 launches".
std::string countOfLaunches(uint64_t count);
/// The launches that the selection chooses. Throws std::runtime_error, saying what there is, if it chooses none.
std::vector<const recording::Launch*> chosenLaunches(const recording::Recording& recording,
                                                     const recording::Selection& selection);
/// For a recording of hashes only: the shell command that records one of its launches in full, and the new folder.
std::pair<std::string, std::string> commandToRecord(const recording::Recording& recording,
                                                    const recording::Launch& launch);

}  // namespace clscope::launcher
