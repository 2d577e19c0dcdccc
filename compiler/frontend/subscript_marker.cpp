#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/Expr.h>

#include "compiler/frontend/ast_passes.h"

namespace clscope::compiler {
namespace {

using clang::Expr;
using llvm::dyn_cast;

/// The array that a subscript's base decays from, or the vector that it is.
Expr* subscriptedObject(clang::ArraySubscriptExpr& subscript) {
  Expr* base = subscript.getBase()->IgnoreParens();
  if (base->getType()->isVectorType()) return base;
  auto* cast = dyn_cast<clang::CastExpr>(base);
  return cast != nullptr && cast->getCastKind() == clang::CK_ArrayToPointerDecay ? cast->getSubExpr() : nullptr;
}

/// The `x` of `atomic_inc(&x)`.
Expr* atomicOperand(clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  // Clang declares the built-ins implicitly.
  if (callee == nullptr || !callee->isImplicit() || !callee->getName().starts_with("atom")) return nullptr;
  auto* address = dyn_cast<clang::UnaryOperator>(call.getArg(0)->IgnoreParenImpCasts());
  return address != nullptr && address->getOpcode() == clang::UO_AddrOf ? address->getSubExpr() : nullptr;
}

/// The operand whose memory the statement reads or writes.
Expr* accessedOperand(clang::Stmt& statement) {
  if (auto* cast = dyn_cast<clang::CastExpr>(&statement)) {
    return cast->getCastKind() == clang::CK_LValueToRValue ? cast->getSubExpr() : nullptr;
  }
  if (auto* binary = dyn_cast<clang::BinaryOperator>(&statement)) {
    return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  }
  if (auto* call = dyn_cast<clang::CallExpr>(&statement)) return atomicOperand(*call);
  // A lane of a vector that is in no variable, as in (a + b)[i].
  if (auto* lane = dyn_cast<clang::ArraySubscriptExpr>(&statement)) return lane->isPRValue() ? lane : nullptr;
  auto* unary = dyn_cast<clang::UnaryOperator>(&statement);
  return unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

/// The object of which `part` names a member, an element or lanes.
Expr* enclosingObject(Expr& part) {
  if (auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(&part)) return subscriptedObject(*subscript);
  if (auto* member = dyn_cast<clang::MemberExpr>(&part)) return member->isArrow() ? nullptr : member->getBase();
  if (auto* lanes = dyn_cast<clang::ExtVectorElementExpr>(&part)) return lanes->isArrow() ? nullptr : lanes->getBase();
  auto* parentheses = dyn_cast<clang::ParenExpr>(&part);
  return parentheses != nullptr ? parentheses->getSubExpr() : nullptr;
}

/// The statements and expressions of a body that are not computed while compiling, each after the one that holds it.
std::vector<clang::Stmt*> codeIn(clang::Stmt* body) {
  std::vector<clang::Stmt*> code;
  const auto add = [&](clang::Stmt* statement) {
    if (statement != nullptr && !llvm::isa<clang::ConstantExpr>(statement)) code.push_back(statement);
  };
  add(body);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < code.size(); ++next) {
    auto* declarations = dyn_cast<clang::DeclStmt>(code[next]);
    if (declarations == nullptr) {
      llvm::for_each(code[next]->children(), add);
      continue;
    }
    for (clang::Decl* declaration : declarations->decls()) {
      // The initialisers of the others must stay constant expressions.
      auto* variable = dyn_cast<clang::VarDecl>(declaration);
      if (variable != nullptr && variable->hasLocalStorage()) add(variable->getInit());
    }
  }
  return code;
}

class SubscriptMarker : public clang::ASTConsumer {
 public:
  void Initialize(clang::ASTContext& context) override { context_ = &context; }

  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    if (context_->getDiagnostics().hasErrorOccurred()) return true;
    for (clang::Decl* declaration : declarations) {
      auto* function = dyn_cast<clang::FunctionDecl>(declaration);
      if (function == nullptr || !function->doesThisDeclarationHaveABody()) continue;
      const std::vector<clang::Stmt*> code = codeIn(function->getBody());
      for (clang::Stmt* statement : llvm::reverse(code)) visit(statement);
    }
    return true;
  }

