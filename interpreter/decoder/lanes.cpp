// Instructions that only move the pieces of vectors and aggregates. Most need no code.
#include <llvm/IR/Constants.h>

#include "interpreter/decoder/decoder.h"

namespace clscope::interpreter {
namespace {

constexpr Handler kExtractBits = compute<[](Operands o) { return o.wrap(o.a >> o.immediate); }>;
constexpr Handler kInsertBits = compute<[](Operands o) { return o.a | (o.b << o.immediate); }>;
constexpr Handler kSelectAtIndex =
    compute<[](Operands o) { return o.a == static_cast<Word>(o.immediate) ? o.b : o.c; }>;

}  // namespace

Registers Decoder::repack(const Registers& source, const Parts& from, const Parts& to) {
  Registers results;
  size_t next = 0;
  unsigned used = 0;
  for (const Part& part : to) {
    Register result = kZero;
    for (unsigned filled = 0; filled < part.bits;) {
      const unsigned bits = std::min(part.bits - filled, from[next].bits - used);
      Register piece = source[next];
      if (bits != from[next].bits) {
        piece = emitValue(
            {.run = kExtractBits, .a = piece, .immediate = static_cast<int32_t>(used), .spareBits = kWordBits - bits});
      }
      result =
          filled == 0
              ? piece
              : emitValue({.run = kInsertBits, .a = result, .b = piece, .immediate = static_cast<int32_t>(filled)});
      filled += bits;
      used += bits;
      if (used == from[next].bits) {
        ++next;
        used = 0;
      }
    }
    results.push_back(result);
  }
  return results;
}

Registers Decoder::decodeElementAccess(const llvm::Instruction& instruction) {
  const bool inserts = llvm::isa<llvm::InsertElementInst>(instruction);
  const llvm::Value* index = instruction.getOperand(inserts ? 2 : 1);
  Registers vector = registersOf(instruction.getOperand(0));
  const size_t words = partsOf(instruction.getType()->getScalarType()).size();
  Registers element = inserts ? registersOf(instruction.getOperand(1)) : Registers(words, kZero);
  const auto* fixedIndex = llvm::dyn_cast<llvm::ConstantInt>(index);
  for (size_t i = 0; i < vector.size(); ++i) {
    const auto lane = static_cast<int32_t>(i / words);
    Register& to = inserts ? vector[i] : element[i % words];
    const Register from = inserts ? element[i % words] : vector[i];
    if (fixedIndex == nullptr) {
      to = emitValue({.run = kSelectAtIndex, .a = registerOf(index), .b = from, .c = to, .immediate = lane});
    } else if (fixedIndex->equalsInt(lane)) {
      to = from;
    }
  }
  return inserts ? vector : element;
}

Registers Decoder::decodeShuffle(const llvm::ShuffleVectorInst& shuffle) {
  Registers both = registersOf(shuffle.getOperand(0));
  both.append(registersOf(shuffle.getOperand(1)));
  const size_t words = partsOf(shuffle.getType()->getElementType()).size();
  Registers results;
  for (const int lane : shuffle.getShuffleMask()) {
    for (size_t word = 0; word < words; ++word) results.push_back(lane < 0 ? kZero : both[(lane * words) + word]);
  }
  return results;
}

Registers Decoder::decodeMemberAccess(const llvm::Instruction& instruction, llvm::ArrayRef<unsigned> indices) {
  llvm::Type* type = instruction.getOperand(0)->getType();
  size_t first = 0;
  for (const unsigned index : indices) {
    for (unsigned before = 0; before < index; ++before) {
      first += partsOf(llvm::ExtractValueInst::getIndexedType(type, before)).size();
    }
    type = llvm::ExtractValueInst::getIndexedType(type, index);
  }
  Registers aggregate = registersOf(instruction.getOperand(0));
  if (llvm::isa<llvm::ExtractValueInst>(instruction)) {
    return Registers(llvm::ArrayRef(aggregate).slice(first, partsOf(type).size()));
  }
  llvm::copy(registersOf(instruction.getOperand(1)), aggregate.begin() + first);
  return aggregate;
}

}  // namespace clscope::interpreter
