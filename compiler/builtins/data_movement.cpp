// vload, vstore, shuffle and the async copies.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <bit>

#include "compiler/abi.h"
#include "compiler/builtins/builtins.h"
#include "compiler/builtins/expansions.h"
#include "compiler/calls.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// What a name such as vstorea_half4_rtz asks for.
struct Transfer {
  bool isAligned = false;
  bool isHalf = false;
  Rounding rounding = Rounding::Nearest;
};

std::optional<Transfer> parseTransfer(const Signature& signature) {
  StringRef name = signature.name;
  const bool isLoad = name.consume_front("vload");
  if (!isLoad && !name.consume_front("vstore")) return std::nullopt;
  if (signature.parameters.size() != (isLoad ? 2 : 3) || !signature.parameters.back().pointer) return std::nullopt;
  if (signature.parameters.back().elementBytes() == 0) return std::nullopt;
  const bool isAligned = name.consume_front("a");
  const bool isHalf = name.consume_front("_half");
  const std::optional<Rounding> rounding = parseRounding(name.ltrim("0123456789"), Rounding::Nearest);
  return rounding ? std::optional(Transfer{isAligned, isHalf, *rounding}) : std::nullopt;
}

unsigned laneCount(const Type* type) { return type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1; }

struct Place {
  Type* type;
  Value* address;
  Align alignment;
};

/// Where a value of `valueType` lies. The function's last parameters are the offset and the pointer.
Place placeOf(IRBuilderBase& builder, Function& function, const Transfer& transfer, Type* valueType) {
  Type* type = transfer.isHalf ? valueType->getWithNewType(builder.getHalfTy()) : valueType;
  const uint64_t stride = transfer.isAligned ? std::bit_ceil(laneCount(type)) : laneCount(type);
  Value* offset = function.getArg(function.arg_size() - 2);
  Value* pointer = function.getArg(function.arg_size() - 1);
  return {type, builder.CreateInBoundsGEP(ArrayType::get(type->getScalarType(), stride), pointer, offset),
          Align(type->getScalarSizeInBits() / 8 * (transfer.isAligned ? stride : 1))};
}

Value* emitLoad(IRBuilderBase& builder, Function& function, const Signature& signature) {
  const Transfer transfer = parseTransfer(signature).value_or(Transfer{});
  const Place place = placeOf(builder, function, transfer, function.getReturnType());
  Value* value = builder.CreateAlignedLoad(place.type, place.address, place.alignment);
  return transfer.isHalf ? builder.CreateFPExt(value, function.getReturnType()) : value;
}

Value* emitStore(IRBuilderBase& builder, Function& function, const Signature& signature) {
  const Transfer transfer = parseTransfer(signature).value_or(Transfer{});
  Value* value = function.getArg(0);
  const Place place = placeOf(builder, function, transfer, value->getType());
  if (transfer.isHalf) value = convertToFloat(builder, value, place.type, transfer.rounding);
  builder.CreateAlignedStore(value, place.address, place.alignment);
  return nullptr;
}

bool isShuffle(const Signature& signature) {
  const size_t count = signature.name == "shuffle" ? 2 : 3;
  return (signature.name == "shuffle" || signature.name == "shuffle2") && signature.parameters.size() == count &&
         all_of(signature.parameters, [](const ParameterType& type) { return type.lanes > 1 && !type.pointer; });
}

Value* emitShuffle(IRBuilderBase& builder, Function& function, const Signature& signature) {
  const unsigned width = signature.parameters[0].lanes;
  Value* mask = function.getArg(function.arg_size() - 1);
  Value* result = Constant::getNullValue(function.getReturnType());
  for (unsigned lane = 0; lane < laneCount(result->getType()); ++lane) {
    Value* choice = builder.CreateExtractElement(mask, lane);
    Value* index = builder.CreateAnd(choice, width - 1);
    Value* element = builder.CreateExtractElement(function.getArg(0), index);
    if (function.arg_size() == 3) {
      element = builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(choice, width)), element,
                                     builder.CreateExtractElement(function.getArg(1), index));
    }
    result = builder.CreateInsertElement(result, element, lane);
  }
  return result;
}

bool isAsyncCopy(const Signature& signature) {
  const auto is = [&](std::string_view name, size_t count) {
    return signature.name == name && signature.parameters.size() == count;
  };
  const bool isCopy = is("async_work_group_copy", 4) || is("async_work_group_strided_copy", 5);
  return (isCopy && signature.parameters[0].pointer && signature.parameters[1].pointer) || is("prefetch", 2) ||
         (is("wait_group_events", 2) && signature.parameters[1].pointer);
}

Value* emitAsyncCopy(IRBuilderBase& builder, Function& function, const Signature& signature) {
  if (signature.name == "prefetch") return nullptr;
  // This barrier orders none of the user's memory, so it hides no race.
  emitCall(builder, abi::kBarrier, builder.getVoidTy(), {builder.getInt32(0), builder.getInt32(0)});
  const auto generic = [&](unsigned index) {
    return builder.CreateAddrSpaceCast(function.getArg(index), builder.getPtrTy(unsigned(AddressSpace::Generic)));
  };
  if (signature.name == "wait_group_events") {
    emitCall(builder, kAsyncWait, builder.getVoidTy(), {function.getArg(0), generic(1)});
    return nullptr;
  }
  const ParameterType& destination = signature.parameters[0];
  const bool toLocal = destination.pointer == AddressSpace::Local;
  Value* unit = builder.getInt64(1);
  Value* stride = function.arg_size() == 5 ? function.getArg(3) : unit;
  return emitCall(builder, kAsyncCopy, function.getReturnType(),
                  {generic(0), generic(1), function.getArg(2), toLocal ? unit : stride, toLocal ? stride : unit,
                   builder.getInt64(uint64_t{destination.elementBytes()} * std::bit_ceil(destination.lanes)),
                   function.getArg(function.arg_size() - 1)});
}

}  // namespace

const Expansion kVectorLoads{
    [](const Signature& signature) { return signature.name.starts_with("vload") && parseTransfer(signature); },
    emitLoad};
const Expansion kVectorStores{
    [](const Signature& signature) { return signature.name.starts_with("vstore") && parseTransfer(signature); },
    emitStore};
const Expansion kShuffles{isShuffle, emitShuffle};
const Expansion kAsyncCopies{isAsyncCopy, emitAsyncCopy};

}  // namespace clscope::compiler
