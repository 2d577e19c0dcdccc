#include "compiler/workgroup/tiling.h"

#include <cmath>
#include <numeric>

#include "compiler/prepare/abi_values.h"
#include "compiler/prepare/barriers.h"
#include "compiler/target.h"
#include "compiler/vectorise/shape_analysis.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

constexpr unsigned kMostLanes = 64;

/// What a kernel would be like as vector code. Counts are weighted by how often their blocks are likely to run.
struct Estimate {
  double instructions = 0;
  double irregularAccesses = 0;  ///< Gathers, scatters and atomics.
  unsigned size = 0;             ///< Not weighted.
  /// The most 32-bit words for each lane that an innermost loop carries from one iteration to the next.
  unsigned carriedWords = 0;
  bool hasDivergentLoop = false;
};

void addLoop(Estimate& estimate, const ControlTree::Node& node, const ShapeAnalysis& shapes) {
  if (!node.loop->isInnermost()) return;
  unsigned words = 0;
  for (const PHINode& phi : node.block->phis()) {
    if (shapes.shapeOf(&phi).isVarying()) words += divideCeil(phi.getDataLayout().getTypeStoreSize(phi.getType()), 4);
  }
  estimate.carriedWords = std::max(estimate.carriedWords, words);
  estimate.hasDivergentLoop |= shapes.isDivergent(node);
}

Estimate estimateFor(const ControlTree& tree, Tile tile) {
  constexpr double kTripsPerLoop = 8;
  const uint64_t longestRun = uint64_t{16} * tile.lanes();
  const ShapeAnalysis shapes(tree, [&](const Value& value) {
    // Private arrays will be interleaved, so the same index in all lanes is a regular access.
    if (isa<AllocaInst>(value)) return std::optional(Shape::uniform());
    const std::optional<unsigned> dimension = localIdDimension(value);
    return dimension ? std::optional(tile.shapeOfId(*dimension)) : std::nullopt;
  });
  Estimate estimate{.size = tree.root().size};
  for (const ControlTree::Node& node : tree.nodes()) {
    if (node.loop != nullptr) {
      addLoop(estimate, node, shapes);
      continue;
    }
    const double weight = std::pow(kTripsPerLoop, tree.loops().getLoopDepth(node.block));
    estimate.instructions += weight * static_cast<double>(node.block->size());
    for (const Instruction& instruction : *node.block) {
      const Value* address = getLoadStorePointerOperand(&instruction);
      if (isa<AtomicRMWInst>(instruction) || (address != nullptr && shapes.shapeOf(address).isVarying())) {
        estimate.irregularAccesses += weight;
      }
      // Elements that lie far apart take an instruction each.
      if (address != nullptr && shapes.shapeOf(address).span() > longestRun) estimate.size += tile.lanes();
    }
  }
  return estimate;
}

/// How many registers' worth of lanes to run at once: enough to hide latency, too few to spill or to pass `mostCode`.
unsigned vectorsInFlight(const Estimate& estimate, unsigned mostCode) {
  unsigned vectors =
      estimate.carriedWords == 0 ? 4 : bit_floor(std::max(1U, target().vectorRegisters / 2 / estimate.carriedWords));
  // All lanes wait for the slowest.
  if (estimate.hasDivergentLoop) vectors = std::min(vectors, 2U);
  return std::min(vectors, bit_floor(std::max(1U, mostCode / estimate.size)));
}

/// The more of a kernel's work is one lane at a time, the sooner plain scalar code deserves a try.
std::optional<size_t> rankOfScalarCode(const Estimate& estimate) {
  // Vector code for a huge kernel takes seconds to compile, which only a long run repays.
  constexpr unsigned kHuge = 20'000;
  const double irregularShare = estimate.irregularAccesses / estimate.instructions;
  if (irregularShare > 0.15 || estimate.size > kHuge) return 0;
  if (irregularShare > 0.05) return 1;
  return irregularShare > 0 || estimate.hasDivergentLoop ? std::optional(SIZE_MAX) : std::nullopt;
}

}  // namespace

Tile fitTile(const GroupShape& group, unsigned lanes) {
  lanes = std::min(lanes, kMostLanes);
  const uint32_t width = group.largest[0];
  if (width >= lanes || !group.isFixed[0] || !group.isFixed[1] || !isPowerOf2_32(width)) {
    return {std::min(lanes, bit_ceil(width)), 1};
  }
  return {width, std::gcd(lanes / width, group.largest[1])};
}

std::vector<Tile> rankTiles(Function& entry, const GroupShape& group) {
  const unsigned native = target().vectorBytes / 4;
  const ControlTree tree(entry);
  const Estimate estimate = estimateFor(tree, fitTile(group, native));
  const auto tileOf = [&](unsigned lanes) {
    const Tile tile = fitTile(group, lanes);
    // Rows are a constant distance apart only where the kernel's strides are known.
    const bool losesStrides = tile.rows > 1 && tile.columns >= native &&
                              estimateFor(tree, tile).irregularAccesses > estimate.irregularAccesses;
    return losesStrides ? Tile{tile.columns, 1} : tile;
  };
  // Compile time grows with the width, so the first try is narrower. Partial tiles need a second copy of the code.
  constexpr unsigned kMostCode = 800;
  const unsigned quickCode = group.hasPartialTiles(fitTile(group, native)) ? kMostCode / 8 : kMostCode / 4;
  const unsigned quick = native * vectorsInFlight(estimate, quickCode);
  const unsigned best = native * vectorsInFlight(estimate, kMostCode);
  std::vector<Tile> tiles{tileOf(quick), tileOf(best), tileOf(std::max(native, best / 2)), tileOf(best * 2),
                          tileOf(std::max(native, best / 4))};

  if (const std::optional<size_t> rank = rankOfScalarCode(estimate)) {
    tiles.insert(tiles.begin() + static_cast<ptrdiff_t>(std::min(*rank, tiles.size())), Tile{});
  }
  std::vector<Tile> distinct;
  copy_if(tiles, std::back_inserter(distinct), [&](Tile tile) { return !is_contained(distinct, tile); });
  return distinct;
}

}  // namespace clscope::compiler
