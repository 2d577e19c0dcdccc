// Functions, branches, calls and barriers.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/SaveAndRestore.h>

#include <atomic>

#include "compiler/prepare/barriers.h"
#include "compiler/program_ir.h"
#include "compiler/run_guarded.h"
#include "interpreter/decoder/decoder.h"
#include "interpreter/interpreter.h"

namespace clscope::interpreter {
namespace {

using BarrierKind = compiler::BarrierSite::Kind;

constexpr Handler kJump = jumpIf<[](Operands) { return true; }>;

const Instruction* callFunction(const Instruction* at, Word* registers) {
  registers[at->result] = wordOf(at + 1);
  CLSCOPE_CONTINUE_AT(at + at->immediate);
}

const Instruction* returnFromFunction(const Instruction* at, Word* registers) {
  CLSCOPE_CONTINUE_AT(addressIn<const Instruction>(registers[at->a]));
}

/// The x86-64 calling convention lets a function ignore the arguments that it does not declare.
template <size_t... Index>
Word invoke(const HostCall& call, const Word* registers, std::index_sequence<Index...> /*indices*/) {
  return reinterpret_cast<Word (*)(decltype(Word{Index})...)>(call.function)(registers[call.arguments[Index]]...);
}

const Instruction* callHost(const Instruction* at, Word* registers) {
  const Word result = invoke(*addressIn<const HostCall>(registers[at->a]), registers,
                             std::make_index_sequence<abi::kMaxHostArguments>());
  registers[at->result] = result & (~Word{0} >> at->spareBits);
  if (registers[kPauseRequested] != 0) {
    registers[kPauseRequested] = 0;
    return stop<StopReason::Paused>(at, registers);
  }
  CLSCOPE_CONTINUE_AT(at + 1);
}

const Instruction* countLoopTurn(const Instruction* at, Word* registers) {
  constexpr Word kTurnsPerLookAtClock = 1024;
  auto* trial = addressIn<Trial>(registers[kTrial]);
  if (trial != nullptr && ++registers[kLoopTurns] % kTurnsPerLookAtClock == 0 && trial->checkExpiry()) {
    return stop<StopReason::Abandoned>(at, registers);
  }
  CLSCOPE_CONTINUE_AT(at + 1);
}

/// An integer comparison that only serves the branch straight after it.
bool fusesWithBranch(const llvm::Value* value) {
  const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(value);
  return comparison != nullptr && comparison->hasOneUse() && llvm::isa<llvm::BranchInst>(comparison->user_back()) &&
         comparison->getNextNode() == comparison->user_back() && !isWide(comparison->getOperand(0)->getType());
}

bool readsFixedBlock(const llvm::LoadInst& load, const llvm::DataLayout& layout) {
  llvm::APInt offset(kWordBits, 0);
  const llvm::Value* base = load.getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true);
  return load.isSimple() && llvm::isa<llvm::GlobalVariable>(base) &&
         (base->getName() == abi::kLaunchBlock || base->getName() == abi::kGroupBlock);
}

uint32_t constantArgument(const llvm::CallInst& call) {
  const auto* argument = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0));
  if (argument == nullptr) unsupported(call);
  return argument->getZExtValue();
}

void aim(Code& code, size_t jump, size_t target) {
  code.instructions[jump].immediate = static_cast<int32_t>(target - jump);
}

}  // namespace

std::shared_ptr<const Code> decode(const compiler::PreparedKernel& kernel,
                                   std::span<const abi::HostFunction> hostFunctions) {
  const std::scoped_lock lock(kernel.program->ir().mutex);
  auto code = std::make_shared<Code>();
  compiler::runGuarded([&] { Decoder(*kernel.module, hostFunctions, *code).decodeModule(); });
  return code;
}

Decoder::Decoder(const llvm::Module& module, std::span<const abi::HostFunction> hostFunctions, Code& code)
    : module_(module), layout_(module.getDataLayout()), hostFunctions_(hostFunctions), code_(code) {}

