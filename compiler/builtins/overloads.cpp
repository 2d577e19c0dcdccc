// The library holds one overload of most functions for each scalar type. The others are derived from it here.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/builtins/expansions.h"
#include "compiler/calls.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

Signature withFloats(Signature signature) {
  for (ParameterType& parameter : signature.parameters) {
    if (parameter.isHalf()) parameter.element = "f";
  }
  return signature;
}

Signature ofOneLane(Signature signature) {
  for (ParameterType& parameter : signature.parameters) {
    parameter.lanes = 1;
    if (parameter.pointer) parameter.pointer = AddressSpace::Private;
  }
  return signature;
}

Type* laneType(IRBuilderBase& builder, const ParameterType& type) {
  if (type.isHalf()) return builder.getHalfTy();
  if (type.element == "f") return builder.getFloatTy();
  return type.element == "d" ? builder.getDoubleTy() : builder.getIntNTy(type.elementBytes() * 8);
}

/// Functions such as frexp give a second result through a pointer, which is their last parameter.
const ParameterType* secondResult(const Signature& signature) {
  return signature.parameters.back().pointer ? &signature.parameters.back() : nullptr;
}

bool hasUsualPointers(const Signature& signature) {
  return !signature.parameters.empty() &&
         none_of(ArrayRef(signature.parameters).drop_back(), [](const ParameterType& type) { return type.pointer; });
}

bool isHalfOverload(const Signature& signature) {
  return hasUsualPointers(signature) && any_of(signature.parameters, std::mem_fn(&ParameterType::isHalf)) &&
         isInLibrary(withFloats(signature).symbol());
}

Value* emitHalfOverload(IRBuilderBase& builder, Function& function, const Signature& signature) {
  const auto widened = [&](Type* type) {
    return type->getScalarType()->isHalfTy() ? type->getWithNewType(builder.getFloatTy()) : type;
  };
  SmallVector<Value*> arguments;
  for (Argument& argument : function.args()) {
    arguments.push_back(builder.CreateFPExt(&argument, widened(argument.getType())));
  }
  const bool hasSecondHalf = secondResult(signature) != nullptr && secondResult(signature)->isHalf();
  Value* last = arguments.back();
  if (hasSecondHalf) arguments.back() = builder.CreateAlloca(builder.getFloatTy());
  Value* result = emitCall(builder, withFloats(signature).symbol(), widened(function.getReturnType()), arguments);
  if (hasSecondHalf) {
    Value* second = builder.CreateLoad(builder.getFloatTy(), arguments.back());
    builder.CreateStore(builder.CreateFPTrunc(second, builder.getHalfTy()), last);
  }
  return builder.CreateFPTrunc(result, function.getReturnType());
}

bool isLaneOverload(const Signature& signature) {
  const Signature scalar = ofOneLane(signature);
  return hasUsualPointers(signature) && scalar != signature && (isInLibrary(scalar.symbol()) || isHalfOverload(scalar));
}

Value* withLane(IRBuilderBase& builder, Value* vector, unsigned lanes, Value* element, unsigned lane) {
  if (lanes == 1) return element;
  if (lane == 0) vector = Constant::getNullValue(FixedVectorType::get(element->getType(), lanes));
  return builder.CreateInsertElement(vector, element, lane);
}

Value* emitLaneOverload(IRBuilderBase& builder, Function& function, const Signature& signature) {
  const std::string scalar = ofOneLane(signature).symbol();
  const unsigned lanes = max_element(signature.parameters, [](auto& a, auto& b) { return a.lanes < b.lanes; })->lanes;
  const ParameterType* second = secondResult(signature);
  AllocaInst* slot = second != nullptr ? builder.CreateAlloca(laneType(builder, *second)) : nullptr;
  Value* results = nullptr;
  Value* seconds = nullptr;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    SmallVector<Value*> arguments;
    for (Argument& argument : function.args()) {
      arguments.push_back(argument.getType()->isVectorTy() ? builder.CreateExtractElement(&argument, lane) : &argument);
    }
    if (slot != nullptr) arguments.back() = slot;
    Value* result = emitCall(builder, scalar, function.getReturnType()->getScalarType(), arguments);
    results = withLane(builder, results, lanes, result, lane);
    if (slot != nullptr)
      seconds = withLane(builder, seconds, lanes, builder.CreateLoad(slot->getAllocatedType(), slot), lane);
  }
  if (slot != nullptr) builder.CreateStore(seconds, function.getArg(function.arg_size() - 1));
  return results;
}

}  // namespace

const Expansion kHalfOverloads{isHalfOverload, emitHalfOverload};
const Expansion kLaneOverloads{isLaneOverload, emitLaneOverload};

}  // namespace clscope::compiler
