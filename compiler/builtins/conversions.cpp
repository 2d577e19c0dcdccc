#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>

#include <cmath>

#include "compiler/builtins/expansions.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// What a name such as convert_uchar4_sat_rte asks for.
struct Conversion {
  bool toSigned;
  bool saturates;
  Rounding rounding;
};

std::optional<Conversion> parseConversion(const Signature& signature) {
  StringRef name = signature.name;
  if (!name.consume_front("convert_") || signature.parameters.size() != 1) return std::nullopt;
  if (signature.parameters[0].pointer || signature.parameters[0].elementBytes() == 0) return std::nullopt;
  const bool toSigned = !name.consume_front("u");
  const bool toInteger = name.consume_front("char") || name.consume_front("short") || name.consume_front("int") ||
                         name.consume_front("long");
  if (!toInteger && !name.consume_front("half") && !name.consume_front("float") && !name.consume_front("double")) {
    return std::nullopt;
  }
  name = name.ltrim("0123456789");
  const bool saturates = name.consume_front("_sat");
  const std::optional<Rounding> rounding = parseRounding(name, toInteger ? Rounding::TowardZero : Rounding::Nearest);
  return rounding ? std::optional(Conversion{toSigned, saturates, *rounding}) : std::nullopt;
}

Value* withoutHalf(IRBuilderBase& builder, Value* value) {
  Type* type = value->getType();
  return type->getScalarType()->isHalfTy() ? builder.CreateFPExt(value, type->getWithNewType(builder.getFloatTy()))
                                           : value;
}

/// Moves a result that was rounded to nearest by one unit, if it lies on the wrong side of the exact value.
Value* redirect(IRBuilderBase& builder, Value* nearest, Value* isAbove, Value* isBelow, Rounding rounding) {
  Value* bits = bitsOf(builder, nearest);
  Constant* one = ConstantInt::get(bits->getType(), 1);
  Value* isNegative = builder.CreateIsNeg(bits);
  Value* inwards = builder.CreateSub(bits, one);
  Value* outwards = builder.CreateAdd(bits, one);
  if (rounding == Rounding::Up) {
    bits = builder.CreateSelect(isBelow, builder.CreateSelect(isNegative, inwards, outwards), bits);
  } else if (rounding == Rounding::Down) {
    bits = builder.CreateSelect(isAbove, builder.CreateSelect(isNegative, outwards, inwards), bits);
  } else {
    bits = builder.CreateSelect(builder.CreateSelect(isNegative, isBelow, isAbove), inwards, bits);
  }
  return builder.CreateBitCast(bits, nearest->getType());
}

/// A float that keeps in its last bit whether anything was cut off, and so rounds on to half as the double would.
Value* roundToOdd(IRBuilderBase& builder, Value* value) {
  Type* type = value->getType()->getWithNewType(builder.getFloatTy());
  Value* truncated = convertToFloat(builder, value, type, Rounding::TowardZero);
  Value* isInexact = builder.CreateFCmpONE(builder.CreateFPExt(truncated, value->getType()), value);
  Value* bits = bitsOf(builder, truncated);
  return builder.CreateBitCast(builder.CreateOr(bits, builder.CreateZExt(isInexact, bits->getType())), type);
}

Value* integerToFloat(IRBuilderBase& builder, Value* value, bool isSigned, Type* type, Rounding rounding) {
  if (type->getScalarType()->isHalfTy()) {
    // Every integer within half's range is exact as a float.
    Value* wide =
        integerToFloat(builder, value, isSigned, type->getWithNewType(builder.getFloatTy()), Rounding::Nearest);
    return convertToFloat(builder, wide, type, rounding);
  }
  Value* nearest = isSigned ? builder.CreateSIToFP(value, type) : builder.CreateUIToFP(value, type);
  const int bits = int(value->getType()->getScalarSizeInBits());
  if (rounding == Rounding::Nearest || bits <= type->getFPMantissaWidth()) return nearest;
  Value* back = convertToInteger(builder, nearest, value->getType(), isSigned);
  Value* isPastRange = builder.CreateFCmpOGE(nearest, ConstantFP::get(type, std::ldexp(1.0, bits - int(isSigned))));
  const CmpInst::Predicate greater = isSigned ? CmpInst::ICMP_SGT : CmpInst::ICMP_UGT;
  return redirect(builder, nearest, builder.CreateOr(builder.CreateICmp(greater, back, value), isPastRange),
                  builder.CreateICmp(greater, value, back), rounding);
}

