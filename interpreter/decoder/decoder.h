#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <span>
#include <unordered_map>

#include "interpreter/handlers.h"

namespace clscope::interpreter {

using Registers = llvm::SmallVector<Register, 4>;

/// The piece of a value that one register holds.
struct Part {
  unsigned bits;
  uint64_t byteOffset;
};
using Parts = llvm::SmallVector<Part, 4>;

/// Where a decoded value lives. Casts, shuffles and the like only name the registers of their operands anew.
struct Binding {
  Registers registers;
  /// For a pointer that is only loaded and stored through: what those accesses add to the register.
  int32_t displacement = 0;
  /// The same for the whole group, and so computed in the prologue.
  bool uniform = false;
};

/// Both ways to run a comparison: into a register, or fused with the branch on it.
struct Comparison {
  Handler compute;
  Handler jumpIf;
};

[[noreturn]] void unsupported(const llvm::Value& value);

/// Zero for anything but integers narrower than a register, and vectors of them.
inline uint32_t spareBitsOf(const llvm::Type* type) {
  return type->isIntOrIntVectorTy() ? kWordBits - std::min(kWordBits, type->getScalarSizeInBits()) : 0;
}

inline bool isWide(const llvm::Type* type) {
  return type->isIntOrIntVectorTy() && type->getScalarSizeInBits() > kWordBits;
}

/// Calls `choose` with a value of the C++ type for the elements of a floating-point type.
Handler forFloat(const llvm::Type* type, auto choose) {
  if (type->getScalarType()->isHalfTy()) return choose(_Float16{});
  return type->getScalarType()->isFloatTy() ? choose(float{}) : choose(double{});
}

/// The handler for an operation on one, two or three floating-point operands.
template <auto Operation>
Handler floatHandler(const llvm::Type* type) {
  return forFloat(type, []<typename Float>(Float) -> Handler {
    return compute<[](Operands o) {
      if constexpr (std::is_invocable_v<decltype(Operation), float>) {
        return floatBits<Float>(Operation(asFloat<Float>(o.a)));
      } else if constexpr (std::is_invocable_v<decltype(Operation), float, float>) {
        return floatBits<Float>(Operation(asFloat<Float>(o.a), asFloat<Float>(o.b)));
      } else {
        return floatBits<Float>(Operation(asFloat<Float>(o.a), asFloat<Float>(o.b), asFloat<Float>(o.c)));
      }
    }>;
  });
}

Handler binaryHandler(unsigned opcode, const llvm::Type* type);
/// Saturates, and gives 0 for a NaN. The instruction's spareBits are those of the result.
Handler floatToIntegerHandler(const llvm::Type* from, bool isSigned);
Comparison integerComparison(llvm::CmpInst::Predicate predicate);

/// For each of the entry's barrier calls, the values that are still needed after it.
std::vector<std::vector<const llvm::Value*>> liveAcross(const llvm::Function& entry,
                                                        std::span<const llvm::CallInst* const> barriers);

/// Turns a prepared module into Code. Its methods are spread over this folder's files by the kind of instruction.
class Decoder {
 public:
  Decoder(const llvm::Module& module, std::span<const abi::HostFunction> hostFunctions, Code& code);

  void decodeModule();

 private:
  struct Callee {
    Register returnAddress;
    Registers results;
    size_t start = 0;
  };

  // values.cpp
  Parts partsOf(llvm::Type* type) const;
  void appendParts(llvm::Type* type, uint64_t offset, Parts& parts) const;
  Register newRegister();
  Registers newRegisters(size_t count);
  Register constant(Word value);
  Binding bindingOf(const llvm::Value* value);
  Registers registersOf(const llvm::Value* value) { return bindingOf(value).registers; }
  Register registerOf(const llvm::Value* value) { return bindingOf(value).registers.front(); }
  void bind(const llvm::Value& value, Registers registers, int32_t displacement = 0);
  Registers decodeConstant(const llvm::Constant& value);
  Register addressOf(const llvm::GlobalVariable& variable);
  void emit(const Instruction& instruction);
  /// Emits the instruction with a new register for its result.
  Register emitValue(Instruction instruction);
  /// Emits `pattern` once for each lane, with that lane of each operand. A scalar operand serves every lane.
  Registers emitLanes(Instruction pattern, llvm::ArrayRef<const llvm::Value*> operands);
  void emitMoves(const Registers& to, const Registers& from);

