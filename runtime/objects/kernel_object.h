#pragma once

#include <optional>

#include "runtime/launch/launch.h"
#include "runtime/objects/program_object.h"

namespace clscope::runtime {

/// A cl_kernel: a kernel's code and the arguments set so far.
class KernelObject : public ContextObject {
 public:
  static constexpr ObjectType kType = ObjectType::Kernel;

  KernelObject(ProgramObject& program, std::shared_ptr<KernelCode> code);
  ~KernelObject() override;

  std::shared_ptr<KernelObject> clone() const;

  ProgramObject& program() const { return *program_; }
  const std::shared_ptr<KernelCode>& code() const { return code_; }
  const compiler::KernelInfo& info() const;
  /// "argument 1 (float factor) of kernel 'scale'"
  std::string describeArgument(size_t index) const;

  /// A kernel does not keep `owner` alive, as the specification says, but an enqueued launch does.
  void setArgument(size_t index, Argument value, std::weak_ptr<Object> owner = {});
  /// The program tried to set the argument, and was told why it could not.
  void noteRefusal(size_t index);
  bool wasRefused(size_t index) const;
  std::optional<size_t> firstUnsetArgument() const;
  /// The values of the arguments, which must all be set. Adds the objects that they come from to `owners`.
  std::vector<Argument> arguments(std::vector<std::shared_ptr<Object>>& owners) const;
  /// Of the kernel's variables and the local arguments set so far.
  uint64_t localMemoryBytes() const;

 private:
  struct Slot {
    std::optional<Argument> value;
    std::weak_ptr<Object> owner;
    bool wasRefused = false;
  };

  std::shared_ptr<ProgramObject> program_;
  std::shared_ptr<KernelCode> code_;
  mutable std::mutex mutex_;
  std::vector<Slot> slots_;
};

}  // namespace clscope::runtime
