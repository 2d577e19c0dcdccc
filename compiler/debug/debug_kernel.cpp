#include "compiler/debug/debug_kernel.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/calls.h"
#include "compiler/debug/hook_calls.h"
#include "compiler/debug/hooks.h"
#include "compiler/debug/statements.h"
#include "compiler/debug/type_reader.h"
#include "compiler/instrument/instrument.h"
#include "compiler/program_ir.h"
#include "compiler/run_guarded.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// Fills in a DebugInfo from the entry's metadata.
class TableBuilder {
 public:
  explicit TableBuilder(DebugInfo& info) : info_(info), types_(info.types) {}

  PlaceId addPlace(const DILocation& location, PointKind kind) {
    const ScopeId scope = scopeFor(*location.getScope(), location.getInlinedAt());
    info_.places.push_back({{location.getFilename().str(), location.getLine(), location.getColumn()}, scope, kind});
    return info_.places.size() - 1;
  }

  PlaceId placeFor(const DILocation* location) {
    if (location == nullptr || location->getLine() == 0) return hook::kNoPlace;
    if (const auto found = places_.find(location); found != places_.end()) return found->second;
    const PlaceId place = addPlace(*location, PointKind::None);
    return places_[location] = place;
  }

  VariableId addPrivateVariable(const DILocalVariable& variable, const DILocation* inlinedAt) {
    return add({.name = variable.getName().str(),
                .line = variable.getLine(),
                .type = types_.read(variable.getType()),
                .isArgument = variable.isParameter()},
               scopeFor(*variable.getScope(), inlinedAt));
  }

  void addLocalVariable(const DIGlobalVariable& variable, uint32_t offset) {
    for (ScopeId scope = 0; scope < info_.scopes.size(); ++scope) {
      if (info_.scopes[scope].parent || info_.scopes[scope].functionName != variable.getScope()->getName()) continue;
      add({.name = variable.getName().str(),
           .line = variable.getLine(),
           .type = types_.read(variable.getType()),
           .localOffset = offset},
          scope);
    }
  }

 private:
  VariableId add(Variable variable, ScopeId scope) {
    std::vector<VariableId>& siblings = info_.scopes[scope].variables;
    const auto later = find_if(siblings, [&](VariableId other) { return info_.variables[other].line > variable.line; });
    siblings.insert(later, info_.variables.size());
    info_.variables.push_back(std::move(variable));
    return info_.variables.size() - 1;
  }

  ScopeId scopeFor(const DILocalScope& anyScope, const DILocation* inlinedAt) {
    const DILocalScope* local = anyScope.getNonLexicalBlockFileScope();
    if (const auto found = scopes_.find({local, inlinedAt}); found != scopes_.end()) return found->second;
    SourceScope scope;
    if (const auto* block = dyn_cast<DILexicalBlock>(local)) {
      const ScopeId parent = scopeFor(*block->getScope(), inlinedAt);
      scope = info_.scopes[parent];
      scope.parent = parent;
      scope.variables.clear();
    } else {
      if (inlinedAt != nullptr) {
        scope.calledAt = addPlace(*inlinedAt, PointKind::None);
        scope.callDepth = info_.scopeOf(*scope.calledAt).callDepth + 1;
      }
      scope.function = info_.scopes.size();
      scope.functionName = local->getName().str();
    }
    info_.scopes.push_back(std::move(scope));
    return scopes_[{local, inlinedAt}] = info_.scopes.size() - 1;
  }

  DebugInfo& info_;
  TypeReader types_;
  DenseMap<const DILocation*, PlaceId> places_;
  DenseMap<std::pair<const DILocalScope*, const DILocation*>, ScopeId> scopes_;
};

class HookInserter {
 public:
  HookInserter(PreparedKernel& kernel, uint32_t contextOffset, DebugInfo& info)
      : kernel_(kernel),
        entry_(*kernel.module->getFunction(abi::kEntry)),
        contextOffset_(contextOffset),
        tables_(info),
        builder_(entry_.getContext()) {}

  void run() {
    findCheckingFunctions();
    std::vector<Instruction*> original;
    for (Function& function : *kernel_.module) {
      for (Instruction& instruction : instructions(function)) original.push_back(&instruction);
    }
    declarePrivateVariables();
    for (Instruction* instruction : original) {
      hookAccesses(*instruction);
      if (auto* call = dyn_cast<CallInst>(instruction); call != nullptr && call->getFunction() == &entry_)
        hookCall(*call);
    }
    addLocalVariables();
  }

 private:
  void findCheckingFunctions() {
    for (const Function& function : *kernel_.module) {
      if (!function.getName().starts_with(abi::kHostPrefix)) continue;
      checking_.insert(&function);
      checking_.insert_range(functionsReaching(*kernel_.module, {function.getName().str().c_str()}));
    }
  }

