#pragma once

#include "compiler/instrument/pointer_origins.h"

namespace clscope::compiler {

/// The operands of builtins.h's kAsyncCopy.
enum AsyncOperand : uint8_t {
  kAsyncTo,
  kAsyncFrom,
  kAsyncCount,
  kAsyncToStride,
  kAsyncFromStride,
  kAsyncElementBytes,
  kAsyncEvent
};

struct Subscript {
  llvm::WeakTrackingVH index;  ///< Both are i64.
  llvm::WeakTrackingVH bound;
};

/// One range of memory that an instruction touches.
struct Access {
  SiteId site = 0;
  llvm::SmallVector<llvm::WeakTrackingVH, 1> addressInputs;  ///< The pointer, or an image's coordinates.
  Place place;
  llvm::WeakTrackingVH size;  ///< An i64. For an async copy, that of an element.
  llvm::SmallVector<Subscript, 0> subscripts;
  bool isSafe = false;  ///< In bounds whatever the launch.
};

/// An instruction that touches the user's memory. An atomic that reads and writes has only a target.
struct MemoryOperation {
  llvm::Instruction* instruction;
  std::optional<Access> source;
  std::optional<Access> target;
  bool readsUnset = false;  ///< The source is a variable's initial value.

  /// Stands for the unwritten bits of the value loaded, until the code that reads the shadow exists.
  llvm::Instruction* loadedShadow = nullptr;
  llvm::WeakTrackingVH storedShadow;  ///< Null if every bit is written.

  /// The access that gives the instruction its result.
  const Access& loaded() const { return source ? source.value() : target.value(); }
  llvm::SmallVector<const Access*, 2> accesses() const;
  /// Null for one that only reads, copies or fills.
  llvm::Value* storedValue() const;
  /// Whether it moves bytes without looking at them, so that unwritten ones may go anywhere.
  bool isCopy() const;
  /// Whether it is an atomic whose new value depends on the old one.
  bool keepsOldBits() const;
};

/// Gives each access a site, and adds the code that computes its place.
std::vector<MemoryOperation> findMemoryOperations(Emitter& emitter, const ObjectTable& objects);

Scope scopeOf(const llvm::Instruction& atomic);

}  // namespace clscope::compiler
