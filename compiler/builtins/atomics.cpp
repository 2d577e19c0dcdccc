#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/builtins/builtins.h"
#include "compiler/builtins/expansions.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

// The values of OpenCL C's enumerations.
enum MemoryOrder : uint64_t { kRelaxed = 0, kAcquire = 2, kRelease = 3, kAcquireRelease = 4, kSequential = 5 };
enum MemoryScope : uint64_t { kWorkItem = 0, kWorkGroup = 1, kDevice = 2, kAllDevices = 3, kSubGroup = 4 };

/// "add" for atomic_add, atom_add and atomic_fetch_add_explicit.
StringRef operationOf(StringRef name) {
  if (!name.consume_front("atomic_") && !name.consume_front("atom_")) return {};
  name.consume_front("fetch_");
  name.consume_back("_explicit");
  return name;
}

/// These order no other memory.
bool isFromOpenCl1(StringRef name) {
  return is_contained({"add", "sub", "inc", "dec", "min", "max", "and", "or", "xor", "xchg", "cmpxchg"},
                      name.split('_').second);
}

std::optional<AtomicRMWInst::BinOp> updateOf(StringRef operation, bool isSigned) {
  return StringSwitch<std::optional<AtomicRMWInst::BinOp>>(operation)
      .Cases({"add", "inc"}, AtomicRMWInst::Add)
      .Cases({"sub", "dec"}, AtomicRMWInst::Sub)
      .Cases({"xchg", "exchange", "flag_test_and_set"}, AtomicRMWInst::Xchg)
      .Case("and", AtomicRMWInst::And)
      .Case("or", AtomicRMWInst::Or)
      .Case("xor", AtomicRMWInst::Xor)
      .Case("min", isSigned ? AtomicRMWInst::Min : AtomicRMWInst::UMin)
      .Case("max", isSigned ? AtomicRMWInst::Max : AtomicRMWInst::UMax)
      .Default(std::nullopt);
}

/// How many values follow the object among the parameters, or nothing if there is no such operation.
std::optional<unsigned> operandCount(StringRef operation) {
  if (is_contained({"inc", "dec", "load", "flag_clear", "flag_test_and_set"}, operation)) return 0;
  if (is_contained({"cmpxchg", "compare_exchange_strong", "compare_exchange_weak"}, operation)) return 2;
  if (operation == "store" || operation == "init" || updateOf(operation, false)) return 1;
  return std::nullopt;
}

bool isFence(const Signature& signature) {
  if (signature.name == "atomic_work_item_fence") return signature.parameters.size() == 3;
  return is_contained({"mem_fence", "read_mem_fence", "write_mem_fence"}, signature.name) &&
         signature.parameters.size() == 1 && signature.parameters[0].element == "j";
}

bool isAtomic(const Signature& signature) {
  const std::optional<unsigned> count = operandCount(operationOf(signature.name));
  if (!count || signature.parameters.size() <= *count || !signature.parameters[0].pointer) return false;
  const ParameterType& object = signature.parameters[0];
  // Programs define overloads of their own for the types that OpenCL leaves out, such as atomic_add for float.
  const bool isFloat = object.element == "f" || object.element == "d";
  const std::optional<AtomicRMWInst::BinOp> update = updateOf(operationOf(signature.name), false);
  return object.lanes == 1 && object.elementBytes() >= 4 && (!isFloat || !update || update == AtomicRMWInst::Xchg);
}

/// One call. An order or a scope that is not a constant becomes the strongest, which is always right.
class Expander {
 public:
  Expander(CallInst& call, const Signature& signature) : call_(call), signature_(signature), builder_(&call) {}

  void fence() {
    const uint64_t order = StringSwitch<uint64_t>(signature_.name)
                               .Case("mem_fence", kAcquireRelease)
                               .Case("read_mem_fence", kAcquire)
                               .Case("write_mem_fence", kRelease)
                               .Default(constantOr(1, kSequential));
    // It is OpenCL C 1.2's only way to publish results to other work-groups, so mem_fence gets the device's scope.
    const uint64_t scope = call_.arg_size() == 1 ? kDevice : constantOr(2, kDevice);
    fence(order, scope);
  }

  /// A barrier with the scope of the device also releases to other work-groups, and acquires from them.
  void widenBarrier() {
    const uint64_t scope = constantOr(1, kDevice);
    if (scope != kDevice && scope != kAllDevices) return;
    fence(kRelease, scope);
    builder_.SetInsertPoint(call_.getParent(), std::next(call_.getIterator()));
    builder_.SetCurrentDebugLocation(call_.getDebugLoc());
    fence(kAcquire, scope);
  }

  /// Gives the call's result, if it has one.
  Value* atomic() {
    const StringRef name = signature_.name;
    const StringRef operation = operationOf(name);
    const unsigned firstOrder = 1 + operandCount(operation).value_or(0);
    const bool hasTwoOrders = operation.starts_with("compare_exchange");
    order_ = ordering(isFromOpenCl1(name) ? kRelaxed : constantOr(firstOrder, kSequential));
    scope_ = syncScope(constantOr(firstOrder + (hasTwoOrders ? 2 : 1), kDevice));

    if (operation == "init") return builder_.CreateStore(argument(1), argument(0));
    if (operation == "load") return load();
    if (operation == "store") return store(argument(1));
    if (operation == "flag_clear") return store(builder_.getInt32(0));
    if (operation == "cmpxchg") return builder_.CreateExtractValue(exchangeIfEqual(argument(1), order_), 0);
    if (hasTwoOrders) return compareExchange(ordering(constantOr(firstOrder + 1, kSequential)));
    return update(updateOf(operation, signature_.parameters[0].isSignedInteger()).value_or(AtomicRMWInst::Xchg),
                  firstOrder == 1 ? ConstantInt::get(objectType(), 1) : argument(1));
  }

