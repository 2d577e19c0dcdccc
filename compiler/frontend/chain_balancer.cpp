#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/Expr.h>

#include <algorithm>

#include "compiler/frontend/ast_passes.h"

namespace clscope::compiler {
namespace {

using clang::BinaryOperator;
using clang::Expr;

/// `a && b && c` as its operands and the operators between them, from left to right.
struct Chain {
  explicit Chain(BinaryOperator& last) {
    for (auto* link = &last; link != nullptr && link->getOpcode() == last.getOpcode();
         link = llvm::dyn_cast<BinaryOperator>(link->getLHS())) {
      operators.push_back(link);
      operands.push_back(link->getRHS());
    }
    operands.push_back(operators.back()->getLHS());
    std::ranges::reverse(operators);
    std::ranges::reverse(operands);
  }

  Expr* balanced(size_t first, size_t last) const {
    if (first == last) return operands[first];
    const size_t middle = (first + last) / 2;
    operators[middle]->setLHS(balanced(first, middle));
    operators[middle]->setRHS(balanced(middle + 1, last));
    return operators[middle];
  }

  std::vector<BinaryOperator*> operators;
  std::vector<Expr*> operands;
};

void balanceChains(clang::Stmt& body) {
  constexpr size_t kLong = 100;
  std::vector<clang::Stmt*> pending{&body};
  while (!pending.empty()) {
    clang::Stmt* statement = pending.back();
    pending.pop_back();
    for (clang::Stmt*& child : statement->children()) {
      auto* logical = llvm::dyn_cast_or_null<BinaryOperator>(child);
      if (logical != nullptr && logical->isLogicalOp() && logical->getType()->isScalarType()) {
        if (const Chain chain(*logical); chain.operators.size() > kLong)
          child = chain.balanced(0, chain.operators.size());
      }
      if (child != nullptr) pending.push_back(child);
    }
  }
}

class ChainBalancer : public clang::ASTConsumer {
 public:
  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (clang::Decl* declaration : declarations) {
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function != nullptr && function->doesThisDeclarationHaveABody() && function->getBody() != nullptr) {
        balanceChains(*function->getBody());
      }
    }
    return true;
  }
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> makeChainBalancer() { return std::make_unique<ChainBalancer>(); }

}  // namespace clscope::compiler
