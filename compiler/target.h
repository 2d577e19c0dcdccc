#pragma once

#include <memory>
#include <string>

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::compiler {

/// The processor that kernels are compiled for: the host's, unless the settings name another.
struct Target {
  std::string triple;
  std::string dataLayout;  ///< Lays out OpenCL C's types as SPIR does.
  std::string cpu;
  std::string features;
  unsigned vectorBytes;
  unsigned vectorRegisters;
  bool hasFma;
  bool hasGather;
  bool hasMaskRegisters;
};

/// Throws std::runtime_error if the settings name a processor that is unknown, or whose code the host cannot run.
const Target& target();

/// A target machine serves one thread at a time.
std::unique_ptr<llvm::TargetMachine> createTargetMachine();

}  // namespace clscope::compiler