 private:
  Value* argument(unsigned index) const { return call_.getArgOperand(index); }
  IntegerType* objectType() { return builder_.getIntNTy(signature_.parameters[0].elementBytes() * 8); }

  uint64_t constantOr(unsigned index, uint64_t otherwise) const {
    const auto* constant = index < call_.arg_size() ? dyn_cast<ConstantInt>(argument(index)) : nullptr;
    return constant != nullptr ? constant->getZExtValue() : otherwise;
  }

  static AtomicOrdering ordering(uint64_t order) {
    switch (order) {
      case kRelaxed: return AtomicOrdering::Monotonic;
      case kAcquire: return AtomicOrdering::Acquire;
      case kRelease: return AtomicOrdering::Release;
      case kAcquireRelease: return AtomicOrdering::AcquireRelease;
      default: return AtomicOrdering::SequentiallyConsistent;
    }
  }

  SyncScope::ID syncScope(uint64_t scope) const {
    switch (scope) {
      case kWorkItem: return call_.getContext().getOrInsertSyncScopeID(kWorkItemScope);
      case kSubGroup: return call_.getContext().getOrInsertSyncScopeID(kSubGroupScope);
      case kWorkGroup: return call_.getContext().getOrInsertSyncScopeID(kWorkGroupScope);
      default: return SyncScope::System;
    }
  }

  void fence(uint64_t order, uint64_t scope) {
    if (order == kRelaxed) return;
    FenceInst* fence = builder_.CreateFence(ordering(order), syncScope(scope));
    if (auto* flags = dyn_cast<ConstantInt>(call_.getArgOperand(0))) {
      Metadata* value = ConstantAsMetadata::get(builder_.getInt64(flags->getZExtValue()));
      fence->setMetadata(kFenceFlags, MDNode::get(call_.getContext(), value));
    }
  }

  Value* load() {
    LoadInst* load = builder_.CreateLoad(objectType(), argument(0));
    load->setAtomic(AtomicCmpXchgInst::getStrongestFailureOrdering(order_), scope_);
    return builder_.CreateBitCast(load, call_.getType());
  }

  Value* store(Value* value) {
    AtomicOrdering order = order_;
    if (order == AtomicOrdering::Acquire) order = AtomicOrdering::Monotonic;
    if (order == AtomicOrdering::AcquireRelease) order = AtomicOrdering::Release;
    StoreInst* store = builder_.CreateStore(bitsOf(builder_, value), argument(0));
    store->setAtomic(order, scope_);
    return store;
  }

  Value* update(AtomicRMWInst::BinOp operation, Value* operand) {
    Value* old = builder_.CreateAtomicRMW(operation, argument(0), bitsOf(builder_, operand), {}, order_, scope_);
    return call_.getType()->isIntegerTy(1) ? builder_.CreateIsNotNull(old)
                                           : builder_.CreateBitCast(old, call_.getType());
  }

  Value* exchangeIfEqual(Value* expected, AtomicOrdering onFailure) {
    return builder_.CreateAtomicCmpXchg(argument(0), expected, bitsOf(builder_, argument(2)), {}, order_,
                                        AtomicCmpXchgInst::getStrongestFailureOrdering(onFailure), scope_);
  }

  Value* compareExchange(AtomicOrdering onFailure) {
    Value* outcome = exchangeIfEqual(builder_.CreateLoad(objectType(), argument(1)), onFailure);
    Value* found = builder_.CreateExtractValue(outcome, 0);
    Value* succeeded = builder_.CreateExtractValue(outcome, 1);
    builder_.SetInsertPoint(SplitBlockAndInsertIfElse(succeeded, call_.getIterator(), false));
    builder_.CreateStore(found, argument(1));
    return succeeded;
  }

  CallInst& call_;
  const Signature& signature_;
  IRBuilder<> builder_;
  AtomicOrdering order_ = AtomicOrdering::Monotonic;
  SyncScope::ID scope_ = SyncScope::System;
};

void expandCall(CallInst& call, const Signature& signature) {
  Expander expander(call, signature);
  if (isFence(signature)) {
    expander.fence();
    call.eraseFromParent();
  } else if (isAtomic(signature)) {
    Value* result = expander.atomic();
    if (!call.getType()->isVoidTy()) call.replaceAllUsesWith(result);
    call.eraseFromParent();
  } else if (is_contained({"work_group_barrier", "sub_group_barrier"}, signature.name) && call.arg_size() == 2) {
    expander.widenBarrier();
  }
}

}  // namespace

void expandAtomics(Module& module) {
  for (Function& function : module) {
    const std::optional<Signature> signature = Signature::parse(function.getName());
    if (!function.isDeclaration() || !signature) continue;
    for (User* user : make_early_inc_range(function.users())) {
      if (auto* call = dyn_cast<CallInst>(user)) expandCall(*call, *signature);
    }
  }
}

}  // namespace clscope::compiler
