#include "compiler/debug/expression_ir.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/calls.h"
#include "compiler/debug/hook_calls.h"
#include "compiler/debug/hooks.h"
#include "compiler/debug/type_reader.h"
#include "compiler/program_ir.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

constexpr const char* kExpressionKernel = "__clscope_expression";

/// A variable of the function that holds the expression.
struct Declaration {
  const DIVariable* variable;
  Value* address;
};

std::vector<Declaration> declarationsIn(Function& function) {
  std::vector<Declaration> declarations;
  for (Instruction& instruction : instructions(function)) {
    for (const DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      if (record.getAddress() != nullptr) declarations.push_back({record.getVariable(), record.getAddress()});
    }
  }
  return declarations;
}

const Declaration* findProbe(const std::vector<Declaration>& declarations, StringRef name) {
  const auto found = find_if(declarations, [&](const Declaration& each) { return each.variable->getName() == name; });
  return found != declarations.end() ? &*found : nullptr;
}

Instruction* initialiserOf(const Declaration& declaration) {
  return cast<Instruction>(declaration.address->user_back());
}

/// Jumps over the expression where it was spliced in, so that it can call the function that it stands in.
void removeProbe(Function& function) {
  const std::vector<Declaration> declarations = declarationsIn(function);
  const Declaration* begin = findProbe(declarations, probe::kBegin);
  const Declaration* end = findProbe(declarations, probe::kEnd);
  if (begin == nullptr || end == nullptr) return;
  BasicBlock* before = initialiserOf(*begin)->getParent();
  before->splitBasicBlock(initialiserOf(*begin));
  before->getTerminator()->setSuccessor(0, initialiserOf(*end)->getParent()->splitBasicBlock(initialiserOf(*end)));
  EliminateUnreachableBlocks(function);
}

/// Clang folds a division of constants by zero to poison.
void refuseUndefinedConstants(const Function& function) {
  for (const Instruction& instruction : instructions(function)) {
    for (const Value* operand : instruction.operand_values()) {
      if (isa<PoisonValue>(operand) && operand->getType()->isIntegerTy()) throw ExpressionError("division by zero");
    }
  }
}

void announceDivisions(Function& function, uint32_t contextOffset) {
  for (Instruction& instruction : instructions(function)) {
    if (!instruction.isIntDivRem() || instruction.getType()->isVectorTy()) continue;
    IRBuilder<> builder(&instruction);
    callHook(builder, hook::kDivide, contextOffset, {builder.CreateIsNull(instruction.getOperand(1))});
  }
}

class Extractor {
 public:
  Extractor(Module& module, const DebugKernel& kernel, PlaceId place)
      : module_(module), kernel_(kernel), place_(place), builder_(module.getContext()) {}

  /// Gives the expression's type.
  const DIType* run() {
    Function& host = findHost();
    ValueToValueMapTy copies;
    Function* copy = CloneFunction(&host, copies);
    declarations_ = declarationsIn(*copy);
    const auto* typeProbe = cast<DIDerivedType>(probe(probe::kType).variable->getType());
    function_ = Function::Create(FunctionType::get(builder_.getVoidTy(), false), GlobalValue::ExternalLinkage,
                                 kExpressionKernel, module_);
    cut(*copy);
    addLocalVariables();
    for (const Declaration& declaration : declarations_) bind(declaration);
    if (any_of(copy->args(), [](const Argument& argument) { return !argument.use_empty(); })) {
      throw ExpressionError("an expression cannot leave its function");
    }
    copy->eraseFromParent();
    refuseUndefinedConstants(*function_);
    for (Function& function : module_) {
      if (&function != function_) removeProbe(function);
    }
    return typeProbe->getBaseType();
  }

 private:
  Function& findHost() {
    Function* host = nullptr;
    for (Function& function : module_) {
      if (findProbe(declarationsIn(function), probe::kBegin) == nullptr) continue;
      // A file that is included several times defines several functions.
      if (host == nullptr || function.getName() == kernel_.info().scopeOf(place_).functionName) host = &function;
    }
    if (host == nullptr) throw ExpressionError("expressions cannot be evaluated on this line");
    return *host;
  }

  const Declaration& probe(StringRef name) const {
    const Declaration* found = findProbe(declarations_, name);
    if (found == nullptr) throw ExpressionError("the expression never yields a value");
    return *found;
  }

  void cut(Function& host) {
    Instruction* begin = initialiserOf(probe(probe::kBegin));
    Instruction* end = initialiserOf(probe(probe::kEnd));
    function_->splice(function_->end(), &host);
    BasicBlock* first = begin->getParent()->splitBasicBlock(begin);
    BasicBlock* last = end->getParent();
    last->splitBasicBlock(end);
    last->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(last);
    callHook(builder_, hook::kResult, kernel_.contextOffset(), {probe(probe::kValue).address});
    builder_.CreateRetVoid();

    BasicBlock& oldEntry = function_->getEntryBlock();
    BasicBlock* entry = BasicBlock::Create(module_.getContext(), "entry", function_, &oldEntry);
    for (Instruction& instruction : make_early_inc_range(oldEntry)) {
      if (isa<AllocaInst>(instruction)) instruction.moveBefore(*entry, entry->end());
    }
    builder_.SetInsertPoint(entry);
    builder_.SetInsertPoint(builder_.CreateBr(first));
    EliminateUnreachableBlocks(*function_);
  }

