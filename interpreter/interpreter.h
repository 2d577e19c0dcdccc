#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "compiler/abi.h"
#include "compiler/prepared_kernel.h"
#include "interpreter/trial.h"

namespace clscope::interpreter {

/// A kernel as register bytecode. Any number of threads may run it.
struct Code;
struct Instruction;

/// Throws std::runtime_error for IR that the interpreter cannot run.
std::shared_ptr<const Code> decode(const compiler::PreparedKernel& kernel,
                                   std::span<const abi::HostFunction> hostFunctions);

/// Where the code keeps the module's constant variables.
std::span<const std::span<std::byte>> constantsOf(const Code& code);

/// Runs work-groups one after another on the calling thread, reusing its work-items' storage.
class GroupRunner {
 public:
  GroupRunner(std::shared_ptr<const Code> code, size_t maxItems);
  ~GroupRunner();

  /// The range for GroupHeader::privateBegin and privateEnd.
  std::span<std::byte> privateMemory() { return privateMemory_; }

  /// Between barriers, work-items run in ascending order. Sub-groups run in ascending order too, each as far as its
  /// next work-group barrier.
  abi::GroupEnd run(const abi::GroupFrame& frame);

  /// From now on run() saves in the trial all but the private and local memory that it overwrites, and abandons the
  /// group once the trial has expired. Null ends that.
  void setTrial(Trial* trial);

  /// run() in pieces: begin(), then resume() until it returns the group's end rather than nothing for a pause.
  void begin(const abi::GroupFrame& frame);
  std::optional<abi::GroupEnd> resume();
  /// Straight after begin(): takes the first work-items for returned.
  void skipItems(uint32_t count);
  /// For a host function: pauses the work-item that called it, as soon as it returns.
  void pause();

  /// Runs only this work-item of the group. The kernel must have no barrier. Nothing if it was paused.
  std::optional<abi::GroupEnd> runAlone(const abi::GroupFrame& frame, const std::array<uint32_t, 3>& localId);

  /// How many work-group barriers the group has passed.
  uint64_t phase() const { return phase_; }
  /// The linear local id of the work-item that is running or paused.
  uint32_t currentItem() const { return current_; }
  /// The barrier at which a work-item waits, or abi::kReturned. Nothing for one that can run.
  std::optional<uint32_t> stopOf(uint32_t item) const;

 private:
  struct Item;

  void start(const abi::GroupFrame& frame);
  void enterItem();
  void leaveItem(const Instruction* stoppedAt);
  void selectTeam(uint32_t first);
  bool releaseInSubGroup();
  bool releaseYielding();
  std::optional<abi::GroupEnd> releaseGroup();
  bool allAtOneStop() const;

  std::shared_ptr<const Code> code_;
  /// All work-items share the registers. What one still needs after a barrier waits in `saved_`.
  std::vector<uint64_t> registers_;
  std::vector<uint64_t> saved_;
  std::vector<Item> items_;
  std::unique_ptr<std::byte[]> privateStorage_;
  std::span<std::byte> privateMemory_;

  abi::GroupFrame frame_{};
  uint64_t phase_ = 0;
  uint32_t itemCount_ = 0;
  uint32_t current_ = 0;
  /// The work-items that now take turns: a sub-group, or the whole group if the kernel ignores sub-groups.
  uint32_t teamBegin_ = 0;
  uint32_t teamEnd_ = 0;
  const Instruction* pausedAt_ = nullptr;
};

}  // namespace clscope::interpreter
