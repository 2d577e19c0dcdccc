#include "compiler/instrument/pattern_builder.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/builtins/builtins.h"
#include "compiler/calls.h"
#include "compiler/instrument/exposure.h"
#include "compiler/prepare/abi_values.h"

namespace clscope::compiler {
namespace {

using namespace llvm;
using Op = AccessPattern::Op;
using Register = AccessPattern::Register;

uint8_t bitsOf(const Value* value) {
  const Type* type = value->getType();
  // Events have this type.
  if (type->isPointerTy() && type->getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::Constant)) return 64;
  return type->isIntegerTy() && type->getIntegerBitWidth() <= 64 ? type->getIntegerBitWidth() : 0;
}

Op comparison(CmpInst::Predicate predicate) {
  switch (predicate) {
    case CmpInst::ICMP_EQ: return Op::Equal;
    case CmpInst::ICMP_NE: return Op::NotEqual;
    case CmpInst::ICMP_SLT: return Op::SignedLess;
    case CmpInst::ICMP_SLE: return Op::SignedLessOrEqual;
    case CmpInst::ICMP_ULT: return Op::UnsignedLess;
    case CmpInst::ICMP_ULE: return Op::UnsignedLessOrEqual;
    default: return comparison(CmpInst::getSwappedPredicate(predicate));
  }
}

/// Op::Unknown for an instruction that the pattern cannot compute from its operands.
Op operationOf(const Instruction& instruction) {
  if (calls(instruction, kAsyncCopy)) return Op::Event;
  if (bitsOf(&instruction) == 0 || instruction.getNumOperands() == 0 || bitsOf(instruction.getOperand(0)) == 0) {
    return Op::Unknown;
  }
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) {
    if (extreme->isSigned()) return extreme->isMin() ? Op::SignedMin : Op::SignedMax;
    return extreme->isMin() ? Op::UnsignedMin : Op::UnsignedMax;
  }
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction);
      call != nullptr && call->getIntrinsicID() == Intrinsic::cttz) {
    return Op::CountTrailingZeros;
  }
  switch (instruction.getOpcode()) {
    case Instruction::Add: return Op::Add;
    case Instruction::Sub: return Op::Subtract;
    case Instruction::Mul: return Op::Multiply;
    case Instruction::Shl: return Op::ShiftLeft;
    case Instruction::AShr: return Op::SignedShiftRight;
    case Instruction::LShr: return Op::UnsignedShiftRight;
    case Instruction::SDiv: return Op::SignedDivide;
    case Instruction::UDiv: return Op::UnsignedDivide;
    case Instruction::SRem: return Op::SignedRemainder;
    case Instruction::URem: return Op::UnsignedRemainder;
    case Instruction::And: return Op::And;
    case Instruction::Or: return Op::Or;
    case Instruction::Xor: return Op::Xor;
    case Instruction::ICmp: return comparison(cast<ICmpInst>(instruction).getPredicate());
    case Instruction::Select: return Op::Select;
    case Instruction::ZExt: return Op::ZeroExtend;
    case Instruction::SExt: return Op::SignExtend;
    case Instruction::Trunc:
    case Instruction::Freeze: return Op::Truncate;
    default: return Op::Unknown;
  }
}

/// The step for a value that has no operands in the pattern.
AccessPattern::Step inputFor(const Value* value, const DataLayout& layout) {
  AccessPattern::Step step{.bits = bitsOf(value)};
  const auto as = [&](Op op, uint64_t immediate) {
    step.op = op;
    step.immediate = static_cast<int64_t>(immediate);
    return step;
  };
  if (step.bits == 0) return step;
  if (const auto* constant = dyn_cast<ConstantInt>(value)) return as(Op::Constant, constant->getZExtValue());
  if (isa<ConstantPointerNull>(value)) return as(Op::Constant, 0);
  if (const std::optional<unsigned> dimension = localIdDimension(*value)) return as(Op::LocalId, *dimension);
  const auto* load = dyn_cast<LoadInst>(value);
  if (load == nullptr) return step;
  APInt bytes(64, 0);
  const StringRef block = load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, bytes, true)->getName();
  const uint64_t offset = bytes.getZExtValue();
  if (block == abi::kLaunchBlock) return as(Op::LaunchField, offset);
  if (block != abi::kGroupBlock || offset >= offsetof(abi::GroupHeader, unused)) return step;
  constexpr size_t kSizes = offsetof(abi::GroupHeader, size);
  return offset < kSizes ? as(Op::GroupId, offset / sizeof(abi::U64))
                         : as(Op::GroupSize, (offset - kSizes) / sizeof(abi::U32));
}

