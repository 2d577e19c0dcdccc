#pragma once

#include <memory>
#include <span>
#include <vector>

#include "compiler/abi.h"
#include "compiler/jit/specialisation.h"
#include "compiler/prepared_kernel.h"
#include "compiler/vectorise/remark.h"

namespace clscope::compiler {

/// The choices that change a kernel's speed but not its results.
struct CodeStyle {
  unsigned lanes = 0;  ///< Work-items per vector. 0 leaves it to the compiler; 1 is scalar, in the interpreter's order.
  unsigned rows = 0;   ///< How many rows of the group a vector spans. 0 leaves it to the compiler.
  bool unrollsEagerly = false;
  bool optimisesHugeCode = false;  ///< Otherwise the machine code of a huge kernel is made quickly, and is slower.

  bool operator==(const CodeStyle&) const = default;
};

/// Machine code that runs whole work-groups of one kernel.
class CompiledKernel {
 public:
  virtual ~CompiledKernel() = default;

  /// `scratch` holds scratchBytes() bytes, aligned to kBlockAlignment. All private memory lies in it.
  virtual abi::GroupEnd runGroup(const abi::GroupFrame& frame, void* scratch) const = 0;
  virtual size_t scratchBytes() const = 0;
  /// Other styles that may be faster, the most promising first.
  virtual std::span<const CodeStyle> alternatives() const = 0;
  /// Only under --profile.
  virtual const Remarks& remarks() const = 0;
};

std::shared_ptr<const CompiledKernel> compile(const PreparedKernel& kernel, const Specialisation& specialisation,
                                              CodeStyle style, std::span<const abi::HostFunction> hostFunctions);

/// What compile() would give, if an earlier run left it in the cache; else null.
std::shared_ptr<const CompiledKernel> loadCached(const PreparedKernel& kernel, const Specialisation& specialisation,
                                                 CodeStyle style, std::span<const abi::HostFunction> hostFunctions);

}  // namespace clscope::compiler
