#pragma once

#include <string_view>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace clscope::compiler {

/// Defines every built-in that the module declares, and those that they need, as internal functions without debug
/// information. It may be called again after more declarations were added.
///
/// A __local variable of the library, such as a collective's scratch space, has a name that starts with "__clscope".
void linkBuiltins(llvm::Module& module);

/// Whether the function came from linkBuiltins, or is a declaration that it would define.
bool isBuiltin(const llvm::Function& function);
bool isBuiltinSymbol(std::string_view symbol);

/// A built-in's name in the source, such as "vload4".
std::string_view builtinName(const llvm::Function& function);

/// Atomics and fences are instructions, not calls. Their scope has one of these names, or is LLVM's default for the
/// whole device.
inline constexpr const char* kWorkItemScope = "work_item";
inline constexpr const char* kSubGroupScope = "sub_group";
inline constexpr const char* kWorkGroupScope = "work_group";
/// A fence's metadata: its CLK_*_MEM_FENCE flags, as an i64. One without it orders all memory.
inline constexpr const char* kFenceFlags = "clscope.fences";

/// The library gets its scratch space from functions with these names, which end in a size for each work-item.
inline constexpr std::string_view kScratchPrefix = "__clscope_scratch";

/// `void (i64 index, i64 bound)`, at each subscript of an array or a vector that is read or written. It has no body.
inline constexpr const char* kArrayIndexMarker = "__clscope_array_index";

/// `void (image, i32 x, i32 y, i32 z, i32 isWrite)`, which does nothing. Each image read or write calls it first, with
/// the pixel asked for, or with zeros if the sampler keeps all coordinates in range. The access itself is always safe.
inline constexpr const char* kImageAccessMarker = "__clscope_image_access";

/// After a barrier, async copies call `event (generic to, generic from, i64 count, i64 toStride, i64 fromStride, i64
/// elementBytes, event)`, and waits call `void (i32 count, generic events)`.
inline constexpr const char* kAsyncCopy = "__clscope_async_copy";
inline constexpr const char* kAsyncWait = "__clscope_async_wait";

}  // namespace clscope::compiler