  // control.cpp
  void decodeFunction(const llvm::Function& function);
  bool isUniform(const llvm::Instruction& instruction);
  void decodeInstruction(const llvm::Instruction& instruction);
  void decodeTerminator(const llvm::Instruction& terminator, const llvm::BasicBlock* next);
  void decodeSwitch(const llvm::SwitchInst& choice, const llvm::BasicBlock* next);
  void decodeBranch(const llvm::BranchInst& branch, const llvm::BasicBlock* next);
  void emitEdge(const llvm::BasicBlock* from, const llvm::BasicBlock* to, const llvm::BasicBlock* next);
  void emitConditionalEdge(Instruction jump, const llvm::BasicBlock* from, const llvm::BasicBlock* to);
  void decodeCall(const llvm::CallInst& call);
  bool decodePrimitive(const llvm::CallInst& call, llvm::StringRef name);
  void decodeHostCall(const llvm::CallInst& call, llvm::StringRef name);
  Callee& calleeFor(const llvm::Function& function);
  void recordLiveRegisters(const llvm::Function& entry);

  // arithmetic.cpp
  Registers decodeOperation(const llvm::Instruction& instruction);
  Registers decodeComparison(const llvm::CmpInst& comparison);
  Registers decodeCast(const llvm::CastInst& cast);
  Registers resizeIntegers(const llvm::CastInst& cast);

  // wide.cpp
  /// For an operator, a comparison, a conversion or an intrinsic with integers that are wider than a register.
  Registers decodeWide(const llvm::Instruction& instruction);
  Register emitWideEquality(const llvm::Value* a, const llvm::Value* b);

  // lanes.cpp
  Registers repack(const Registers& source, const Parts& from, const Parts& to);
  Registers decodeElementAccess(const llvm::Instruction& instruction);
  Registers decodeShuffle(const llvm::ShuffleVectorInst& shuffle);
  Registers decodeMemberAccess(const llvm::Instruction& instruction, llvm::ArrayRef<unsigned> indices);

  // memory.cpp
  Register reservePrivate(uint64_t size, llvm::Align alignment, uint64_t& offset);
  void bindAddress(const llvm::Instruction& pointer, Register base, int64_t offset);
  void saveForTrial(const llvm::Value* pointer, Register size);
  void decodeAlloca(const llvm::AllocaInst& alloca);
  void decodeAddress(const llvm::GetElementPtrInst& address);
  void decodeLoad(const llvm::LoadInst& load);
  void decodeStore(const llvm::StoreInst& store);
  void decodeAtomic(const llvm::AtomicRMWInst& atomic);
  void decodeCompareExchange(const llvm::AtomicCmpXchgInst& exchange);
  void copyByValue(const llvm::Argument& parameter);

  // intrinsics.cpp
  Registers decodeIntrinsic(const llvm::CallInst& call);
  Registers decodeReduction(const llvm::CallInst& call, Handler combine);

  const llvm::Module& module_;
  const llvm::DataLayout& layout_;
  std::span<const abi::HostFunction> hostFunctions_;
  Code& code_;

  llvm::DenseMap<const llvm::Value*, Binding> bindings_;
  std::unordered_map<Word, Register> constants_;
  std::unordered_map<const llvm::Function*, Callee> callees_;
  std::vector<const llvm::Function*> functions_;  ///< In the order of their first call; the entry is first.
  std::vector<std::pair<size_t, const llvm::Function*>> calls_;
  std::vector<const llvm::CallInst*> barriers_;

  // For the function being decoded.
  struct Edge {
    size_t jump;
    const llvm::BasicBlock* from;
    const llvm::BasicBlock* to;
  };
  const llvm::Function* function_ = nullptr;
  std::vector<std::pair<size_t, const llvm::BasicBlock*>> jumps_;
  std::vector<Edge> edgesWithMoves_;
  bool inPrologue_ = false;
};

}  // namespace clscope::interpreter
