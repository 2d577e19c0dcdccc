#pragma once

#include <vector>

#include "compiler/workgroup/geometry.h"

namespace clscope::compiler {

/// The tiles worth trying for a normalised kernel, the most promising first.
std::vector<Tile> rankTiles(llvm::Function& entry, const GroupShape& group);

/// The tile with at most this many lanes that fits the group best.
Tile fitTile(const GroupShape& group, unsigned lanes);

}  // namespace clscope::compiler
