#pragma once

#include <string>

#include "runtime/checks/launch_objects.h"

namespace clscope::runtime {

/// "1 float", "3 floats".
std::string counted(uint64_t count, std::string_view noun);

/// "'values'", or a few words for an object that has no name.
std::string nameOf(const LaunchObject& object);

/// The smallest part of the object that holds these bytes, as the user would write it: "points[3].x".
std::string partAt(const LaunchObject& object, uint64_t offset, uint64_t size);

/// "1000 floats".
std::string capacityOf(const LaunchObject& object);

/// The element that a bad subscript asks for, and the array that lacks it.
struct SubscriptNames {
  std::string element;
  std::string array;
  std::string capacity;
};

/// `indices[bad]` is the first that is out of bounds. Gives nothing if the object's type has no such array.
std::optional<SubscriptNames> nameSubscript(const LaunchObject& object, std::span<const compiler::Dimension> dimensions,
                                            uint64_t offset, std::span<const int64_t> indices, size_t bad);

}  // namespace clscope::runtime
