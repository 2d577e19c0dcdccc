#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>

#include "compiler/frontend/ast_passes.h"
#include "compiler/frontend/syntax_limits.h"

namespace clscope::compiler {
namespace {

constexpr uint64_t kMaxMembers = 100'000;

class MemberLimiter : public clang::ASTConsumer {
 public:
  void HandleTagDeclDefinition(clang::TagDecl* declaration) override {
    auto* record = llvm::dyn_cast<clang::RecordDecl>(declaration);
    if (record == nullptr) return;
    const uint64_t count = countMembers(*record);
    members_[record->getCanonicalDecl()] = count;
    if (count <= kMaxMembers) return;
    record->setInvalidDecl();
    endParse(record->getASTContext().getDiagnostics(), record->getLocation(),
             "with those of the structs that it holds, this type has more members than the limit of " +
                 std::to_string(kMaxMembers));
  }

 private:
  /// An array counts as one of its elements.
  uint64_t countMembers(const clang::RecordDecl& record) const {
    uint64_t count = 0;
    for (const clang::FieldDecl* field : record.fields()) {
      const clang::RecordDecl* inner = field->getType()->getBaseElementTypeUnsafe()->getAsRecordDecl();
      count += 1 + (inner != nullptr ? members_.lookup(inner->getCanonicalDecl()) : 0);
    }
    return count;
  }

  llvm::DenseMap<const clang::Decl*, uint64_t> members_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> makeMemberLimiter() { return std::make_unique<MemberLimiter>(); }

}  // namespace clscope::compiler