std::optional<uint64_t> constantStoredBy(const Instruction& instruction) {
  const Value* value = isa<StoreInst>(instruction) ? instruction.getOperand(0) : nullptr;
  if (value == nullptr || value->getType()->isVectorTy()) return std::nullopt;
  if (const auto* real = dyn_cast<ConstantFP>(value)) return real->getValue().bitcastToAPInt().tryZExtValue();
  return isa<ConstantInt>(value) ? cast<ConstantInt>(value)->getValue().tryZExtValue() : std::nullopt;
}

bool isFencedBarrier(const Instruction& instruction) {
  return (calls(instruction, abi::kBarrier) || calls(instruction, abi::kSubGroupBarrier)) &&
         !isZero(instruction.getOperand(1));
}

class PatternBuilder {
 public:
  PatternBuilder(Emitter& emitter, ArrayRef<MemoryOperation> operations, const LoopSites& loopSites)
      : emitter_(emitter),
        pattern_(emitter.plan().pattern),
        loopSites_(loopSites),
        operationList_(operations),
        dominators_(emitter.entry()),
        loops_(dominators_) {
    for (const MemoryOperation& operation : operations) operations_[operation.instruction] = &operation;
  }

  void run() {
    ReversePostOrderTraversal<Function*> order(&emitter_.entry());
    if (containsIrreducibleCFG<const BasicBlock*>(order, loops_)) return;
    place(SmallVector<BasicBlock*>(order.begin(), order.end()), nullptr);
    closeLoops();
    findControllers();
    for (const BasicBlock* block : blocks_) {
      for (const Instruction& instruction : *block) needEffects(instruction);
    }
    while (!pending_.empty()) needOperands(*pending_.pop_back_val());

    pattern_.blocks.resize(blocks_.size());
    for (const BasicBlock* block : blocks_) {
      for (const Instruction& instruction : *block) translate(instruction, blockFor(block));
      addEdges(*block);
      describe(*block);
    }
    for (Instruction* standIn : standIns_) standIn->eraseFromParent();
  }

 private:
  /// Makes every value leave its loop through a phi. The parts of a place are not operands of its access, so each gets
  /// a stand-in there for the time being.
  void closeLoops() {
    for (const MemoryOperation& operation : operationList_) {
      for (const Access* access : operation.accesses()) {
        SmallVector<Value*> parts{access->place.object, access->place.offset, access->size};
        for (const Subscript& subscript : access->subscripts) parts.append({subscript.index, subscript.bound});
        for (Value*& part : parts) {
          const auto* definition = dyn_cast<Instruction>(part);
          const Loop* loop = definition == nullptr ? nullptr : loops_.getLoopFor(definition->getParent());
          if (loop == nullptr || loop->contains(operation.instruction)) continue;
          part = standIns_.emplace_back(new FreezeInst(part, "", operation.instruction->getIterator()));
        }
        parts_[access] = std::move(parts);
      }
    }
    for (Loop* loop : loops_) formLCSSARecursively(*loop, dominators_, &loops_, nullptr);
  }