  /// All are announced at the start, so that a variable can be watched before its declaration is reached.
  void declarePrivateVariables() {
    std::vector<std::pair<VariableId, Value*>> variables;
    for (Instruction& instruction : instructions(entry_)) {
      for (const DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
        if (!record.isDbgDeclare() || record.getAddress() == nullptr) continue;
        variables.emplace_back(tables_.addPrivateVariable(*record.getVariable(), record.getDebugLoc().getInlinedAt()),
                               record.getAddress());
      }
    }
    for (const auto& [id, address] : variables) {
      auto* definition = dyn_cast<Instruction>(address);
      if (definition == nullptr) continue;
      builder_.SetInsertPoint(*definition->getInsertionPointAfterDef());
      insert(hook::kDeclare, {builder_.getInt32(id), address, shadowOf(*definition)});
    }
  }

  Value* shadowOf(const Instruction& variable) {
    if (const MDNode* pair = variable.getMetadata(kShadowPairTag)) {
      for (Instruction& other : entry_.getEntryBlock()) {
        if (&other != &variable && other.getMetadata(kShadowPairTag) == pair) return &other;
      }
    }
    return Constant::getNullValue(builder_.getPtrTy());
  }

  void addLocalVariables() {
    for (const LocalVariable& local : kernel_.localVariables) {
      const GlobalVariable* variable = kernel_.program->ir().module->getNamedGlobal(local.symbol);
      if (variable == nullptr) continue;
      SmallVector<DIGlobalVariableExpression*, 1> descriptions;
      variable->getDebugInfo(descriptions);
      if (!descriptions.empty()) tables_.addLocalVariable(*descriptions.front()->getVariable(), local.offset);
    }
  }

  void hookCall(CallInst& call) {
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr) return;
    if (callee->getName() == kStatementMarker) {
      builder_.SetInsertPoint(&call);
      const PlaceId place = tables_.addPlace(*call.getDebugLoc(), static_cast<PointKind>(constantArgument(call, 0)));
      insert(hook::kPoint, {builder_.getInt32(place)});
      call.eraseFromParent();
    } else if (checking_.contains(callee)) {
      builder_.SetInsertPoint(call.getNextNode());
      insert(hook::kChecked, {builder_.getInt32(tables_.placeFor(call.getDebugLoc()))});
    }
  }

  void hookAccesses(Instruction& instruction) {
    for (const MemoryUse& use : memoryUses(instruction)) {
      builder_.SetInsertPoint(&instruction);
      Value* pointer = use.pointer->get();
      if (use.writes && instruction.getMetadata(kWrittenShadowTag) != nullptr) {
        insert(hook::kShadowWrite, {pointer, use.size});
      }
      if (!isUsersAccess(instruction, *pointer)) continue;
      Value* place = builder_.getInt32(
          instruction.getFunction() == &entry_ ? tables_.placeFor(instruction.getDebugLoc()) : hook::kNoPlace);
      if (use.reads) insert(hook::kRead, {place, pointer, use.size});
      if (!use.writes) continue;
      insert(hook::kWrite, {place, pointer, use.size});
      builder_.SetInsertPoint(instruction.getNextNode());
      insert(hook::kWritten, {});
    }
  }

  bool isUsersAccess(const Instruction& instruction, const Value& pointer) const {
    if (instruction.hasMetadata(LLVMContext::MD_nosanitize)) return false;
    const Value* object = getUnderlyingObject(&pointer);
    if (object->getName() == abi::kLaunchBlock || object->getName() == abi::kGroupBlock) return false;
    // A built-in's own variables and tables are none of the user's business.
    return instruction.getFunction() == &entry_ || !isa<AllocaInst, GlobalVariable>(object);
  }

  void insert(const char* name, ArrayRef<Value*> arguments) { callHook(builder_, name, contextOffset_, arguments); }

  PreparedKernel& kernel_;
  Function& entry_;
  uint32_t contextOffset_;
  TableBuilder tables_;
  IRBuilder<> builder_;
  SmallPtrSet<const Function*, 16> checking_;
};

}  // namespace

DebugKernel::DebugKernel(std::shared_ptr<const Program> program, const KernelInfo& info, const UsersLine& usersLine) {
  const std::shared_ptr<PreparedKernel> kernel = prepareMarkedKernel(std::move(program), info, usersLine);
  const std::scoped_lock lock(kernel->program->ir().mutex);
  contextOffset_ = kernel->layout.addGroupField(sizeof(uint64_t), alignof(uint64_t));
  runGuarded([&] { HookInserter(*kernel, contextOffset_, info_).run(); });
  prepared_ = kernel;
}

}  // namespace clscope::compiler
