#include "compiler/workgroup/tiling.h"

#include "compiler/target.h"
#include "compiler/vectorise/shape_analysis.h"

namespace clscope::compiler {

using namespace llvm;

Tile fitTile(const GroupShape& group, unsigned lanes) {
  const uint32_t width = group.largest[0];
  if (width >= lanes || !group.isFixed[0] || !group.isFixed[1] || !isPowerOf2_32(width)) {
    return {std::min(lanes, bit_ceil(width)), 1};
  }
  return {width, std::gcd(lanes / width, group.largest[1])};
}

std::vector<Tile> rankTiles(Function& /*entry*/, const GroupShape& group) {
  return {fitTile(group, target().vectorBytes / 2)};
}

}  // namespace clscope::compiler
