#pragma once

#include <cstdint>
#include <string_view>

namespace clscope {

enum class FindingKind {
  OutOfBounds,
  MisalignedAccess,
  AccessViolation,
  DataRace,
  BarrierDivergence,
  UninitializedValue,
  UndefinedArithmetic,
  CommandRace,
  ApiMisuse,
  Hang,
  Leak,
};

inline constexpr unsigned kFindingKindCount = static_cast<unsigned>(FindingKind::Leak) + 1;

/// The name that reports use: "out-of-bounds".
std::string_view nameOf(FindingKind kind);
/// One sentence that says what the kind means.
std::string_view describe(FindingKind kind);
/// Accepts a kind's name or its short form: "race". Throws std::invalid_argument, listing the names, for another word.
FindingKind parseFindingKind(std::string_view name);

/// One switch for each kind of finding.
class CheckSet {
 public:
  static constexpr CheckSet all() { return CheckSet((1U << kFindingKindCount) - 1); }
  static constexpr CheckSet none() { return CheckSet(0); }

  constexpr bool has(FindingKind kind) const { return (bits_ & bit(kind)) != 0; }
  constexpr CheckSet with(FindingKind kind) const { return CheckSet(bits_ | bit(kind)); }
  constexpr CheckSet without(FindingKind kind) const { return CheckSet(bits_ & ~bit(kind)); }
  /// For cache keys.
  constexpr uint32_t bits() const { return bits_; }

 private:
  constexpr explicit CheckSet(uint32_t bits) : bits_(bits) {}
  static constexpr uint32_t bit(FindingKind kind) { return 1U << static_cast<unsigned>(kind); }

  uint32_t bits_;
};

}  // namespace clscope
