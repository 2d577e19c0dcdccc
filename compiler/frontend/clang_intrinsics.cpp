#include <llvm/IR/IRBuilder.h>

#include "compiler/builtins/expansions.h"
#include "compiler/calls.h"
#include "compiler/frontend/normalise.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// The library has functions of the same names.
constexpr std::array kInexactIntrinsics{
    Intrinsic::acos, Intrinsic::asin,  Intrinsic::atan, Intrinsic::atan2, Intrinsic::cos, Intrinsic::cosh,
    Intrinsic::exp,  Intrinsic::exp10, Intrinsic::exp2, Intrinsic::ldexp, Intrinsic::log, Intrinsic::log10,
    Intrinsic::log2, Intrinsic::pow,   Intrinsic::sin,  Intrinsic::sinh,  Intrinsic::tan, Intrinsic::tanh};

/// Calls a built-in with the same arguments, whose result has the type of the first.
Value* callOfLibrary(CallInst& call, IRBuilderBase& builder, StringRef name) {
  Signature signature{name.str()};
  for (const Value* argument : call.args()) {
    const Type* lane = argument->getType()->getScalarType();
    const auto* vector = dyn_cast<FixedVectorType>(argument->getType());
    signature.parameters.push_back({lane->isHalfTy()     ? "Dh"
                                    : lane->isFloatTy()  ? "f"
                                    : lane->isDoubleTy() ? "d"
                                                         : "i",
                                    vector != nullptr ? vector->getNumElements() : 1});
  }
  return emitCall(builder, signature.symbol(), call.getArgOperand(0)->getType(), SmallVector<Value*>(call.args()));
}

Value* pairOf(CallInst& call, IRBuilderBase& builder, Value* first, Value* second) {
  return builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(call.getType()), first, 0), second, 1);
}

Value* pairFromLibrary(CallInst& call, IRBuilderBase& builder, StringRef first, StringRef second) {
  Value* firstResult = callOfLibrary(call, builder, first);
  return pairOf(call, builder, firstResult, callOfLibrary(call, builder, second));
}

Value* fractionAndWhole(CallInst& call, IRBuilderBase& builder) {
  Value* value = call.getArgOperand(0);
  Value* whole = builder.CreateUnaryIntrinsic(Intrinsic::trunc, value);
  Value* rest = builder.CreateFSub(value, whole);
  // Infinity less itself is no number.
  rest = builder.CreateSelect(builder.CreateFCmpOEQ(value, whole), Constant::getNullValue(value->getType()), rest);
  return pairOf(call, builder, builder.CreateCopySign(rest, value), whole);
}

Value* roundedToInteger(CallInst& call, IRBuilderBase& builder, Intrinsic::ID rounding) {
  return convertToInteger(builder, builder.CreateUnaryIntrinsic(rounding, call.getArgOperand(0)), call.getType(), true);
}

}  // namespace

Value* replacementOfIntrinsic(CallInst& call, IRBuilderBase& builder) {
  const Intrinsic::ID id = call.getIntrinsicID();
  switch (id) {
    case Intrinsic::expect:
    case Intrinsic::expect_with_probability: return call.getArgOperand(0);
    case Intrinsic::ctlz:
    case Intrinsic::cttz:
    case Intrinsic::abs:
      // The flag makes one operand's result poison, which no check of an index survives.
      call.setArgOperand(1, builder.getFalse());
      return nullptr;
    case Intrinsic::is_constant: return builder.getInt1(isa<Constant>(call.getArgOperand(0)));
    case Intrinsic::objectsize:
      // Unknown, which is 0 as a lower bound and -1 as an upper one.
      return ConstantInt::getSigned(call.getType(), constantArgument(call, 1) != 0 ? 0 : -1);
    case Intrinsic::lrint:
    case Intrinsic::llrint: return roundedToInteger(call, builder, Intrinsic::rint);
    case Intrinsic::lround:
    case Intrinsic::llround: return roundedToInteger(call, builder, Intrinsic::round);
    case Intrinsic::modf: return fractionAndWhole(call, builder);
    case Intrinsic::sincos: return pairFromLibrary(call, builder, "sin", "cos");
    case Intrinsic::sincospi: return pairFromLibrary(call, builder, "sinpi", "cospi");
    case Intrinsic::minnum: return callOfLibrary(call, builder, "fmin");
    case Intrinsic::maxnum: return callOfLibrary(call, builder, "fmax");
    case Intrinsic::powi: return callOfLibrary(call, builder, "pown");
    default:
      if (!is_contained(kInexactIntrinsics, id)) return nullptr;
      return callOfLibrary(call, builder, Intrinsic::getBaseName(id).split('.').second);
  }
}

}  // namespace clscope::compiler
