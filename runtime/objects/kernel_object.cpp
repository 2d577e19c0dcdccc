#include "runtime/objects/kernel_object.h"

#include <fmt/core.h>

#include <limits>

#include "runtime/launch/kernel_code.h"

namespace clscope::runtime {

KernelObject::KernelObject(ProgramObject& program, std::shared_ptr<KernelCode> code)
    : ContextObject(kType, program.context()),
      program_(share(program)),
      code_(std::move(code)),
      slots_(info().arguments.size()) {
  program_->attachKernel();
}

KernelObject::~KernelObject() { program_->detachKernel(); }

std::shared_ptr<KernelObject> KernelObject::clone() const {
  auto copy = std::make_shared<KernelObject>(*program_, code_);
  const std::lock_guard lock(mutex_);
  copy->slots_ = slots_;
  return copy;
}

const compiler::KernelInfo& KernelObject::info() const { return code_->info(); }

std::string KernelObject::describeArgument(size_t index) const {
  const compiler::ArgumentInfo& argument = info().arguments[index];
  return fmt::format("argument {} ({} {}) of kernel '{}'", index, argument.typeName, argument.name, info().name);
}

void KernelObject::setArgument(size_t index, Argument value, std::weak_ptr<Object> owner) {
  const std::lock_guard lock(mutex_);
  slots_[index] = {std::move(value), std::move(owner)};
}

void KernelObject::noteRefusal(size_t index) {
  const std::lock_guard lock(mutex_);
  slots_[index].wasRefused = true;
}

bool KernelObject::wasRefused(size_t index) const {
  const std::lock_guard lock(mutex_);
  return slots_[index].wasRefused;
}

std::optional<size_t> KernelObject::firstUnsetArgument() const {
  const std::lock_guard lock(mutex_);
  for (size_t index = 0; index < slots_.size(); ++index) {
    if (!slots_[index].value) return index;
  }
  return std::nullopt;
}

std::vector<Argument> KernelObject::arguments(std::vector<std::shared_ptr<Object>>& owners) const {
  const std::lock_guard lock(mutex_);
  std::vector<Argument> values;
  values.reserve(slots_.size());
  for (const Slot& slot : slots_) {
    if (slot.value) values.push_back(*slot.value);
    if (auto owner = slot.owner.lock()) owners.push_back(std::move(owner));
  }
  return values;
}

uint64_t KernelObject::localMemoryBytes() const {
  const std::lock_guard lock(mutex_);
  uint64_t total = info().localVariableBytes;
  for (const Slot& slot : slots_) {
    const auto* local = slot.value ? std::get_if<LocalArgument>(&*slot.value) : nullptr;
    if (local != nullptr && __builtin_add_overflow(total, local->size, &total)) {
      return std::numeric_limits<uint64_t>::max();
    }
  }
  return total;
}

}  // namespace clscope::runtime
