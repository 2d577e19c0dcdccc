#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/builtins/expansions.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

std::optional<CmpInst::Predicate> predicateOf(StringRef name) {
  return StringSwitch<std::optional<CmpInst::Predicate>>(name)
      .Case("isequal", CmpInst::FCMP_OEQ)
      .Case("isnotequal", CmpInst::FCMP_UNE)
      .Case("isgreater", CmpInst::FCMP_OGT)
      .Case("isgreaterequal", CmpInst::FCMP_OGE)
      .Case("isless", CmpInst::FCMP_OLT)
      .Case("islessequal", CmpInst::FCMP_OLE)
      .Case("islessgreater", CmpInst::FCMP_ONE)
      .Case("isordered", CmpInst::FCMP_ORD)
      .Case("isunordered", CmpInst::FCMP_UNO)
      .Default(std::nullopt);
}

/// Whether the function has `count` parameters, all numbers or vectors of one size.
bool takesAlike(const Signature& signature, size_t count) {
  return signature.parameters.size() == count && all_of(signature.parameters, [&](const ParameterType& type) {
           const ParameterType& first = signature.parameters[0];
           return !type.pointer && type.lanes == first.lanes && type.elementBytes() == first.elementBytes() &&
                  type.elementBytes() != 0;
         });
}

bool isComparison(const Signature& signature) {
  if (predicateOf(signature.name)) return takesAlike(signature, 2);
  return is_contained({"isfinite", "isinf", "isnan", "isnormal", "signbit"}, signature.name) &&
         takesAlike(signature, 1);
}

Value* classify(IRBuilderBase& builder, StringRef name, Value* value) {
  if (name == "signbit") return builder.CreateIsNeg(bitsOf(builder, value));
  if (name == "isnan") return builder.CreateFCmpUNO(value, value);
  Type* type = value->getType();
  Value* magnitude = builder.CreateUnaryIntrinsic(Intrinsic::fabs, value);
  if (name == "isinf") return builder.CreateFCmpOEQ(magnitude, ConstantFP::getInfinity(type));
  Value* isFinite = builder.CreateFCmpOLT(magnitude, ConstantFP::getInfinity(type));
  if (name == "isfinite") return isFinite;
  Value* leastNormal = ConstantFP::get(type, APFloat::getSmallestNormalized(type->getScalarType()->getFltSemantics()));
  return builder.CreateAnd(isFinite, builder.CreateFCmpOGE(magnitude, leastNormal));
}

Value* emitComparison(IRBuilderBase& builder, Function& function, const Signature& signature) {
  const std::optional<CmpInst::Predicate> predicate = predicateOf(signature.name);
  Value* holds = predicate ? builder.CreateFCmp(*predicate, function.getArg(0), function.getArg(1))
                           : classify(builder, signature.name, function.getArg(0));
  // True is 1 for a scalar and -1 in a vector.
  return builder.CreateIntCast(holds, function.getReturnType(), holds->getType()->isVectorTy());
}

bool isSelection(const Signature& signature) {
  if (signature.name == "any" || signature.name == "all") return takesAlike(signature, 1);
  return (signature.name == "select" || signature.name == "bitselect") && takesAlike(signature, 3);
}

Value* emitAnyOrAll(IRBuilderBase& builder, Function& function, const Signature& signature) {
  Value* vector = function.getArg(0);
  Value* joined = vector->getType()->isVectorTy() ? builder.CreateExtractElement(vector, uint64_t{0}) : vector;
  for (unsigned lane = 1; lane < signature.parameters[0].lanes; ++lane) {
    joined = builder.CreateBinOp(signature.name == "any" ? Instruction::Or : Instruction::And, joined,
                                 builder.CreateExtractElement(vector, lane));
  }
  return builder.CreateZExt(builder.CreateIsNeg(joined), function.getReturnType());
}

Value* emitSelection(IRBuilderBase& builder, Function& function, const Signature& signature) {
  if (function.arg_size() == 1) return emitAnyOrAll(builder, function, signature);
  Value* whenClear = function.getArg(0);
  Value* whenSet = function.getArg(1);
  Value* mask = bitsOf(builder, function.getArg(2));
  if (signature.name == "select") {
    Value* isSet = mask->getType()->isVectorTy() ? builder.CreateIsNeg(mask) : builder.CreateIsNotNull(mask);
    return builder.CreateSelect(isSet, whenSet, whenClear);
  }
  Value* kept = builder.CreateAnd(bitsOf(builder, whenClear), builder.CreateNot(mask));
  Value* taken = builder.CreateAnd(bitsOf(builder, whenSet), mask);
  return builder.CreateBitCast(builder.CreateOr(kept, taken), function.getReturnType());
}

}  // namespace

const Expansion kComparisons{isComparison, emitComparison};
const Expansion kSelections{isSelection, emitSelection};

}  // namespace clscope::compiler
