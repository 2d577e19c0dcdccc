#include "compiler/debug/statements.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <map>
#include <set>

#include "compiler/calls.h"
#include "compiler/debug/debug_info.h"
#include "compiler/debug/hook_calls.h"
#include "compiler/program_ir.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

SourceLocation locationOf(const Instruction& instruction) {
  const DILocation& location = *instruction.getDebugLoc();
  return {location.getFilename().str(), location.getLine(), location.getColumn()};
}

/// A line of the program, and the user's line within it.
using Line = std::tuple<StringRef, unsigned, unsigned>;

class LineFinder {
 public:
  explicit LineFinder(const UsersLine& usersLine) : usersLine_(usersLine) {}

  Line operator()(const Instruction& instruction) const {
    const DILocation* location = instruction.getDebugLoc();
    const auto [entry, isNew] = known_.try_emplace(location);
    if (isNew) entry->second = usersLine_(locationOf(instruction));
    return {location->getFilename(), location->getLine(), entry->second};
  }

 private:
  const UsersLine& usersLine_;
  mutable DenseMap<const DILocation*, unsigned> known_;
};

/// Clang also gives locations to the jumps that only glue statements together.
bool isUsersCode(const Instruction& instruction, std::span<const SourceFile> sources) {
  const DILocation* location = instruction.getDebugLoc();
  if (location == nullptr || location->getLine() == 0 || isa<PHINode, AllocaInst>(instruction)) return false;
  const auto* branch = dyn_cast<BranchInst>(&instruction);
  if (branch == nullptr || branch->isConditional()) return true;
  const StringRef text = textFrom(sources, locationOf(instruction));
  const StringRef word = text.take_while([](char c) { return isAlnum(c) || c == '_'; });
  return word == "break" || word == "continue" || word == "return" || word == "goto";
}

void insertMarker(Instruction& before, PointKind kind, const DebugLoc& location) {
  IRBuilder<> builder(&before);
  builder.SetCurrentDebugLocation(location);
  emitCall(builder, kStatementMarker, builder.getVoidTy(), builder.getInt32(static_cast<uint32_t>(kind)));
}

class StatementMarker {
 public:
  StatementMarker(Function& function, std::span<const SourceFile> sources, const UsersLine& usersLine)
      : function_(function), sources_(sources), lineOf_(usersLine), dominators_(function), loops_(dominators_) {}

  void run() {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_)) {
      for (Instruction& instruction : *block) {
        if (isUsersCode(instruction, sources_) && !continuesLine(instruction)) mark(instruction, PointKind::Line);
      }
    }
    const SmallVector<Loop*, 4> outermostFirst = loops_.getLoopsInPreorder();
    for (const Loop* loop : reverse(outermostFirst)) markLoop(*loop);
  }

 private:
  /// Whether a work-item that gets here has already stopped on this line, in this turn of the loop.
  bool continuesLine(const Instruction& instruction) {
    const Line line = lineOf_(instruction);
    const Loop* loop = loops_.getLoopFor(instruction.getParent());
    const bool followsPoint = any_of(points_[line], [&](const BasicBlock* point) {
      return (loop == nullptr || loop->contains(point)) && dominators_.dominates(point, instruction.getParent());
    });
    SmallPtrSet<const BasicBlock*, 8> visited;
    return followsPoint || onlyFollows(line, *instruction.getParent(), instruction.getPrevNode(), visited);
  }

  /// Whether, on every way to `last`, the user's last code is on this line. Null is the start of the block.
  bool onlyFollows(const Line& line, const BasicBlock& block, const Instruction* last,
                   SmallPtrSetImpl<const BasicBlock*>& visited) const {
    for (; last != nullptr; last = last->getPrevNode()) {
      if (isUsersCode(*last, sources_)) return lineOf_(*last) == line;
    }
    return !block.isEntryBlock() && all_of(predecessors(&block), [&](const BasicBlock* from) {
      return !visited.insert(from).second || onlyFollows(line, *from, from->getTerminator(), visited);
    });
  }

  void markLoop(const Loop& loop) {
    SmallVector<BasicBlock*> latches;
    loop.getLoopLatches(latches);
    const auto passesPoint = [&](const BasicBlock* latch) {
      for (const auto* node = dominators_.getNode(latch); loop.contains(node->getBlock()); node = node->getIDom()) {
        if (markedBlocks_.contains(node->getBlock())) return true;
      }
      return false;
    };
    if (all_of(latches, passesPoint)) return;
    for (Instruction& instruction : *loop.getHeader()) {
      if (isUsersCode(instruction, sources_) || (instruction.isTerminator() && instruction.getDebugLoc())) {
        mark(instruction, PointKind::LoopTurn);
        return;
      }
    }
    if (const DebugLoc start = loop.getStartLoc()) {
      insertMarker(*loop.getHeader()->getTerminator(), PointKind::LoopTurn, start);
    }
  }

  void mark(Instruction& instruction, PointKind kind) {
    insertMarker(instruction, kind, instruction.getDebugLoc());
    points_[lineOf_(instruction)].push_back(instruction.getParent());
    markedBlocks_.insert(instruction.getParent());
  }

  Function& function_;
  std::span<const SourceFile> sources_;
  LineFinder lineOf_;
  DominatorTree dominators_;
  LoopInfo loops_;
  std::map<Line, SmallVector<const BasicBlock*, 2>> points_;
  SmallPtrSet<const BasicBlock*, 32> markedBlocks_;
};