/// Clamps an integer to the range of `type`.
Value* saturate(IRBuilderBase& builder, Value* value, bool fromSigned, Type* type, bool toSigned) {
  const unsigned from = value->getType()->getScalarSizeInBits();
  const unsigned to = type->getScalarSizeInBits();
  const auto limit = [&](Intrinsic::ID operation, const APInt& bound) {
    value = builder.CreateBinaryIntrinsic(operation, value, ConstantInt::get(value->getType(), bound));
  };
  if (fromSigned && !toSigned) limit(Intrinsic::smax, APInt::getZero(from));
  if (fromSigned && toSigned && to < from) limit(Intrinsic::smax, APInt::getSignedMinValue(to).sext(from));
  const unsigned magnitudeBits = to - unsigned(toSigned);
  if (magnitudeBits < from - unsigned(fromSigned)) {
    limit(fromSigned ? Intrinsic::smin : Intrinsic::umin, APInt::getLowBitsSet(from, magnitudeBits));
  }
  return value;
}

Value* roundToWhole(IRBuilderBase& builder, Value* value, Rounding rounding) {
  switch (rounding) {
    case Rounding::Nearest: return builder.CreateUnaryIntrinsic(Intrinsic::rint, value);
    case Rounding::Up: return builder.CreateUnaryIntrinsic(Intrinsic::ceil, value);
    case Rounding::Down: return builder.CreateUnaryIntrinsic(Intrinsic::floor, value);
    case Rounding::TowardZero: break;
  }
  return value;
}

Value* emitConversion(IRBuilderBase& builder, Function& function, const Signature& signature) {
  const Conversion conversion = parseConversion(signature).value_or(Conversion{});
  const bool fromSigned = signature.parameters[0].isSignedInteger();
  Value* value = function.getArg(0);
  Type* type = function.getReturnType();
  if (value->getType()->isFPOrFPVectorTy()) {
    if (type->isFPOrFPVectorTy()) return convertToFloat(builder, value, type, conversion.rounding);
    Value* whole = roundToWhole(builder, withoutHalf(builder, value), conversion.rounding);
    return convertToInteger(builder, whole, type, conversion.toSigned);
  }
  if (type->isFPOrFPVectorTy()) return integerToFloat(builder, value, fromSigned, type, conversion.rounding);
  if (conversion.saturates) value = saturate(builder, value, fromSigned, type, conversion.toSigned);
  return builder.CreateIntCast(value, type, fromSigned);
}

}  // namespace

const Expansion kConversions{[](const Signature& signature) { return parseConversion(signature).has_value(); },
                             emitConversion};

std::optional<Rounding> parseRounding(std::string_view suffix, Rounding whenEmpty) {
  return StringSwitch<std::optional<Rounding>>(suffix)
      .Case("", whenEmpty)
      .Case("_rte", Rounding::Nearest)
      .Case("_rtz", Rounding::TowardZero)
      .Case("_rtp", Rounding::Up)
      .Case("_rtn", Rounding::Down)
      .Default(std::nullopt);
}

Value* bitsOf(IRBuilderBase& builder, Value* value) {
  Type* type = value->getType();
  return builder.CreateBitCast(value, type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits())));
}

Value* convertToFloat(IRBuilderBase& builder, Value* value, Type* type, Rounding rounding) {
  const unsigned from = value->getType()->getScalarSizeInBits();
  const unsigned to = type->getScalarSizeInBits();
  if (from == to) return value;
  if (from < to) return builder.CreateFPExt(withoutHalf(builder, value), type);
  // Processors have no instruction that takes a double to a half.
  if (from == 64 && to == 16) value = roundToOdd(builder, value);
  Value* nearest = builder.CreateFPTrunc(value, type);
  if (rounding == Rounding::Nearest) return nearest;
  Value* back = builder.CreateFPExt(nearest, value->getType());
  return redirect(builder, nearest, builder.CreateFCmpOGT(back, value), builder.CreateFCmpOLT(back, value), rounding);
}

Value* convertToInteger(IRBuilderBase& builder, Value* value, Type* type, bool isSigned) {
  return builder.CreateIntrinsic(type, isSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
                                 {withoutHalf(builder, value)});
}

}  // namespace clscope::compiler