 private:
  void visit(clang::Stmt* statement) {
    if (auto* cast = dyn_cast<clang::CStyleCastExpr>(statement)) hideOrigin(*cast);
    for (Expr* part = accessedOperand(*statement); part != nullptr; part = enclosingObject(*part)) {
      if (auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(part)) mark(*subscript);
    }
  }

  /// Where Clang sees the variable behind a cast pointer, it gives the access that variable's alignment and not the
  /// alignment that the new type needs. It does not see through a unary plus.
  void hideOrigin(clang::CStyleCastExpr& cast) const {
    Expr* pointer = cast.getSubExpr();
    if (cast.getCastKind() != clang::CK_BitCast && cast.getCastKind() != clang::CK_AddressSpaceConversion) return;
    if (!pointer->getType()->isPointerType()) return;
    cast.setSubExpr(clang::UnaryOperator::Create(*context_, pointer, clang::UO_Plus, pointer->getType(),
                                                 clang::VK_PRValue, clang::OK_Ordinary, pointer->getExprLoc(), false,
                                                 {}));
  }

  /// Zero where there is none. A struct's last array may be longer than the one element that it declares.
  uint64_t bound(const Expr* object) const {
    if (object == nullptr) return 0;
    if (const auto* vector = object->getType()->getAs<clang::VectorType>()) return vector->getNumElements();
    const clang::ConstantArrayType* array = context_->getAsConstantArrayType(object->getType());
    const auto flexibility = clang::LangOptions::StrictFlexArraysLevelKind::OneZeroOrIncomplete;
    return array == nullptr || object->isFlexibleArrayMemberLike(*context_, flexibility) ? 0 : array->getZExtSize();
  }

  void mark(clang::ArraySubscriptExpr& subscript) {
    const uint64_t length = bound(subscriptedObject(subscript));
    Expr* index = subscript.getIdx();
    if (length == 0) return;
    const std::optional<llvm::APSInt> constant = index->getIntegerConstantExpr(*context_);
    if (constant && constant->isNonNegative() && constant->ult(length)) return;

    const clang::SourceLocation place = subscript.getExprLoc();
    const std::array<Expr*, 2> arguments{
        convert(index, context_->LongTy, clang::CK_IntegralCast),
        clang::IntegerLiteral::Create(*context_, llvm::APInt(64, length), context_->LongTy, place)};
    Expr* call = clang::CallExpr::Create(*context_, callee(place), arguments, context_->LongTy, clang::VK_PRValue,
                                         subscript.getEndLoc(), {});
    if (index == subscript.getRHS()) {
      subscript.setRHS(call);
    } else {
      subscript.setLHS(call);
    }
  }

  Expr* convert(Expr* operand, clang::QualType type, clang::CastKind kind) const {
    return clang::ImplicitCastExpr::Create(*context_, type, kind, operand, nullptr, clang::VK_PRValue, {});
  }

  Expr* callee(clang::SourceLocation place) {
    const clang::QualType number = context_->LongTy;
    const clang::QualType type = context_->getFunctionType(number, {number, number}, {});
    if (function_ == nullptr) {
      function_ = clang::FunctionDecl::Create(*context_, context_->getTranslationUnitDecl(), {}, {},
                                              &context_->Idents.get(kSubscriptCall), type, nullptr, clang::SC_Extern);
      const auto parameter = [&] {
        return clang::ParmVarDecl::Create(*context_, function_, {}, {}, nullptr, number, nullptr, clang::SC_None,
                                          nullptr);
      };
      function_->setParams({parameter(), parameter()});
    }
    Expr* name = clang::DeclRefExpr::Create(*context_, {}, {}, function_, false, place, type, clang::VK_PRValue);
    return convert(name, context_->getPointerType(type), clang::CK_FunctionToPointerDecay);
  }

  clang::ASTContext* context_ = nullptr;
  clang::FunctionDecl* function_ = nullptr;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> makeSubscriptMarker() { return std::make_unique<SubscriptMarker>(); }

}  // namespace clscope::compiler
