#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/builtins/builtins.h"
#include "compiler/frontend/executable.h"
#include "compiler/prepare/inlining.h"
#include "compiler/program.h"
#include "compiler/program_ir.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

constexpr uint64_t kMaxAlignment = 1 << 16;

/// Clang's other built-in functions, such as __builtin_return_address, would reach the host past every check.
bool isHarmless(const CallInst& intrinsic) {
  constexpr std::array kOthers{Intrinsic::trap, Intrinsic::annotation, Intrinsic::var_annotation,
                               Intrinsic::ptr_annotation};
  return intrinsic.getCalledFunction()->isSpeculatable() || isa<MemIntrinsic>(intrinsic) ||
         is_contained(kOthers, intrinsic.getIntrinsicID());
}

/// Clang lets a few other floating-point types through, such as __bf16.
bool isForeignFloat(const Value* value) {
  const Type* lane = value->getType()->getScalarType();
  return lane->isFloatingPointTy() && !lane->isHalfTy() && !lane->isFloatTy() && !lane->isDoubleTy();
}

StringRef sourceNameOf(const Value& variable) {
  if (!isa<AllocaInst>(variable)) return variable.getName();
  const auto declarations = findDVRDeclares(const_cast<Value*>(&variable));
  return declarations.empty() ? "temporary" : declarations.front()->getVariable()->getName();
}

/// From here on, a variable or a function has one name.
void resolveAliases(Module& module) {
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}

/// What a function needs, with all that it calls.
struct Needs {
  SmallSetVector<const GlobalVariable*, 4> localVariables;
  uint64_t privateBytes = 0;
  uint64_t instructions = 0;
  bool isComplete = false;
};

class Resolver {
 public:
  Resolver(std::span<const SourceFile> sources, std::string& log) : sources_(sources), log_(log) {}

  const Needs& needsOf(const Function& function) {
    const auto [entry, isNew] = needs_.try_emplace(&function);
    Needs& needs = entry->second;
    if (!isNew) return needs;
    needs.instructions = function.getInstructionCount();
    uint64_t deepestCall = 0;
    for (const Instruction& instruction : instructions(function)) {
      if (const auto* variable = dyn_cast<AllocaInst>(&instruction)) addPrivateVariable(*variable, needs);
      if (const auto* call = dyn_cast<CallInst>(&instruction)) deepestCall = std::max(deepestCall, add(*call, needs));
      if (isa<CallBrInst, IndirectBrInst>(instruction)) {
        refuse(instruction, instruction, "a goto must name its label");
      }
      if (any_of(instruction.operand_values(), isForeignFloat)) {
        refuse(function, instruction, "this floating-point type is not part of OpenCL C");
      }
      for (const Value* operand : instruction.operands()) addGlobals(*operand, instruction, needs);
    }
    needs.privateBytes = SaturatingAdd(needs.privateBytes, deepestCall);
    needs.isComplete = true;
    return needs;
  }

  bool succeeded() const { return refused_.empty(); }

 private:
  void addPrivateVariable(const AllocaInst& variable, Needs& needs) {
    const std::optional<TypeSize> size = variable.getAllocationSize(variable.getDataLayout());
    if (size && variable.isStaticAlloca()) {
      needs.privateBytes = SaturatingAdd(needs.privateBytes, size->getFixedValue());
    } else {
      refuse(variable, variable, "OpenCL does not allow private memory of a variable size");
    }
    limitAlignment(variable, variable.getAlign(), variable);
  }

  void limitAlignment(const Value& variable, Align alignment, const Instruction& user) {
    if (alignment.value() <= kMaxAlignment) return;
    refuse(variable, user,
           "the alignment of '" + sourceNameOf(variable).str() + "' exceeds the limit of " +
               std::to_string(kMaxAlignment));
  }

