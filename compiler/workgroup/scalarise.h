#pragma once

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Splits short vectors into components, and short copies into loads and stores, so that each piece can
/// become a vector across work-items.
void scalarise(llvm::Function& function);

}  // namespace clscope::compiler
