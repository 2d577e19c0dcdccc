// What is read from Clang's syntax tree, or changed in it, before code is generated.
#pragma once

#include <memory>
#include <vector>

#include "compiler/kernel_info.h"

namespace clang {
class ASTConsumer;
}

namespace clscope::compiler {

/// Ends the parse at a struct with too many members. Clang walks those of a nested struct anew wherever it occurs, so a
/// few lines can take it years.
std::unique_ptr<clang::ASTConsumer> makeMemberLimiter();

/// Adds each kernel to `kernels`, with all that its declaration tells.
std::unique_ptr<clang::ASTConsumer> makeKernelDescriber(std::vector<KernelInfo>& kernels);

/// Passes the index of each subscript that is read or written, and whose bound the type gives, through a call of
/// `long kSubscriptCall(long index, long bound)`. The IR alone could not tell `tile[0][i]` from a walk over the whole
/// array, and loses constant indices. It also keeps the alignment that a pointer's cast asks for.
std::unique_ptr<clang::ASTConsumer> makeSubscriptMarker();

/// Regroups long chains of && or || as balanced trees. At each operator Clang tries to fold all that is on its left,
/// which takes quadratic time.
std::unique_ptr<clang::ASTConsumer> makeChainBalancer();

inline constexpr const char* kSubscriptCall = "__clscope_subscript";

}  // namespace clscope::compiler
