// Addresses, loads, stores and atomics.
#include <llvm/IR/Constants.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include <cmath>

#include "interpreter/decoder/decoder.h"
#include "interpreter/trial.h"

namespace clscope::interpreter {
namespace {

constexpr Handler kAddScaled = compute<[](Operands o) { return o.a + (o.signedB() * o.c) + o.immediate; }>;

template <typename Integer>
Integer* accessed(Operands o) {
  return addressIn<Integer>(o.a + o.immediate);
}

/// Calls `choose` with a value of the unsigned type of that many bits. Null if there is none.
Handler forInteger(unsigned bits, auto choose) {
  switch (bits) {
    case 8: return choose(uint8_t{});
    case 16: return choose(uint16_t{});
    case 32: return choose(uint32_t{});
    case 64: return choose(uint64_t{});
    default: return nullptr;
  }
}

Word loadBytes(Operands o, size_t size) {
  Word value = 0;
  std::memcpy(&value, accessed<void>(o), size);
  return value;
}

Handler loadHandler(unsigned bits, bool atomic) {
  const Handler handler = forInteger(bits, [&]<typename Integer>(Integer) -> Handler {
    if (atomic) return compute<[](Operands o) { return __atomic_load_n(accessed<Integer>(o), __ATOMIC_SEQ_CST); }>;
    return compute<[](Operands o) { return loadBytes(o, sizeof(Integer)); }>;
  });
  return handler != nullptr ? handler : compute<[](Operands o) { return o.wrap(loadBytes(o, (o.width() + 7) / 8)); }>;
}

Handler storeHandler(unsigned bits, bool atomic) {
  const Handler handler = forInteger(bits, [&]<typename Integer>(Integer) -> Handler {
    if (atomic) return perform<[](Operands o) { __atomic_store_n(accessed<Integer>(o), o.b, __ATOMIC_SEQ_CST); }>;
    return perform<[](Operands o) { std::memcpy(accessed<void>(o), &o.b, sizeof(Integer)); }>;
  });
  return handler != nullptr ? handler
                            : perform<[](Operands o) { std::memcpy(accessed<void>(o), &o.b, (o.width() + 7) / 8); }>;
}

template <typename Float>
Word updatedFloat(llvm::AtomicRMWInst::BinOp operation, Word old, Word operand) {
  const auto a = asFloat<Float>(old);
  const auto b = asFloat<Float>(operand);
  switch (operation) {
    case llvm::AtomicRMWInst::FAdd: return floatBits<Float>(a + b);
    case llvm::AtomicRMWInst::FSub: return floatBits<Float>(a - b);
    case llvm::AtomicRMWInst::FMax: return floatBits<Float>(std::fmax(a, b));
    default: return floatBits<Float>(std::fmin(a, b));
  }
}

/// What an atomic leaves in memory that held `old`.
Word updated(Operands o, Word old) {
  using Atomic = llvm::AtomicRMWInst;
  const auto operation = static_cast<Atomic::BinOp>(o.immediate);
  switch (operation) {
    case Atomic::Xchg: return o.b;
    case Atomic::Add: return old + o.b;
    case Atomic::Sub: return old - o.b;
    case Atomic::And: return old & o.b;
    case Atomic::Nand: return ~(old & o.b);
    case Atomic::Or: return old | o.b;
    case Atomic::Xor: return old ^ o.b;
    case Atomic::Max: return std::max(o.extend(old), o.signedB());
    case Atomic::Min: return std::min(o.extend(old), o.signedB());
    case Atomic::UMax: return std::max(old, o.b);
    case Atomic::UMin: return std::min(old, o.b);
    default:
      if (o.width() == 16) return updatedFloat<_Float16>(operation, old, o.b);
      return o.width() == 32 ? updatedFloat<float>(operation, old, o.b) : updatedFloat<double>(operation, old, o.b);
  }
}

template <typename Integer>
bool exchange(Word address, Integer& expected, Word desired) {
  return __atomic_compare_exchange_n(addressIn<Integer>(address), &expected, static_cast<Integer>(desired), false,
                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

template <typename Integer>
Word readModifyWrite(Operands o) {
  Integer old = __atomic_load_n(addressIn<Integer>(o.a), __ATOMIC_RELAXED);
  while (!exchange(o.a, old, updated(o, old))) {
  }
  return old;
}

template <typename Integer>
Word compareExchange(Operands o) {
  auto old = static_cast<Integer>(o.b);
  exchange(o.a, old, o.c);
  return old;
}

const Instruction* saveIfOnTrial(const Instruction* at, Word* registers) {
  if (auto* trial = addressIn<Trial>(registers[kTrial])) {
    trial->save(accessed<std::byte>(operandsOf(*at, registers)), registers[at->b]);
  }
  CLSCOPE_CONTINUE_AT(at + 1);
}

/// Whether every user can add a constant to the pointer at no cost.
bool takesDisplacement(const llvm::Instruction& pointer) {
  return !pointer.use_empty() && llvm::all_of(pointer.uses(), [](const llvm::Use& use) {
    return llvm::isa<llvm::LoadInst, llvm::GetElementPtrInst>(use.getUser()) ||
           (llvm::isa<llvm::StoreInst>(use.getUser()) &&
            use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex());
  });
}

/// Leaves room in an immediate for the offsets of a value's parts.
bool isSmall(int64_t offset) { return llvm::isInt<30>(offset); }

/// In memory, the lanes of a vector such as <8 x i1> are packed like the bits of one integer.
llvm::Type* typeInMemory(llvm::Type* type) {
  if (!type->isVectorTy() || type->getScalarSizeInBits() % 8 == 0) return type;
  return llvm::IntegerType::get(type->getContext(), type->getPrimitiveSizeInBits());
}

}  // namespace

Register Decoder::reservePrivate(uint64_t size, llvm::Align alignment, uint64_t& offset) {
  const bool inEntry = function_ == functions_.front();
  size_t& end = inEntry ? code_.itemPrivateBytes : code_.sharedPrivateBytes;
  offset = llvm::alignTo(end, alignment);
  end = offset + size;
  code_.privateAlignment = std::max<size_t>(code_.privateAlignment, alignment.value());
  return inEntry ? kItemPrivate : kSharedPrivate;
}

void Decoder::bindAddress(const llvm::Instruction& pointer, Register base, int64_t offset) {
  if (offset == 0 || (isSmall(offset) && takesDisplacement(pointer))) {
    bind(pointer, {base}, static_cast<int32_t>(offset));
  } else {
    bind(pointer, {emitValue({.run = kAdd, .a = base, .b = constant(offset)})});
  }
}

void Decoder::saveForTrial(const llvm::Value* pointer, Register size) {
  const llvm::Value* object = pointer->stripPointerCasts();
  while (const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(object)) {
    object = element->getPointerOperand()->stripPointerCasts();
  }
  const auto space = static_cast<compiler::AddressSpace>(pointer->getType()->getPointerAddressSpace());
  if (llvm::isa<llvm::AllocaInst>(object) || space == compiler::AddressSpace::Local) return;
  const Binding address = bindingOf(pointer);
  emit({.run = saveIfOnTrial, .a = address.registers.front(), .b = size, .immediate = address.displacement});
}

void Decoder::decodeAlloca(const llvm::AllocaInst& alloca) {
  const std::optional<llvm::TypeSize> size = alloca.getAllocationSize(layout_);
  if (!size) unsupported(alloca);
  uint64_t offset = 0;
  const Register base = reservePrivate(*size, alloca.getAlign(), offset);
  bindAddress(alloca, base, static_cast<int64_t>(offset));
}

void Decoder::copyByValue(const llvm::Argument& parameter) {
  const uint64_t size = layout_.getTypeAllocSize(parameter.getParamByValType());
  uint64_t offset = 0;
  const Register base = reservePrivate(size, llvm::Align(compiler::kBlockAlignment), offset);
  const Register copy = emitValue({.run = kAdd, .a = base, .b = constant(offset)});
  emit({.run = kCopyBytes, .a = copy, .b = registerOf(&parameter), .c = constant(size)});
  emitMoves(registersOf(&parameter), {copy});
}

void Decoder::decodeAddress(const llvm::GetElementPtrInst& address) {
  if (address.getType()->isVectorTy()) unsupported(address);
  const Binding pointer = bindingOf(address.getPointerOperand());
  Word offset = pointer.displacement;
  llvm::SmallVector<Instruction, 2> steps;
  for (auto index = llvm::gep_type_begin(address); index != llvm::gep_type_end(address); ++index) {
    const auto* fixed = llvm::dyn_cast<llvm::ConstantInt>(index.getOperand());
    if (llvm::StructType* structure = index.getStructTypeOrNull()) {
      offset += layout_.getStructLayout(structure)->getElementOffset(fixed->getZExtValue());
    } else if (fixed != nullptr) {
      offset += fixed->getSExtValue() * index.getSequentialElementStride(layout_).getFixedValue();
    } else {
      steps.push_back({.run = kAddScaled,
                       .b = registerOf(index.getOperand()),
                       .c = constant(index.getSequentialElementStride(layout_)),
                       .spareBits = spareBitsOf(index.getOperand()->getType())});
    }
  }
  Register base = pointer.registers.front();
  for (Instruction& step : steps) {
    step.a = base;
    if (isSmall(static_cast<int64_t>(offset))) step.immediate = static_cast<int32_t>(std::exchange(offset, 0));
    base = emitValue(step);
  }
  bindAddress(address, base, static_cast<int64_t>(offset));
}

void Decoder::decodeLoad(const llvm::LoadInst& load) {
  const Binding pointer = bindingOf(load.getPointerOperand());
  const Parts parts = partsOf(typeInMemory(load.getType()));
  Registers loaded;
  for (const Part& part : parts) {
    loaded.push_back(emitValue({.run = loadHandler(part.bits, load.isAtomic()),
                                .a = pointer.registers.front(),
                                .immediate = pointer.displacement + static_cast<int32_t>(part.byteOffset),
                                .spareBits = kWordBits - part.bits}));
  }
  bind(load, repack(loaded, parts, partsOf(load.getType())));
}

void Decoder::decodeStore(const llvm::StoreInst& store) {
  const Binding pointer = bindingOf(store.getPointerOperand());
  llvm::Type* type = store.getValueOperand()->getType();
  const Parts parts = partsOf(typeInMemory(type));
  const Registers value = repack(registersOf(store.getValueOperand()), partsOf(type), parts);
  saveForTrial(store.getPointerOperand(), constant(layout_.getTypeStoreSize(type)));
  for (size_t i = 0; i < parts.size(); ++i) {
    emit({.run = storeHandler(parts[i].bits, store.isAtomic()),
          .a = pointer.registers.front(),
          .b = value[i],
          .immediate = pointer.displacement + static_cast<int32_t>(parts[i].byteOffset),
          .spareBits = kWordBits - parts[i].bits});
  }
}

void Decoder::decodeAtomic(const llvm::AtomicRMWInst& atomic) {
  const unsigned bits = layout_.getTypeSizeInBits(atomic.getType());
  const Handler handler =
      forInteger(bits, []<typename Integer>(Integer) -> Handler { return compute<readModifyWrite<Integer>>; });
  if (handler == nullptr || atomic.getOperation() > llvm::AtomicRMWInst::FMin) unsupported(atomic);
  saveForTrial(atomic.getPointerOperand(), constant(bits / 8));
  bind(atomic,
       emitLanes(
           {.run = handler, .immediate = static_cast<int32_t>(atomic.getOperation()), .spareBits = kWordBits - bits},
           {atomic.getPointerOperand(), atomic.getValOperand()}));
}

void Decoder::decodeCompareExchange(const llvm::AtomicCmpXchgInst& exchange) {
  const llvm::Value* expected = exchange.getCompareOperand();
  const Handler handler =
      forInteger(layout_.getTypeSizeInBits(expected->getType()),
                 []<typename Integer>(Integer) -> Handler { return compute<compareExchange<Integer>>; });
  if (handler == nullptr) unsupported(exchange);
  saveForTrial(exchange.getPointerOperand(), constant(layout_.getTypeStoreSize(expected->getType())));
  const Register old =
      emitLanes({.run = handler}, {exchange.getPointerOperand(), expected, exchange.getNewValOperand()}).front();
  const Handler equal = integerComparison(llvm::CmpInst::ICMP_EQ).compute;
  bind(exchange, {old, emitValue({.run = equal, .a = old, .b = registerOf(expected)})});
}

}  // namespace clscope::interpreter
