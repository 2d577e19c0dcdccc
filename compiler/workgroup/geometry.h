#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <array>

#include "compiler/vectorise/shape.h"

namespace clscope::compiler {

/// The work-items that run side by side in one vector: a rectangle of local ids. Both sides are powers of two.
struct Tile {
  unsigned columns = 1;
  unsigned rows = 1;

  unsigned lanes() const { return columns * rows; }
  /// The shape of a local id.
  Shape shapeOfId(unsigned dimension) const;

  bool operator==(const Tile&) const = default;
};

/// The sizes of the work-groups that the code is made for.
struct GroupShape {
  std::array<uint32_t, 3> largest;
  std::array<bool, 3> isFixed;

  uint32_t items() const { return largest[0] * largest[1] * largest[2]; }
  /// Whether some vectors reach past the end of a row.
  bool hasPartialTiles(Tile tile) const { return tile.columns > 1 && (!isFixed[0] || largest[0] % tile.columns != 0); }
  /// The running group's size, as an i32.
  llvm::Value* emitSize(llvm::IRBuilderBase& builder, unsigned dimension) const;
  llvm::Value* emitItemCount(llvm::IRBuilderBase& builder) const;
  llvm::Value* emitLinearId(llvm::IRBuilderBase& builder) const;
};

}  // namespace clscope::compiler
