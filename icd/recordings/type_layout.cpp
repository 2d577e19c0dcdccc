#include "icd/recordings/type_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace clscope::icd {
namespace {

using compiler::SourceType;
using recording::Field;
using recording::Scalar;
using Kind = SourceType::Kind;

constexpr uint64_t kMaxTypeBytes = uint64_t{1} << 20U;

void addFields(const SourceType& type, const std::string& path, uint64_t offset, std::vector<Field>& fields) {
  if (type.size == 0) return;
  const auto addMember = [&](const SourceType::Member& member) {
    addFields(*member.type, member.name.empty() ? path : path + '.' + member.name, offset + member.offset, fields);
  };
  if (type.kind == Kind::Struct) {
    std::ranges::for_each(type.members, addMember);
  } else if (type.kind == Kind::Union) {
    const auto largest = std::ranges::max_element(type.members, {}, [](auto& member) { return member.type->size; });
    if (largest != type.members.end()) addMember(*largest);
  } else if (type.kind == Kind::Array || type.kind == Kind::Vector) {
    for (uint64_t index = 0; index < type.count; ++index) {
      const std::string step =
          type.kind == Kind::Array ? fmt::format("[{}]", index) : recording::laneName(index, type.count);
      addFields(*type.element, path + step, offset + index * type.element->size, fields);
    }
  } else if (std::has_single_bit(type.size) && type.size <= sizeof(uint64_t)) {
    const bool isSigned = type.kind == Kind::Signed || type.kind == Kind::Enum;
    const Scalar integer = isSigned ? Scalar::Signed : Scalar::Unsigned;
    fields.push_back({path, offset, type.kind == Kind::Float ? Scalar::Float : integer, type.size});
  }
}

}  // namespace

recording::Layout layoutOf(const SourceType& type) {
  recording::Layout layout{type.size, {}};
  if (type.size <= kMaxTypeBytes) addFields(type, "", 0, layout.fields);
  const auto fits = [&](const Field& field) { return field.offset + field.size <= layout.size; };
  return !layout.fields.empty() && std::ranges::all_of(layout.fields, fits) ? layout : recording::Layout();
}

}  // namespace clscope::icd
