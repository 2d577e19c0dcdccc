#include "compiler/initialisers.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Operator.h>

#include <cstring>

namespace clscope::compiler {
namespace {

using namespace llvm;

class ConstantWriter {
 public:
  ConstantWriter(const DataLayout& layout, AddressOfVariable addressOf) : layout_(layout), addressOf_(addressOf) {}

  void write(const Constant& value, std::byte* memory) const {
    if (value.isNullValue() || isa<UndefValue>(value)) return;
    Type* type = value.getType();
    if (const auto* data = dyn_cast<ConstantDataSequential>(&value)) {
      std::memcpy(memory, data->getRawDataValues().data(), data->getRawDataValues().size());
    } else if (type->isAggregateType() || type->isVectorTy()) {
      auto* record = dyn_cast<StructType>(type);
      for (unsigned i = 0; const Constant* element = value.getAggregateElement(i); ++i) {
        write(*element, memory + (record != nullptr ? layout_.getStructLayout(record)->getElementOffset(i)
                                                    : i * layout_.getTypeAllocSize(element->getType())));
      }
    } else {
      const APInt bits = bitsOf(value).zextOrTrunc(layout_.getTypeStoreSizeInBits(type));
      std::memcpy(memory, bits.getRawData(), layout_.getTypeStoreSize(type));
    }
  }

 private:
  /// Clang's only expressions are casts of an address, and offsets from one.
  APInt bitsOf(const Constant& value) const {
    constexpr unsigned kAddressBits = 64;
    if (const auto* integer = dyn_cast<ConstantInt>(&value)) return integer->getValue();
    if (const auto* real = dyn_cast<ConstantFP>(&value)) return real->getValue().bitcastToAPInt();
    if (const auto* variable = dyn_cast<GlobalVariable>(&value)) return {kAddressBits, addressOf_(*variable)};
    APInt offset(kAddressBits, 0);
    const auto* expression = dyn_cast<ConstantExpr>(&value);
    if (expression == nullptr) return offset;
    if (const auto* element = dyn_cast<GEPOperator>(expression)) element->accumulateConstantOffset(layout_, offset);
    return bitsOf(*expression->getOperand(0)).zextOrTrunc(kAddressBits) + offset;
  }

  const DataLayout& layout_;
  AddressOfVariable addressOf_;
};

}  // namespace

void writeInitialiser(const GlobalVariable& variable, std::byte* memory, AddressOfVariable addressOf) {
  ConstantWriter(variable.getDataLayout(), addressOf).write(*variable.getInitializer(), memory);
}

}  // namespace clscope::compiler
