#include "debugger/values/value.h"

#include <fmt/format.h>

namespace clscope::debugger {

using Kind = SourceType::Kind;

uint64_t Value::bits() const {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(sizeof word, bytes.size()));
  return word;
}

int64_t Value::integer() const {
  const bool isSigned = (type->kind == Kind::Signed || type->kind == Kind::Enum) && bytes.size() < sizeof(int64_t);
  const size_t spareBits = isSigned ? 8 * (sizeof(int64_t) - bytes.size()) : 0;
  return static_cast<int64_t>(bits() << spareBits) >> spareBits;
}

bool Value::isInteger() const {
  return type->kind == Kind::Bool || type->kind == Kind::Signed || type->kind == Kind::Unsigned ||
         type->kind == Kind::Enum;
}

Value Value::part(const SourceType* partType, size_t offset) const {
  const std::byte* first = bytes.data() + offset;
  Value result{.type = {type, partType}, .bytes = {first, first + partType->size}};
  if (!written.empty()) {
    const auto start = written.begin() + static_cast<ptrdiff_t>(offset);
    result.written.assign(start, start + static_cast<ptrdiff_t>(partType->size));
  }
  if (address) result.address = {address->space, address->value + offset, partType->size};
  return result;
}

std::shared_ptr<const SourceType> arrayOf(std::shared_ptr<const SourceType> element, uint64_t count) {
  std::string name = element->name;
  const size_t bracket = name.find('[');
  name.insert(std::min(bracket, name.size()), fmt::format("{}[{}]", bracket == std::string::npos ? " " : "", count));
  SourceType array{
      .kind = Kind::Array, .name = name, .size = element->size * count, .element = element.get(), .count = count};
  const auto both =
      std::make_shared<std::pair<SourceType, std::shared_ptr<const SourceType>>>(std::move(array), std::move(element));
  return {both, &both->first};
}

}  // namespace clscope::debugger