/// Copies what the call returns into a new variable.
Instruction* copyResult(CallInst& call, DILocation* location) {
  BasicBlock& entry = call.getFunction()->getEntryBlock();
  Type* type = call.hasStructRetAttr() ? call.getParamStructRetType(0) : call.getType();
  Value* variable = IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  IRBuilder<> builder(call.getNextNode());
  builder.SetCurrentDebugLocation(location);
  if (!call.hasStructRetAttr()) return builder.CreateStore(&call, variable);
  return builder.CreateMemCpy(variable, {}, call.getArgOperand(0), {}, call.getDataLayout().getTypeAllocSize(type));
}

void markReturn(CallInst& call, const DISubprogram& callee) {
  const DILocation* at = call.getDebugLoc();
  Instruction& next = *call.getNextNode();
  DIBuilder debug(*call.getModule());
  // In a block of its own, so that no other point sees the variable.
  DILexicalBlock* block = debug.createLexicalBlock(at->getScope(), at->getFile(), at->getLine(), at->getColumn());
  DILocation* location = DILocation::get(call.getContext(), at->getLine(), at->getColumn(), block);
  DIType* type = callee.getType()->getTypeArray()[0];
  if (type != nullptr && (call.hasStructRetAttr() || !call.getType()->isVoidTy())) {
    Instruction* copy = copyResult(call, location);
    debug.insertDeclare(memoryUses(*copy).back().pointer->get(),
                        debug.createAutoVariable(block, kReturnedValue, at->getFile(), at->getLine(), type),
                        debug.createExpression(), location, copy->getIterator());
  }
  insertMarker(next, PointKind::Return, location);
}

}  // namespace

std::string_view textFrom(std::span<const SourceFile> sources, const SourceLocation& location) {
  const auto file = std::ranges::find(sources, location.file, &SourceFile::name);
  if (file == sources.end()) return {};
  StringRef text = file->text;
  for (unsigned line = 1; line < location.line && !text.empty(); ++line) {
    text = text.substr(text.find_first_of("\r\n"));
    if (!text.consume_front("\r\n")) text = text.substr(1);
  }
  return text.substr(std::max(location.column, 1U) - 1);
}

std::vector<CodeLine> linesWithCode(const Program& program, const UsersLine& usersLine) {
  const LineFinder lineOf(usersLine);
  const std::scoped_lock lock(program.ir().mutex);
  std::vector<CodeLine> lines;
  for (const Function& function : *program.ir().module) {
    std::set<Line> seen;
    for (const Instruction& instruction : instructions(function)) {
      if (isUsersCode(instruction, program.sources()) && seen.insert(lineOf(instruction)).second) {
        lines.push_back({locationOf(instruction), function.getSubprogram()->getName().str()});
      }
    }
  }
  return lines;
}

void markStatements(Module& module, std::span<const SourceFile> sources, const UsersLine& usersLine) {
  for (Function& function : module) {
    if (function.isDeclaration() || function.getSubprogram() == nullptr) continue;
    StatementMarker(function, sources, usersLine).run();
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* call = dyn_cast<CallInst>(&instruction);
      const Function* callee = call != nullptr && call->getDebugLoc() ? call->getCalledFunction() : nullptr;
      if (callee != nullptr && !callee->isDeclaration() && callee->getSubprogram() != nullptr) {
        markReturn(*call, *callee->getSubprogram());
      }
    }
  }
}

}  // namespace clscope::compiler