  void place(ArrayRef<BasicBlock*> order, const Loop* loop) {
    for (const auto [position, block] : enumerate(order)) {
      const Loop* own = loops_.getLoopFor(block);
      if (own == loop) {
        indices_[block] = blocks_.size();
        blocks_.push_back(block);
      } else if (own != nullptr && own->getHeader() == block && own->getParentLoop() == loop) {
        place(order.drop_front(position), own);
      }
    }
  }

  /// A block controls those that some, but not all, of its edges are certain to lead to.
  void findControllers() {
    const PostDominatorTree after(emitter_.entry());
    for (const BasicBlock* block : blocks_) {
      const DomTreeNode* end = after.getNode(block)->getIDom();
      for (const BasicBlock* next : successors(block)) {
        for (const DomTreeNode* node = after.getNode(next); node != nullptr && node != end; node = node->getIDom()) {
          controllers_[node->getBlock()].push_back(block);
        }
      }
    }
  }

  void need(const Value* value) {
    const auto* instruction = dyn_cast_or_null<Instruction>(value);
    if (instruction != nullptr && needed_.insert(instruction).second) pending_.push_back(instruction);
  }

  void needReach(const BasicBlock* block) {
    if (!reached_.insert(block).second) return;
    for (const BasicBlock* controller : controllers_.lookup(block)) need(controller->getTerminator());
  }

  void needEffects(const Instruction& instruction) {
    if (isFencedBarrier(instruction) || calls(instruction, kEventWaitMarker)) {
      need(instruction.getOperand(isFencedBarrier(instruction) ? 1 : 0));
      needReach(instruction.getParent());
    }
    const MemoryOperation* operation = operations_.lookup(&instruction);
    if (operation == nullptr || (operation->readsUnset && !operation->target)) return;
    needReach(instruction.getParent());
    if (calls(instruction, kAsyncCopy)) need(&instruction);
    for (const Access* access : operation->accesses()) {
      for (const Value* part : parts_.at(access)) need(part);
    }
  }

  void needOperands(const Instruction& instruction) {
    if (instruction.isTerminator()) {
      need(conditionOf(instruction));
      needReach(instruction.getParent());
    } else if (const auto* phi = dyn_cast<PHINode>(&instruction); phi != nullptr && bitsOf(phi) != 0) {
      for (const Value* value : phi->incoming_values()) need(value);
      for (const BasicBlock* block : phi->blocks()) need(block->getTerminator());
    } else if (operationOf(instruction) != Op::Unknown) {
      for (const Value* operand : instruction.operands()) need(operand);
    }
  }

  bool isPhi(const Value* value) const { return isa<PHINode>(value) && bitsOf(value) != 0 && needed_.contains(value); }

  Register registerFor(const Value* value) {
    const auto [entry, isNew] = registers_.try_emplace(value, pattern_.registerCount);
    if (!isNew) return entry->second;
    const auto* instruction = dyn_cast_or_null<Instruction>(value);
    if (instruction == nullptr || (!isPhi(value) && operationOf(*instruction) == Op::Unknown)) {
      pattern_.inputs.push_back(inputFor(value, emitter_.dataLayout()));
      pattern_.inputs.back().result = pattern_.registerCount;
    }
    return pattern_.registerCount++;
  }

  void translate(const Instruction& instruction, AccessPattern::Block& block) {
    if (const MemoryOperation* operation = operations_.lookup(&instruction)) {
      addAccesses(*operation, block);
    } else if (calls(instruction, kEventWaitMarker)) {
      block.steps.push_back({.op = Op::Wait, .operands = {registerFor(instruction.getOperand(0))}});
    } else if (isFencedBarrier(instruction)) {
      const bool isOfSubGroup = calls(instruction, abi::kSubGroupBarrier);
      pattern_.hasSubGroupBarriers |= isOfSubGroup;
      block.steps.push_back({.op = isOfSubGroup ? Op::SubGroupBarrier : Op::Barrier,
                             .operands = {registerFor(instruction.getOperand(1))}});
    } else if (isPhi(&instruction)) {
      block.phis.push_back({registerFor(&instruction), bitsOf(&instruction)});
    } else if (const Op op = operationOf(instruction); op != Op::Unknown && needed_.contains(&instruction)) {
      AccessPattern::Step step{op, bitsOf(&instruction), bitsOf(instruction.getOperand(0)), registerFor(&instruction)};
      const unsigned count = isa<CallInst>(instruction) ? 2 : instruction.getNumOperands();
      for (unsigned i = 0; i < 3; ++i) step.operands[i] = registerFor(instruction.getOperand(std::min(i, count - 1)));
      const auto* compare = dyn_cast<ICmpInst>(&instruction);
      if (compare != nullptr && (ICmpInst::isGT(compare->getPredicate()) || ICmpInst::isGE(compare->getPredicate()))) {
        std::swap(step.operands[0], step.operands[1]);
      }
      block.steps.push_back(step);
    }
  }

