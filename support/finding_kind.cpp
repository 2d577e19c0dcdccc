#include "support/finding_kind.h"

#include <array>
#include <stdexcept>
#include <string>

#include "support/text.h"

namespace clscope {
namespace {

struct KindRow {
  std::string_view name;
  std::string_view shortName;
  std::string_view description;
};

// In the order of FindingKind.
constexpr std::array<KindRow, kFindingKindCount> kKinds{{
    {"out-of-bounds", "bounds", "An access leaves the object that its pointer came from."},
    {"misaligned-access", "alignment", "A pointer is not aligned for the type accessed."},
    {"access-violation", "access", "Memory is used in a way that its flags, a mapping or its release forbid."},
    {"data-race", "race", "Two work-items touch the same memory, one writes, and nothing orders them."},
    {"barrier-divergence", "barrier", "The work-items of a group do not all reach the same barrier."},
    {"uninitialized-value", "uninitialized", "A value that was never written is used."},
    {"undefined-arithmetic", "arithmetic", "An integer division has no defined result."},
    {"command-race", "command-race", "Two commands touch the same memory, one writes, and nothing orders them."},
    {"api-misuse", "api", "An OpenCL call fails validation."},
    {"hang", "hang", "A launch outlasts the time limit, is interrupted or traps."},
    {"leak", "leak", "An OpenCL object is never released."},
}};

}  // namespace

std::string_view nameOf(FindingKind kind) { return kKinds[static_cast<size_t>(kind)].name; }

std::string_view describe(FindingKind kind) { return kKinds[static_cast<size_t>(kind)].description; }

FindingKind parseFindingKind(std::string_view name) {
  const std::string wanted = lowerCase(name);
  std::string names;
  for (size_t index = 0; index < kKinds.size(); ++index) {
    if (wanted == kKinds[index].name || wanted == kKinds[index].shortName) return static_cast<FindingKind>(index);
    names.append(index == 0 ? "" : ", ").append(kKinds[index].name);
  }
  throw std::invalid_argument("'" + std::string(name) + "' is not a kind of finding; the kinds are " + names);
}

}  // namespace clscope
