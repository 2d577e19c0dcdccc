#include "runtime/checks/object_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace clscope::runtime {
namespace {

using compiler::DataType;
using compiler::ObjectKind;

bool isArgument(const LaunchObject& object) {
  return object.plan->hasRegion() || object.plan->kind == ObjectKind::LocalArgument;
}

std::string plainName(const LaunchObject& object) {
  return object.plan->name.empty() ? "temporary" : object.plan->name;
}

/// Walks from an object down to ever smaller parts of it.
class Path {
 public:
  Path(const LaunchObject& object, uint64_t offset)
      : text(plainName(object)), type(object.plan->type.get()), offset_(static_cast<int64_t>(offset)) {
    if (isArgument(object)) {
      enterElement(*type);
    } else if (type->element) {
      canLeaveArray_ = true;
    }
  }

  /// Gives false if no single part holds all of the bytes.
  bool descend(uint64_t size) {
    if (type->element) {
      if (!std::exchange(canLeaveArray_, false) && size >= type->size) return false;
      enterElement(*type->element);
      return true;
    }
    const auto member = std::ranges::find_if(type->members, [&](const DataType::Member& candidate) {
      const uint64_t inside = offset_ - candidate.offset;
      return inside < candidate.type->size && size <= candidate.type->size - inside;
    });
    if (member == type->members.end() ||
        (size == type->size && member->type->size == size && type->members.size() > 1)) {
      return false;
    }
    if (!member->name.empty()) text += "." + member->name;
    offset_ -= static_cast<int64_t>(member->offset);
    type = member->type.get();
    return true;
  }

  std::string text;
  const DataType* type;

 private:
  void enterElement(const DataType& element) {
    const auto size = static_cast<int64_t>(std::max<uint64_t>(element.size, 1));
    const int64_t index = offset_ / size - (offset_ % size < 0 ? 1 : 0);
    text += fmt::format("[{}]", index);
    offset_ = (offset_ % size + size) % size;
    type = &element;
  }

  int64_t offset_;
  bool canLeaveArray_ = false;
};

std::string pixelAt(const abi::Image& image, const std::string& name, uint64_t offset) {
  const uint64_t z = image.depth > 1 ? offset / image.slicePitch : 0;
  const uint64_t inSlice = offset - z * image.slicePitch;
  const uint64_t y = image.height > 1 ? inSlice / image.rowPitch : 0;
  std::string coordinates = std::to_string((inSlice - y * image.rowPitch) / image.pixelBytes);
  if (image.height > 1) coordinates += fmt::format(",{}", y);
  if (image.depth > 1) coordinates += fmt::format(",{}", z);
  return fmt::format("pixel ({}) of '{}'", coordinates, name);
}

}  // namespace

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 || noun.ends_with('s') ? "" : "s");
}

std::string nameOf(const LaunchObject& object) {
  if (!object.plan->name.empty()) return "'" + object.plan->name + "'";
  if (object.region) return object.region->kind == Region::Kind::Svm ? "the SVM block" : "the buffer";
  return object.plan->kind == ObjectKind::Constant ? "the constant" : "the temporary";
}

std::string partAt(const LaunchObject& object, uint64_t offset, uint64_t size) {
  if (object.image != nullptr) return pixelAt(*object.image, object.plan->name, offset);
  if (object.plan->name.empty()) {
    return fmt::format("byte {} of {}", static_cast<int64_t>(offset + object.start), nameOf(object));
  }
  Path path(object, offset);
  if (!isArgument(object) && !path.type->element && offset >= object.size) {
    return fmt::format("byte {} of {}", static_cast<int64_t>(offset), nameOf(object));
  }
  while (path.descend(size)) {
  }
  return path.text;
}

std::string capacityOf(const LaunchObject& object) {
  const DataType& type = *object.plan->type;
  const DataType* element = isArgument(object) ? &type : type.element.get();
  if (element == nullptr || element->size <= 1 || object.plan->name.empty()) {
    return counted(object.size, element != nullptr && element->size == 1 ? element->name : "byte");
  }
  // An SVM argument may point into the middle of its block.
  const uint64_t bytes = object.size - object.start;
  const std::string whole = counted(bytes / element->size, element->name);
  return bytes % element->size == 0 ? whole : fmt::format("{} ({} bytes)", whole, bytes);
}

std::optional<SubscriptNames> nameSubscript(const LaunchObject& object, std::span<const compiler::Dimension> dimensions,
                                            uint64_t offset, std::span<const int64_t> indices, size_t bad) {
  if (object.plan->name.empty()) return std::nullopt;
  std::string subscripts;
  for (size_t i = bad; i < dimensions.size(); ++i) {
    offset -= indices[i] * dimensions[i].stride;
    const bool isAdjacent = i == bad || dimensions[i].length * dimensions[i].stride == dimensions[i - 1].stride;
    if (isAdjacent) subscripts += fmt::format("[{}]", indices[i]);
  }
  const compiler::Dimension& dimension = dimensions[bad];
  const auto isTheArray = [&](const DataType& type) {
    return type.element && type.element->size == dimension.stride && type.size == dimension.length * dimension.stride;
  };
  Path path(object, offset);
  while (!isTheArray(*path.type)) {
    if (!path.descend(1)) return std::nullopt;
  }
  return SubscriptNames{path.text + subscripts, path.text, counted(dimension.length, path.type->element->name)};
}

}  // namespace clscope::runtime
