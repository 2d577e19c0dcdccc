#pragma once

#include "compiler/prepared_kernel.h"
#include "runtime/launch/block.h"
#include "runtime/launch/launch.h"

namespace clscope::runtime {

/// The launch block with its header and arguments filled in.
Block makeLaunchBlock(const compiler::PreparedKernel& kernel, const NDRange& range,
                      const std::vector<Argument>& arguments);

/// The memory behind a buffer or image argument, else null.
const Region* regionOf(const Argument& argument);

/// Whether no two buffer or image arguments share a byte.
bool haveDistinctMemory(const std::vector<Argument>& arguments);

}  // namespace clscope::runtime
