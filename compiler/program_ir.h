#pragma once

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "support/fork_safe_mutex.h"

namespace clscope::compiler {

/// A recursive mutex that a forked child never finds taken, as fork() waits for its holder.
class IrMutex {
 public:
  void lock() {
    auto delay = std::make_unique<ForkDelay>();
    std::unique_lock held(mutex_);
    delays_.push_back(std::move(delay));
    held.release();
  }

  void unlock() {
    const std::unique_ptr<ForkDelay> delay = std::move(delays_.back());
    delays_.pop_back();
    mutex_.unlock();
  }

 private:
  std::recursive_mutex mutex_;
  std::vector<std::unique_ptr<ForkDelay>> delays_;
};

/// A program as normalised IR: unoptimised, with debug information, retargeted to the host.
///
/// A kernel is an ordinary function with the kernel's name. It has no recursion and no wrapper. Its parameters match
/// KernelInfo::arguments one to one: a struct is a byval pointer, an image is a constant-space pointer to an
/// abi::Image, and a sampler is a constant-space pointer whose address is the CLK_* bits. Built-ins are declarations.
/// No `nsw`, `nuw` or `inbounds` has been relied on yet, so the checks may drop them.
struct ProgramIr {
  /// Guards the context, and so this module and those of the kernels prepared from it.
  IrMutex mutex;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  /// Where each global-space variable lies in Program::variables().
  std::map<std::string, uint64_t, std::less<>> variableOffsets;
};

}  // namespace clscope::compiler