  void addAccesses(const MemoryOperation& operation, AccessPattern::Block& block) {
    if (operation.readsUnset) {
      if (operation.target) {
        block.steps.push_back({.op = Op::Declare, .immediate = operation.target->place.candidates[0]});
      }
      return;
    }
    const Instruction& instruction = *operation.instruction;
    const auto operand = [&](unsigned index) { return registerFor(instruction.getOperand(index)); };
    const bool isAsync = calls(instruction, kAsyncCopy);
    if (isAsync) {
      block.steps.push_back({.op = Op::Event, .result = registerFor(&instruction), .operands = {operand(kAsyncEvent)}});
    }
    for (const Access* access : operation.accesses()) {
      block.steps.push_back({.op = Op::Access, .immediate = static_cast<int64_t>(pattern_.accesses.size())});
      SmallVector<Register> parts;
      for (const Value* part : parts_.at(access)) parts.push_back(registerFor(part));
      AccessPattern::Access added{access->site, parts[0], parts[1], parts[2]};
      for (size_t i = 3; i < parts.size(); i += 2) added.subscripts.push_back({parts[i], parts[i + 1]});
      added.constant = constantStoredBy(instruction);
      const bool writes = emitter_.plan().sites[access->site].writes();
      if (isAsync)
        added.run = {operand(kAsyncCount), operand(writes ? kAsyncToStride : kAsyncFromStride),
                     registerFor(&instruction)};
      pattern_.accesses.push_back(std::move(added));
    }
  }

  void addEdges(const BasicBlock& from) {
    AccessPattern::Block& block = blockFor(&from);
    const Instruction* terminator = from.getTerminator();
    const auto add = [&](const BasicBlock* target, std::optional<Register> condition) {
      AccessPattern::Edge& edge = block.edges.emplace_back(AccessPattern::Edge{indices_.at(target), condition});
      for (const PHINode& phi : target->phis()) {
        if (isPhi(&phi)) edge.phiValues.push_back(registerFor(phi.getIncomingValueForBlock(&from)));
      }
    };
    const Value* condition = conditionOf(*terminator);
    if (condition != nullptr && !needed_.contains(terminator)) condition = PoisonValue::get(condition->getType());

    if (const auto* choice = dyn_cast<SwitchInst>(terminator)) {
      for (const auto& label : choice->cases()) {
        const Register matches = pattern_.registerCount++;
        const Register value = registerFor(label.getCaseValue());
        block.steps.push_back({Op::Equal, 1, bitsOf(condition), matches, {registerFor(condition), value, value}});
        add(label.getCaseSuccessor(), matches);
      }
      add(choice->getDefaultDest(), std::nullopt);
    } else if (terminator->getNumSuccessors() != 0) {
      if (condition != nullptr) add(terminator->getSuccessor(0), registerFor(condition));
      add(terminator->getSuccessor(terminator->getNumSuccessors() - 1), std::nullopt);
    }
  }

