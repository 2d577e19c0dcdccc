// Brings a kernel into a form in which the checks can see every access.
#pragma once

#include "compiler/instrument/emitter.h"

namespace clscope::compiler {

/// `i64 (i64 index, i64 bound)`: gives the index to the address that is computed from it.
inline constexpr const char* kSubscriptMarker = "__clscope_subscript";
/// The names of these two go on with the colour's type. `colour (colour, image, i32 x, i32 y, i32 z, i1 isSampled)`
/// gives the colour that was read, and `void (colour, image, i32 x, i32 y, i32 z)` precedes a write.
inline constexpr const char* kPixelReadMarker = "__clscope_pixel_read.";
inline constexpr const char* kPixelWriteMarker = "__clscope_pixel_write.";
/// `void (event)`, for each event that the group waits for.
inline constexpr const char* kEventWaitMarker = "__clscope_event_wait";

/// Metadata for a store that assigns a value. Any other is a piece of a struct's copy.
inline constexpr const char* kAssignment = "clscope.assignment";
/// Metadata for the instructions of an image built-in, which need no checks.
inline constexpr const char* kSafe = "clscope.safe";

/// Takes away whatever would let the optimiser assume that the kernel is right.
void removeAssumptions(llvm::Function& entry);

/// Inlines the built-ins that the checks must see through, and leaves the markers above.
void exposeAccesses(Emitter& emitter);

}  // namespace clscope::compiler
