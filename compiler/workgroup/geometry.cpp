#include "compiler/workgroup/geometry.h"

#include "compiler/abi.h"
#include "compiler/prepare/abi_values.h"

namespace clscope::compiler {

using namespace llvm;

Shape Tile::shapeOfId(unsigned dimension) const {
  if (dimension == 2) return Shape::uniform();
  std::vector<int64_t> offsets(lanes());
  for (unsigned lane = 0; lane < lanes(); ++lane) offsets[lane] = dimension == 0 ? lane % columns : lane / columns;
  return Shape::withOffsets(std::move(offsets));
}

Value* GroupShape::emitSize(IRBuilderBase& builder, unsigned dimension) const {
  if (isFixed[dimension]) return builder.getInt32(largest[dimension]);
  const uint64_t offset = offsetof(abi::GroupHeader, size) + dimension * sizeof(uint32_t);
  LoadInst* size = builder.CreateLoad(builder.getInt32Ty(), groupField(*builder.GetInsertBlock()->getModule(), offset));
  size->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  return size;
}

Value* GroupShape::emitItemCount(IRBuilderBase& builder) const {
  Value* count = emitSize(builder, 0);
  for (const unsigned dimension : {1, 2}) count = builder.CreateNSWMul(count, emitSize(builder, dimension));
  return count;
}

Value* GroupShape::emitLinearId(IRBuilderBase& builder) const {
  Value* id = emitLocalId(builder, 2);
  for (const unsigned dimension : {1, 0}) {
    id = builder.CreateNSWMul(id, emitSize(builder, dimension));
    id = builder.CreateNSWAdd(id, emitLocalId(builder, dimension));
  }
  return id;
}

}  // namespace clscope::compiler