void Decoder::decodeModule() {
  const llvm::Function& entry = *module_.getFunction(abi::kEntry);
  calleeFor(entry);
  // NOLINTNEXTLINE(modernize-loop-convert): decoding a function adds those that it calls.
  for (size_t i = 0; i < functions_.size(); ++i) decodeFunction(*functions_[i]);
  for (const auto& [call, function] : calls_) aim(code_, call, callees_[function].start);
  code_.groupPrologue.push_back({.run = stop<StopReason::Returned>});
  code_.itemPrivateBytes = llvm::alignTo(code_.itemPrivateBytes, code_.privateAlignment);
  code_.sharedPrivateBytes = llvm::alignTo(code_.sharedPrivateBytes, code_.privateAlignment);
  if (!barriers_.empty()) recordLiveRegisters(entry);
}

Decoder::Callee& Decoder::calleeFor(const llvm::Function& function) {
  const auto [entry, isNew] = callees_.try_emplace(&function);
  if (isNew) {
    functions_.push_back(&function);
    entry->second = {newRegister(), newRegisters(partsOf(function.getReturnType()).size())};
    for (const llvm::Argument& parameter : function.args()) {
      bind(parameter, newRegisters(partsOf(parameter.getType()).size()));
    }
  }
  return entry->second;
}

void Decoder::decodeFunction(const llvm::Function& function) {
  function_ = &function;
  callees_[&function].start = code_.instructions.size();
  for (const llvm::Argument& parameter : function.args()) {
    if (parameter.hasByValAttr()) copyByValue(parameter);
  }

  // In this order every value but a phi's inputs is decoded before its uses.
  const llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  for (const llvm::BasicBlock* block : order) {
    for (const llvm::PHINode& phi : block->phis()) bind(phi, newRegisters(partsOf(phi.getType()).size()));
  }
  llvm::DenseMap<const llvm::BasicBlock*, size_t> starts;
  for (auto block = order.begin(); block != order.end(); ++block) {
    const bool startsLoop =
        llvm::any_of(llvm::predecessors(*block), [&](const llvm::BasicBlock* from) { return !starts.contains(from); });
    starts[*block] = code_.instructions.size();
    if (startsLoop) emit({.run = countLoopTurn});
    const llvm::Instruction* terminator = (*block)->getTerminator();
    for (const llvm::Instruction& instruction :
         llvm::make_range((*block)->getFirstNonPHIIt(), terminator->getIterator())) {
      if (fusesWithBranch(&instruction)) continue;
      const llvm::SaveAndRestore prologue(inPrologue_, isUniform(instruction));
      decodeInstruction(instruction);
    }
    decodeTerminator(*terminator, std::next(block) != order.end() ? *std::next(block) : nullptr);
  }

  for (const Edge& edge : std::exchange(edgesWithMoves_, {})) {
    aim(code_, edge.jump, code_.instructions.size());
    emitEdge(edge.from, edge.to, nullptr);
  }
  for (const auto& [jump, block] : std::exchange(jumps_, {})) aim(code_, jump, starts[block]);
}

bool Decoder::isUniform(const llvm::Instruction& instruction) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return readsFixedBlock(*load, layout_);
  if (llvm::isa<llvm::AllocaInst>(instruction)) return function_ != functions_.front();
  if (instruction.mayReadOrWriteMemory() || instruction.mayHaveSideEffects()) return false;
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::not_intrinsic) return false;
  // No operation traps, so it is safe to compute one that the kernel would have branched around.
  return llvm::all_of(instruction.operand_values(), [&](const llvm::Value* operand) {
    const auto found = bindings_.find(operand);
    return llvm::isa<llvm::Constant>(operand) || (found != bindings_.end() && found->second.uniform);
  });
}