  void describe(const BasicBlock& from) {
    AccessPattern::Block& block = blockFor(&from);
    const Loop* loop = loops_.getLoopFor(&from);
    if (loop != nullptr && loop->getHeader() == &from) {
      const auto* site = loopSites_.find(const_cast<BasicBlock*>(&from));
      const auto has = [&](auto test) {
        return any_of(loop->blocks(), [&](const BasicBlock* inner) { return any_of(*inner, test); });
      };
      block.loop = {.end = indices_.at(&from) + loop->getNumBlocks(),
                    .site = site == loopSites_.end() ? std::nullopt : std::optional(site->second),
                    .hasBarrier = has(isFencedBarrier),
                    .hasAsyncCopy = has([](const Instruction& instruction) {
                      return calls(instruction, kAsyncCopy) || calls(instruction, kEventWaitMarker);
                    })};
    } else if (const DomTreeNode* above = dominators_.getNode(&from)->getIDom()) {
      while (loops_.getLoopFor(above->getBlock()) != loop) above = above->getIDom();
      if (alwaysLeadsTo(above->getBlock(), &from, loop)) {
        block.twin = indices_.at(above->getBlock());
        certainlyNext_[above->getBlock()] = &from;
      }
    }
    // In `while (a && b)`, the branch on `a` leaves the loop through the block that holds the whole condition.
    const auto leaves = [&](const BasicBlock* next) {
      const auto* phi = dyn_cast_or_null<PHINode>(conditionOf(*next->getTerminator()));
      return !loop->contains(next) || (phi != nullptr && phi->getParent() == next && loop->isLoopExiting(next));
    };
    block.steersLoop = loop != nullptr && any_of(successors(&from), leaves);
  }

  /// Whether every path from `start` comes to `end` within one iteration of the loop.
  bool alwaysLeadsTo(const BasicBlock* start, const BasicBlock* end, const Loop* loop) const {
    SmallPtrSet<const BasicBlock*, 16> seen{end};
    for (SmallVector<const BasicBlock*> pending{start}; !pending.empty();) {
      const BasicBlock* block = pending.pop_back_val();
      if (succ_empty(block)) return false;
      // Walking each nested branch again would take quadratic time.
      if (const BasicBlock* join = certainlyNext_.lookup(block);
          join != nullptr && indices_.at(join) <= indices_.at(end)) {
        if (seen.insert(join).second) pending.push_back(join);
        continue;
      }
      for (const BasicBlock* next : successors(block)) {
        if (loop != nullptr && (next == loop->getHeader() || !loop->contains(next))) return false;
        if (indices_.at(next) > indices_.at(end)) return false;
        if (seen.insert(next).second) pending.push_back(next);
      }
    }
    return true;
  }

  AccessPattern::Block& blockFor(const BasicBlock* block) { return pattern_.blocks[indices_.at(block)]; }

  Emitter& emitter_;
  AccessPattern& pattern_;
  const LoopSites& loopSites_;
  ArrayRef<MemoryOperation> operationList_;
  DominatorTree dominators_;
  LoopInfo loops_;
  DenseMap<const Instruction*, const MemoryOperation*> operations_;
  /// The object, the offset and the size, then each subscript's index and bound.
  DenseMap<const Access*, SmallVector<Value*>> parts_;
  SmallVector<Instruction*> standIns_;
  SmallVector<const BasicBlock*> blocks_;
  DenseMap<const BasicBlock*, AccessPattern::BlockIndex> indices_;
  DenseMap<const BasicBlock*, SmallVector<const BasicBlock*, 2>> controllers_;
  DenseMap<const BasicBlock*, const BasicBlock*> certainlyNext_;  ///< The block whose twin each is.
  SmallPtrSet<const Value*, 32> needed_;
  SmallPtrSet<const BasicBlock*, 32> reached_;
  SmallVector<const Instruction*> pending_;
  DenseMap<const Value*, Register> registers_;
};

}  // namespace

void buildAccessPattern(Emitter& emitter, ArrayRef<MemoryOperation> operations, const LoopSites& loops) {
  PatternBuilder(emitter, operations, loops).run();
}

}  // namespace clscope::compiler
