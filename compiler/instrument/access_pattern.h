#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace clscope::compiler {

using SiteId = uint32_t;

/// The part of a kernel that decides which bytes it touches: its control flow, and the integer arithmetic behind its
/// branches and addresses. Whatever comes from memory or from floating point is unknown. The runtime evaluates it for
/// a launch's real sizes and arguments, to prove checks needless.
struct AccessPattern {
  /// Each is assigned in one place. A value leaves a loop only through a phi.
  using Register = uint32_t;
  using BlockIndex = uint32_t;

  enum class Op : uint8_t {
    // These have no operands, and hold the same value throughout a work-item.
    Unknown,
    Constant,     ///< `immediate`.
    LaunchField,  ///< At the offset `immediate`.
    LocalId,      ///< These three in the dimension `immediate`.
    GroupId,
    GroupSize,

    Add,
    Subtract,
    Multiply,
    ShiftLeft,
    SignedShiftRight,
    UnsignedShiftRight,
    SignedDivide,
    UnsignedDivide,
    SignedRemainder,
    UnsignedRemainder,
    And,
    Or,
    Xor,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    Equal,
    NotEqual,
    SignedLess,
    SignedLessOrEqual,
    UnsignedLess,
    UnsignedLessOrEqual,
    Select,
    ZeroExtend,
    SignExtend,
    Truncate,
    CountTrailingZeros,
    Event,  ///< The operand, or a new event if that is 0.

    // These have no result.
    Access,   ///< accesses[immediate].
    Declare,  ///< The private object `immediate` becomes unwritten.
    Barrier,  ///< Of the work-group. The operand holds the fence flags.
    SubGroupBarrier,
    Wait,  ///< For the async copies of the operand's event.
  };

  struct Step {
    Op op = Op::Unknown;
    uint8_t bits = 0;         ///< Of the result.
    uint8_t operandBits = 0;  ///< Of the first operand.
    Register result = 0;
    std::array<Register, 3> operands{};
    int64_t immediate = 0;
  };

  struct Subscript {
    Register index;
    Register bound;
  };

  /// The elements of one side of an async copy.
  struct AsyncRun {
    Register count;
    Register stride;
    Register event;
  };

  struct Access {
    SiteId site;
    Register object;
    Register offset;
    Register size;
    std::vector<Subscript> subscripts;
    std::optional<uint64_t> constant;  ///< The bits that it stores, if they are always the same.
    std::optional<AsyncRun> run;
  };

  /// A work-item takes the first edge of its block whose condition holds.
  struct Edge {
    BlockIndex target;
    std::optional<Register> condition;
    std::vector<Register> phiValues;  ///< One for each of the target's phis.
  };

  struct Phi {
    Register result;
    uint8_t bits;
  };

  struct Loop {
    BlockIndex end;  ///< The loop's blocks are those from its header up to this one.
    std::optional<SiteId> site;
    bool hasBarrier;
    bool hasAsyncCopy;  ///< Or a wait for one.
  };

  struct Block {
    std::vector<Phi> phis;
    std::vector<Step> steps;
    std::vector<Edge> edges;
    std::optional<Loop> loop;  ///< Set in a loop's header.
    /// An earlier block that runs for exactly the same work-items and iterations as this one.
    std::optional<BlockIndex> twin;
    /// Whether its branch can end the innermost loop around it.
    bool steersLoop = false;
  };

  std::vector<Step> inputs;  ///< The steps without operands.
  /// Only the edges that repeat a loop lead backwards. Empty if the kernel jumps into the middle of a loop.
  std::vector<Block> blocks;
  std::vector<Access> accesses;
  uint32_t registerCount = 0;
  bool hasSubGroupBarriers = false;
};

}  // namespace clscope::compiler
