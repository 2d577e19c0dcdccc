#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/instrument/check_plan.h"
#include "compiler/prepared_kernel.h"

namespace clscope::compiler {

using Builder = llvm::IRBuilder<>;

/// The kernel being instrumented, its plan, and the pieces of code that every check is made of.
class Emitter {
 public:
  Emitter(PreparedKernel& kernel, CheckPlan& plan);

  PreparedKernel& kernel() const { return kernel_; }
  CheckPlan& plan() const { return plan_; }
  llvm::Function& entry() const { return entry_; }
  llvm::Module& module() const { return *kernel_.module; }
  const llvm::DataLayout& dataLayout() const { return entry_.getDataLayout(); }

  /// Throws std::length_error when the kernel has too many.
  SiteId addSite(SiteKind kind, const llvm::DebugLoc& location);

  /// Each of these makes the field on first use, and notes its offset in `field`.
  llvm::Value* isOn(Builder& builder, uint32_t& field);
  llvm::Value* launchValue(Builder& builder, llvm::Type* type, uint32_t& field);
  llvm::Value* groupValue(Builder& builder, llvm::Type* type, uint32_t& field);

  llvm::Value* linearLocalId(Builder& builder);
  /// Calls one of check_plan.h's hooks. Integers are widened as unsigned ones.
  llvm::CallInst* callHook(Builder& builder, const char* name, SiteId site,
                           llvm::ArrayRef<llvm::Value*> arguments = {});

  /// A private variable of the checks' own.
  llvm::AllocaInst* addScratch(llvm::Type* type);

 private:
  PreparedKernel& kernel_;
  CheckPlan& plan_;
  llvm::Function& entry_;
};

/// Each splits the block at the builder's place, which stays before the same instruction, and returns the end of a new
/// block that runs there if the condition holds.
llvm::Instruction* addConditionalBlock(Builder& builder, llvm::Value* condition);
llvm::Instruction* addUnlikelyBlock(Builder& builder, llvm::Value* condition);

/// Gives a phi at the start of `join` that is `value` after `taken`, and zero after any other block.
llvm::PHINode* zeroUnlessFrom(llvm::BasicBlock* taken, llvm::Value* value, llvm::BasicBlock* join);

/// Adds metadata that says all by its name.
void setFlag(llvm::Instruction& instruction, const char* name);
/// Tells the optimiser and the debugger that a memory access is the checks', not the user's.
void markAsBookkeeping(llvm::Instruction& access);

/// Like the builder's own, but they fold a constant operand.
llvm::Value* both(Builder& builder, llvm::Value* left, llvm::Value* right);
llvm::Value* either(Builder& builder, llvm::Value* left, llvm::Value* right);

bool isZero(const llvm::Value* value);
/// What a conditional branch or a switch tests. Null for any other instruction.
llvm::Value* conditionOf(const llvm::Instruction& instruction);

}  // namespace clscope::compiler
