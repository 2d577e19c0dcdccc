// The bytecode is threaded code: an instruction holds the function that runs it, which tail-calls the next one's.
//
// A register holds up to 64 bits, zero-extended. Vectors, aggregates and wider integers take several. There is no
// recursion, so every value of every function has registers of its own and a call needs no frame.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "compiler/abi.h"
#include "compiler/prepared_kernel.h"

namespace clscope::interpreter {

using Word = uint64_t;
using Register = uint32_t;

inline constexpr unsigned kWordBits = 64;

/// The registers through which the scheduler and the code talk.
enum FixedRegister : Register {
  kZero,
  kDiscard,
  kLaunchBlock,
  kGroupBlock,
  kLocalMemory,
  kSharedPrivate,  ///< The variables of called functions, which never live across a barrier.
  kTrial,
  kLoopTurns,
  kPauseRequested,
  kStopReason,
  kItemPrivate,  ///< The entry's variables. From here on, registers differ between work-items.
  kLocalIdX,
  kLocalIdY,
  kLocalIdZ,
  kFixedRegisters,
};

enum class StopReason : Word { Returned, Barrier, Paused, Abandoned };

struct Instruction;

/// Runs from `at` until the work-item stops, and returns the instruction that stopped it.
using Handler = const Instruction* (*)(const Instruction* at, Word* registers);

struct Instruction {
  Handler run;
  Register result = kDiscard;
  Register a = kZero;
  Register b = kZero;
  Register c = kZero;
  int32_t immediate = 0;   ///< For a jump, the distance in instructions.
  uint32_t spareBits = 0;  ///< 64 minus the width of the integers worked on.
};

struct HostCall {
  void* function;
  std::array<Register, abi::kMaxHostArguments> arguments;
};

/// An operation on integers that are wider than a register, which is too rare to deserve a handler.
using WideStep = std::function<void(Word* registers)>;

struct BarrierCall {
  compiler::BarrierSite::Kind kind;
  uint32_t id;
  std::vector<Register> live;
};

struct Code {
  /// Computes, once for each group, the values that depend only on the launch and the group.
  std::vector<Instruction> groupPrologue;
  /// The entry comes first.
  std::vector<Instruction> instructions;
  /// Constants have their values here.
  std::vector<Word> initialRegisters = std::vector<Word>(kFixedRegisters);

  std::deque<HostCall> hostCalls;
  std::deque<WideStep> wideSteps;
  std::vector<BarrierCall> barrierCalls;
  std::vector<std::unique_ptr<std::byte[]>> globalStorage;
  std::vector<std::span<std::byte>> globalVariables;

  size_t itemPrivateBytes = 0;
  size_t sharedPrivateBytes = 0;
  size_t privateAlignment = compiler::kBlockAlignment;
  size_t maxLiveRegisters = 0;
  bool usesSubGroups = false;
};

template <typename T>
T* addressIn(Word word) {
  return reinterpret_cast<T*>(word);  // NOLINT(performance-no-int-to-ptr): registers hold host addresses.
}

inline Word wordOf(const void* address) { return reinterpret_cast<Word>(address); }

}  // namespace clscope::interpreter
