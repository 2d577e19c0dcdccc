#pragma once

#include "runtime/checks/launch_objects.h"
#include "runtime/checks/problem.h"

namespace clscope::runtime {

/// What is wrong with an access, if anything. A fault whose kind is turned off counts only if the access is unsafe.
std::optional<Fault> judgeAccess(const compiler::Site& site, const LaunchObject& object, uint64_t offset, uint64_t size,
                                 std::span<const int64_t> indices);

/// The lengths that the site's subscripts must stay below.
std::vector<uint64_t> subscriptBounds(const compiler::Site& site, const LaunchObject& object);

/// The mapping that forbids the access, or null.
const MappedRange* mappingInTheWay(const compiler::Site& site, const LaunchObject& object, uint64_t offset,
                                   uint64_t size);

}  // namespace clscope::runtime