  void addLocalVariables() {
    for (GlobalVariable& variable : module_.globals()) {
      if (variable.getAddressSpace() != static_cast<unsigned>(AddressSpace::Local)) continue;
      convertUsersOfConstantsToInstructions({&variable}, function_);
      SmallVector<DIGlobalVariableExpression*, 1> descriptions;
      variable.getDebugInfo(descriptions);
      if (!descriptions.empty()) declarations_.push_back({descriptions.front()->getVariable(), &variable});
    }
  }

  void bind(const Declaration& declaration) {
    const auto isOurs = [&](const Use& use) {
      const auto* user = dyn_cast<Instruction>(use.getUser());
      return user != nullptr && user->getFunction() == function_;
    };
    const std::optional<VariableId> id = match(*declaration.variable);
    if (!id || none_of(declaration.address->uses(), isOurs)) return;
    Value* address = callHook(builder_, hook::kVariable, kernel_.contextOffset(), {builder_.getInt32(*id)}, true);
    declaration.address->replaceUsesWithIf(builder_.CreateAddrSpaceCast(address, declaration.address->getType()),
                                           isOurs);
  }

  std::optional<VariableId> match(const DIVariable& variable) const {
    const DebugInfo& info = kernel_.info();
    for (const VariableId id : info.variablesAt(place_)) {
      if (info.variables[id].name == variable.getName() && info.variables[id].line == variable.getLine()) return id;
    }
    return info.find(variable.getName(), place_);
  }

  Module& module_;
  const DebugKernel& kernel_;
  PlaceId place_;
  IRBuilder<> builder_;
  Function* function_ = nullptr;
  std::vector<Declaration> declarations_;
};

/// The size of the object at `base`, where that is plain from the code.
std::optional<uint64_t> knownSize(const Value& base, const DebugInfo& info, const DataLayout& layout) {
  if (const auto* variable = dyn_cast<AllocaInst>(&base)) return variable->getAllocationSize(layout);
  if (const auto* variable = dyn_cast<GlobalVariable>(&base)) {
    return variable->isDeclaration() ? std::numeric_limits<uint32_t>::max()
                                     : layout.getTypeAllocSize(variable->getValueType()).getFixedValue();
  }
  if (!calls(base, hook::kVariable)) return std::nullopt;
  return info.variables[constantArgument(cast<CallInst>(base), 1)].type->size;
}

bool needsGuard(const MemoryUse& use, const DebugInfo& info, const DataLayout& layout) {
  APInt offset(64, 0);
  const Value* base = use.pointer->get()->stripAndAccumulateConstantOffsets(layout, offset, true);
  // The debugger must hear of every write that outlives the expression.
  if (use.writes && !isa<AllocaInst>(base)) return true;
  const std::optional<uint64_t> size = knownSize(*base, info, layout);
  const auto* length = dyn_cast<ConstantInt>(use.size);
  return !size || length == nullptr || offset.ugt(*size) || length->getZExtValue() > *size - offset.getZExtValue();
}

void guardAccesses(Function& function, const DebugKernel& kernel) {
  const bool isBuiltIn = function.getName() != abi::kEntry;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    for (const MemoryUse& use : memoryUses(instruction)) {
      Value* base = getUnderlyingObject(use.pointer->get(), 0);
      if (isBuiltIn && isa<AllocaInst, GlobalVariable>(base)) continue;
      if (!needsGuard(use, kernel.info(), function.getDataLayout())) continue;
      IRBuilder<> builder(&instruction);
      Value* safe = callHook(builder, hook::kGuard, kernel.contextOffset(),
                             {base, use.pointer->get(), use.size, builder.getInt1(use.writes)}, true);
      use.pointer->set(builder.CreateAddrSpaceCast(safe, use.pointer->get()->getType()));
    }
  }
}

}  // namespace

void extractExpression(Module& module, const DebugKernel& kernel, PlaceId place, Expression& expression) {
  expression.type = TypeReader(expression.types).read(Extractor(module, kernel, place).run());
  StripDebugInfo(module);
}

void prepareExpression(std::shared_ptr<const Program> program, const DebugKernel& kernel, Expression& expression) {
  for (Function& function : *program->ir().module) announceDivisions(function, kernel.contextOffset());
  expression.info.name = kExpressionKernel;
  const std::shared_ptr<PreparedKernel> prepared =
      prepareKernel(std::move(program), expression.info, {.checked = false});
  if (!prepared->barriers.empty()) throw ExpressionError("an expression cannot wait for other work-items");
  if (!prepared->localVariables.empty())
    throw ExpressionError("an expression cannot call a kernel with local variables");
  for (Function& function : *prepared->module) guardAccesses(function, kernel);
  expression.kernel = prepared;
}

}  // namespace clscope::compiler