  /// Gives the private memory that the call needs.
  uint64_t add(const CallInst& call, Needs& needs) {
    const auto* callee = dyn_cast<Function>(call.getCalledOperand());
    if (callee == nullptr) {
      refuse(call, call, call.isInlineAsm() ? "inline assembly is not supported" : "only functions can be called");
      return 0;
    }
    const auto name = [&] { return "'" + demangle(callee->getName()) + "'"; };
    if (callee->getFunctionType() != call.getFunctionType()) {
      refuse(*callee, call, "this call does not match the definition of " + name());
    } else if (callee->isIntrinsic()) {
      if (!isHarmless(call)) refuse(*callee, call, "this built-in function of Clang's is not part of OpenCL C");
    } else if (callee->isDeclaration()) {
      if (callee->getName() != kArrayIndexMarker && !isBuiltin(*callee)) {
        refuse(*callee, call, "undefined function " + name());
      }
    } else if (const Needs& inner = needsOf(*callee); inner.isComplete) {
      needs.localVariables.insert_range(inner.localVariables);
      needs.instructions = SaturatingAdd(needs.instructions, inner.instructions);
      return inner.privateBytes;
    } else {
      refuse(call, call, "recursive call of " + name() + ", which OpenCL does not allow");
    }
    return 0;
  }

  void addGlobal(const GlobalVariable& variable, const Instruction& user, Needs& needs) {
    limitAlignment(variable, variable.getAlign().valueOrOne(), user);
    if (variable.isDeclaration()) {
      refuse(variable, user, "undefined variable '" + variable.getName().str() + "'");
    } else if (variable.getAddressSpace() == unsigned(AddressSpace::Local)) {
      needs.localVariables.insert(&variable);
    } else if (variable.getDataLayout().getTypeAllocSize(variable.getValueType()) > kMaxProgramVariableBytes) {
      refuse(variable, user,
             "'" + variable.getName().str() + "' exceeds the limit of " + std::to_string(kMaxProgramVariableBytes) +
                 " bytes");
    }
  }

  void addGlobals(const Value& value, const Instruction& user, Needs& needs) {
    if (const auto* variable = dyn_cast<GlobalVariable>(&value)) {
      addGlobal(*variable, user, needs);
    } else if (isa<ConstantExpr, ConstantAggregate>(value)) {
      for (const Value* operand : cast<User>(value).operands()) addGlobals(*operand, user, needs);
    }
  }

  /// Writes one message for each culprit, in Clang's form.
  void refuse(const Value& culprit, const Instruction& user, const std::string& message) {
    if (!refused_.insert(&culprit).second) return;
    raw_string_ostream stream(log_);
    const DILocation* place = user.getDebugLoc().get();
    if (place == nullptr) {
      stream << "error: " << message << '\n';
      return;
    }
    SourceMgr texts;
    SMLoc position;
    const auto file = find_if(sources_, [&](const SourceFile& source) { return source.name == place->getFilename(); });
    if (file != sources_.end()) {
      const unsigned text = texts.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(file->text, file->name), {});
      position = texts.FindLocForLineAndColumn(text, place->getLine(), place->getColumn());
    }
    if (position.isValid()) {
      texts.PrintMessage(stream, position, SourceMgr::DK_Error, message, {}, {}, false);
    } else {
      stream << place->getFilename() << ':' << place->getLine() << ": error: " << message << '\n';
    }
  }

  std::span<const SourceFile> sources_;
  std::string& log_;
  std::map<const Function*, Needs> needs_;
  DenseSet<const Value*> refused_;
};

}  // namespace

bool resolveKernels(ProgramIr& ir, std::span<KernelInfo> kernels, std::span<const SourceFile> sources,
                    std::string& log) {
  resolveAliases(*ir.module);
  Resolver resolver(sources, log);
  for (KernelInfo& kernel : kernels) {
    const Function* function = ir.module->getFunction(kernel.name);
    if (function == nullptr) {
      log += "error: kernel '" + kernel.name + "' cannot be overloaded or renamed\n";
      return false;
    }
    const Needs& needs = resolver.needsOf(*function);
    if (needs.instructions > kMaxInstructions) {
      log += "error: with all its calls inlined, kernel '" + kernel.name + "' exceeds the limit of " +
             std::to_string(kMaxInstructions) + " instructions\n";
      return false;
    }
    kernel.privateBytes = needs.privateBytes;
    for (const GlobalVariable* variable : needs.localVariables) {
      const uint64_t bytes = ir.module->getDataLayout().getTypeAllocSize(variable->getValueType());
      kernel.localVariableBytes = SaturatingAdd<size_t>(kernel.localVariableBytes, bytes);
    }
  }
  return resolver.succeeded();
}

}  // namespace clscope::compiler
