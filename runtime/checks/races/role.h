#pragma once

#include <cstddef>
#include <cstdint>

namespace clscope::runtime {

/// How an access takes part in races.
enum class Role : uint8_t { Read, Write, AtomicRead, AtomicWrite };
inline constexpr size_t kRoleCount = 4;

constexpr size_t indexOf(Role role) { return static_cast<size_t>(role); }
constexpr bool isWrite(Role role) { return role == Role::Write || role == Role::AtomicWrite; }
constexpr bool isAtomic(Role role) { return role == Role::AtomicRead || role == Role::AtomicWrite; }
constexpr bool conflict(Role a, Role b) { return (isWrite(a) || isWrite(b)) && !(isAtomic(a) && isAtomic(b)); }

}  // namespace clscope::runtime
