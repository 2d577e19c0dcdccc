#pragma once

#include <cstddef>
#include <string>

namespace clscope::runtime {

/// Appends what one printf call prints, and returns printf's result.
///
/// Kernels call `long __clscope_host_printf(worker, ulong linearLocalId, format, arguments)`; `arguments` points to
/// the call's packed values in private memory.
int formatPrintf(std::string& output, const char* format, const std::byte* arguments);

}  // namespace clscope::runtime
