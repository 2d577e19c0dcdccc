#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "compiler/vectorise/remark.h"
#include "compiler/vectorise/shape.h"

namespace llvm {
class Function;
}

namespace clscope::compiler {

/// Whether vectorise() can take the function. It refuses what is left of short vectors, and loops that may wait for
/// another work-item, which could be an idle lane of the same vector.
bool canVectorise(llvm::Function& function, Remarks& remarks);

/// Makes a function of the same type that does the work of `lanes` calls of this one, side by side.
///
/// Input:  a function that returns nothing and has no allocas, switches or barriers, and whose calls
///         may run lane by lane. abi::kAbandon returns, as far as its control flow shows. `parameters` gives the shape
///         of the first parameters; the others are uniform. The caller passes lane 0's value, a multiple of a power of
///         two that is above every offset.
/// Output: uniform branches and loops are kept. Others run under a mask, and code that no lane needs is skipped.
llvm::Function& vectorise(llvm::Function& function, unsigned lanes, llvm::ArrayRef<Shape> parameters, Remarks& remarks);

}  // namespace clscope::compiler
