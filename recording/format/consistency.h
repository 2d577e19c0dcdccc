// What the readers of a launch may rely on. These throw std::invalid_argument, saying what does not hold.
#pragma once

#include <span>

#include "recording/model.h"

namespace clscope::recording {

void requireConsistent(const Launch& launch);
void requireConsistent(const Result& result, const Launch& launch);
/// For the pointers in a value or in memory of `size` bytes.
void requireConsistent(std::span<const Pointer> pointers, uint64_t size, const Launch& launch);

}  // namespace clscope::recording
