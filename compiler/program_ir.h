#pragma once

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace clscope::compiler {

/// A program as normalised IR: unoptimised, with debug information, retargeted to the host.
///
/// A kernel is an ordinary function with the kernel's name. It has no recursion and no wrapper. Its parameters match
/// KernelInfo::arguments one to one: a struct is a byval pointer, an image is a constant-space pointer to an
/// abi::Image, and a sampler is a constant-space pointer whose address is the CLK_* bits. Built-ins are declarations.
/// No `nsw`, `nuw` or `inbounds` has been relied on yet, so the checks may drop them.
struct ProgramIr {
  /// Guards the context, and so this module and those of the kernels prepared from it.
  std::recursive_mutex mutex;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  /// Where each global-space variable lies in Program::variables().
  std::map<std::string, uint64_t, std::less<>> variableOffsets;
};

}  // namespace clscope::compiler
