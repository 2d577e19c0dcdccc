#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/kernel_layout.h"
#include "compiler/program.h"

namespace llvm {
class Module;
}

namespace clscope::compiler {

struct CheckPlan;

struct PrepareOptions {
  bool checked = true;
  /// Keeps every variable in memory, with its debug information.
  bool debuggable = false;
  /// Loops watch LaunchHeader::interruptFlag. Checked code always does.
  bool interruptible = false;

  auto operator<=>(const PrepareOptions&) const = default;
};

struct BarrierSite {
  enum class Kind { WorkGroup, SubGroup, SubGroupMeet, Yield };

  Kind kind;
  /// The user's call, then the calls that lead to it, outwards.
  std::vector<SourceLocation> callPath;
};

struct LocalVariable {
  std::string symbol;  ///< Clang's name: "kernel.variable".
  uint32_t offset;
  uint32_t size;
};

/// One kernel as the IR that both engines run: abi::kEntry, with the user's functions inlined, and the built-ins that
/// it still calls. Only the entry has barriers or asks for its local id.
struct PreparedKernel {
  ~PreparedKernel();

  std::shared_ptr<const Program> program;
  const KernelInfo* info = nullptr;
  PrepareOptions options;
  /// Use it only under the lock in program->ir().
  std::unique_ptr<llvm::Module> module;
  KernelLayout layout;
  std::vector<BarrierSite> barriers;
  std::vector<LocalVariable> localVariables;
  /// False when nothing that the kernel does depends on how the range is cut into work-groups.
  bool observesGroups = true;
  size_t instructionCount = 0;
  std::shared_ptr<const CheckPlan> checks;  ///< Null when nothing was instrumented.
};

std::shared_ptr<PreparedKernel> prepareKernel(std::shared_ptr<const Program> program, const KernelInfo& info,
                                              PrepareOptions options);

}  // namespace clscope::compiler