void Decoder::decodeInstruction(const llvm::Instruction& instruction) {
  using Opcode = llvm::Instruction;
  switch (instruction.getOpcode()) {
    case Opcode::Alloca: decodeAlloca(llvm::cast<llvm::AllocaInst>(instruction)); break;
    case Opcode::GetElementPtr: decodeAddress(llvm::cast<llvm::GetElementPtrInst>(instruction)); break;
    case Opcode::Load: decodeLoad(llvm::cast<llvm::LoadInst>(instruction)); break;
    case Opcode::Store: decodeStore(llvm::cast<llvm::StoreInst>(instruction)); break;
    case Opcode::AtomicRMW: decodeAtomic(llvm::cast<llvm::AtomicRMWInst>(instruction)); break;
    case Opcode::AtomicCmpXchg: decodeCompareExchange(llvm::cast<llvm::AtomicCmpXchgInst>(instruction)); break;
    case Opcode::Call: decodeCall(llvm::cast<llvm::CallInst>(instruction)); break;
    case Opcode::Fence:
      emit({.run = perform<[](Operands) { std::atomic_thread_fence(std::memory_order_seq_cst); }>});
      break;
    default: bind(instruction, decodeOperation(instruction));
  }
}

void Decoder::decodeTerminator(const llvm::Instruction& terminator, const llvm::BasicBlock* next) {
  if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator)) {
    decodeBranch(*branch, next);
  } else if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
    decodeSwitch(*choice, next);
  } else if (llvm::isa<llvm::UnreachableInst>(terminator)) {
    emit({.run = stop<StopReason::Abandoned>});
  } else if (!llvm::isa<llvm::ReturnInst>(terminator)) {
    unsupported(terminator);
  } else if (function_ == functions_.front()) {
    emit({.run = stop<StopReason::Returned>});
  } else {
    const Callee& callee = callees_[function_];
    if (terminator.getNumOperands() != 0) emitMoves(callee.results, registersOf(terminator.getOperand(0)));
    emit({.run = returnFromFunction, .a = callee.returnAddress});
  }
}

void Decoder::decodeSwitch(const llvm::SwitchInst& choice, const llvm::BasicBlock* next) {
  const llvm::Value* value = choice.getCondition();
  for (const auto& option : choice.cases()) {
    Instruction jump{.run = integerComparison(llvm::CmpInst::ICMP_EQ).jumpIf,
                     .a = registerOf(value),
                     .b = registerOf(option.getCaseValue())};
    if (isWide(value->getType())) {
      jump.a = emitWideEquality(value, option.getCaseValue());
      jump.b = constant(1);
    }
    emitConditionalEdge(jump, choice.getParent(), option.getCaseSuccessor());
  }
  emitEdge(choice.getParent(), choice.getDefaultDest(), next);
}

void Decoder::decodeBranch(const llvm::BranchInst& branch, const llvm::BasicBlock* next) {
  if (branch.isUnconditional()) {
    emitEdge(branch.getParent(), branch.getSuccessor(0), next);
    return;
  }
  Instruction jump{};
  llvm::CmpInst::Predicate predicate = llvm::CmpInst::ICMP_NE;
  if (fusesWithBranch(branch.getCondition())) {
    const auto& comparison = *llvm::cast<llvm::ICmpInst>(branch.getCondition());
    predicate = comparison.getPredicate();
    jump.a = registerOf(comparison.getOperand(0));
    jump.b = registerOf(comparison.getOperand(1));
    jump.spareBits = spareBitsOf(comparison.getOperand(0)->getType());
  } else {
    jump.a = registerOf(branch.getCondition());
  }
  const bool inverted = branch.getSuccessor(0) == next;
  jump.run = integerComparison(inverted ? llvm::CmpInst::getInversePredicate(predicate) : predicate).jumpIf;
  emitConditionalEdge(jump, branch.getParent(), branch.getSuccessor(inverted ? 1 : 0));
  emitEdge(branch.getParent(), branch.getSuccessor(inverted ? 0 : 1), next);
}

void Decoder::emitEdge(const llvm::BasicBlock* from, const llvm::BasicBlock* to, const llvm::BasicBlock* next) {
  Registers phis;
  Registers inputs;
  for (const llvm::PHINode& phi : to->phis()) {
    phis.append(registersOf(&phi));
    inputs.append(registersOf(phi.getIncomingValueForBlock(from)));
  }
  emitMoves(phis, inputs);
  if (to == next) return;
  jumps_.emplace_back(code_.instructions.size(), to);
  emit({.run = kJump});
}

