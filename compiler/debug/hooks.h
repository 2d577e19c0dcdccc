// The host functions through which debugged code tells the debugger what it does. The first argument of each is the
// word that the debugger keeps in the group block, at DebugKernel::contextOffset().
#pragma once

namespace clscope::compiler::hook {

/// (context, PlaceId). Compiled code calls it only where a breakpoint may be hit.
inline constexpr const char* kPoint = "__clscope_host_debug_point";
/// (context, VariableId, address, the checks' record of its written bits or null), for each private variable when a
/// work-item starts.
inline constexpr const char* kDeclare = "__clscope_host_debug_declare";
/// (context, PlaceId, address, size), before an access that has passed its checks.
inline constexpr const char* kRead = "__clscope_host_debug_read";
inline constexpr const char* kWrite = "__clscope_host_debug_write";
/// (context), after the write.
inline constexpr const char* kWritten = "__clscope_host_debug_written";
/// (context, address, size), before the checks update the record of which bytes of a buffer hold a value.
inline constexpr const char* kShadowWrite = "__clscope_host_debug_shadow_write";
/// (context, PlaceId), after a call that may have found a problem.
inline constexpr const char* kChecked = "__clscope_host_debug_checked";

/// In expressions. (context, VariableId) gives the variable's address.
inline constexpr const char* kVariable = "__clscope_host_debug_variable";
/// (context, base, address, size, isWrite) gives the address to use for an access through a pointer made from `base`.
inline constexpr const char* kGuard = "__clscope_host_debug_guard";
/// (context, isZero), before an integer division.
inline constexpr const char* kDivide = "__clscope_host_debug_divide";
/// (context, address) hands over the expression's value.
inline constexpr const char* kResult = "__clscope_host_debug_result";

/// The PlaceId of accesses inside built-ins.
inline constexpr unsigned kNoPlace = 0xffffffff;

}  // namespace clscope::compiler::hook