void Decoder::emitConditionalEdge(Instruction jump, const llvm::BasicBlock* from, const llvm::BasicBlock* to) {
  if (to->phis().empty()) {
    jumps_.emplace_back(code_.instructions.size(), to);
  } else {
    edgesWithMoves_.push_back({code_.instructions.size(), from, to});
  }
  emit(jump);
}

void Decoder::decodeCall(const llvm::CallInst& call) {
  const auto* function = llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
  if (function == nullptr) unsupported(call);
  if (function->isIntrinsic()) {
    bind(call, decodeIntrinsic(call));
    return;
  }
  if (function->isDeclaration()) {
    if (!decodePrimitive(call, function->getName())) decodeHostCall(call, function->getName());
    return;
  }
  const Callee& callee = calleeFor(*function);
  for (const llvm::Argument& parameter : function->args()) {
    const Registers argument = registersOf(call.getArgOperand(parameter.getArgNo()));
    if (argument.size() != registersOf(&parameter).size()) unsupported(call);
    emitMoves(registersOf(&parameter), argument);
  }
  calls_.emplace_back(code_.instructions.size(), function);
  emit({.run = callFunction, .result = callee.returnAddress});
  bind(call, newRegisters(callee.results.size()));
  emitMoves(registersOf(&call), callee.results);
}

bool Decoder::decodePrimitive(const llvm::CallInst& call, llvm::StringRef name) {
  if (const std::optional<BarrierKind> kind = compiler::barrierKind(call)) {
    if (function_ != functions_.front()) unsupported(call);
    bind(call, {emitValue({.run = stop<StopReason::Barrier>, .immediate = static_cast<int32_t>(barriers_.size())})});
    barriers_.push_back(&call);
    code_.barrierCalls.push_back({.kind = *kind, .id = constantArgument(call)});
    code_.usesSubGroups |= *kind != BarrierKind::WorkGroup;
  } else if (name == abi::kLocalId) {
    bind(call, {kLocalIdX + constantArgument(call)});
  } else if (name == abi::kSharedInVector) {
    bind(call, {kZero});
  } else if (name == abi::kAbandon) {
    emit({.run = stop<StopReason::Abandoned>});
  } else {
    return false;
  }
  return true;
}

void Decoder::decodeHostCall(const llvm::CallInst& call, llvm::StringRef name) {
  const auto host = std::ranges::find_if(hostFunctions_, [&](const auto& each) { return name == each.name; });
  if (host == hostFunctions_.end() || call.arg_size() > abi::kMaxHostArguments) unsupported(call);
  HostCall& hostCall = code_.hostCalls.emplace_back(HostCall{.function = host->address});
  for (unsigned i = 0; i < call.arg_size(); ++i) hostCall.arguments[i] = registerOf(call.getArgOperand(i));
  bind(call,
       {emitValue({.run = callHost, .a = constant(wordOf(&hostCall)), .spareBits = spareBitsOf(call.getType())})});
}

void Decoder::recordLiveRegisters(const llvm::Function& entry) {
  const std::vector<std::vector<const llvm::Value*>> values = liveAcross(entry, barriers_);
  for (size_t i = 0; i < values.size(); ++i) {
    std::vector<Register>& live = code_.barrierCalls[i].live;
    for (const llvm::Value* value : values[i]) {
      const Binding binding = bindings_.lookup(value);
      if (binding.uniform) continue;
      llvm::copy_if(binding.registers, std::back_inserter(live), [](Register each) { return each >= kFixedRegisters; });
    }
    std::ranges::sort(live);
    live.erase(llvm::unique(live), live.end());
    code_.maxLiveRegisters = std::max(code_.maxLiveRegisters, live.size());
  }
}

}  // namespace clscope::interpreter
