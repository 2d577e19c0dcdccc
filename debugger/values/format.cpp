#include "debugger/values/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "support/text.h"

namespace clscope::debugger {
namespace {

using Kind = SourceType::Kind;

constexpr size_t kMaxElements = 1024;
constexpr size_t kMinRepeats = 10;

std::string escaped(char character, char quote) {
  if (character == '\n') return "\\n";
  if (character == '\t') return "\\t";
  if (character == quote || character == '\\') return {'\\', character};
  if (character < ' ' || character > '~') return fmt::format("\\{:03o}", static_cast<unsigned char>(character));
  return {character};
}

/// With the fewest digits that tell it from its neighbours.
std::string formatFloat(const Value& value) {
  if (value.bytes.size() == sizeof(double)) return fmt::format("{}", std::bit_cast<double>(value.bits()));
  if (value.bytes.size() == sizeof(float)) {
    return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(value.bits())));
  }
  return fmt::format("{:.5g}", static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(value.bits()))));
}

std::string formatWithLetter(const Value& value, char letter) {
  const size_t spareBits = 8 * (sizeof(int64_t) - std::min(sizeof(int64_t), value.bytes.size()));
  const int64_t asSigned = static_cast<int64_t>(value.bits() << spareBits) >> spareBits;
  switch (letter) {
    case 'x': return fmt::format("{:#x}", value.bits());
    case 'z': return fmt::format("0x{:0{}x}", value.bits(), 2 * value.bytes.size());
    case 'o': return fmt::format("{:#o}", value.bits());
    case 't': return fmt::format("{:b}", value.bits());
    case 'u': return fmt::format("{}", value.bits());
    case 'c': return fmt::format("{} '{}'", value.integer(), escaped(static_cast<char>(value.bits()), '\''));
    case 'f': return value.type->kind == Kind::Float ? formatFloat(value) : fmt::format("{}", value.integer());
    default: return fmt::format("{}", asSigned);
  }
}

std::string formatSampler(uint64_t bits) {
  constexpr std::array kAddressing{"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"};
  constexpr uint64_t kLinear = 0x20;
  return fmt::format("CLK_NORMALIZED_COORDS_{} | CLK_ADDRESS_{} | CLK_FILTER_{}", (bits & 1U) != 0 ? "TRUE" : "FALSE",
                     kAddressing.at(((bits >> 1U) & 7U) % kAddressing.size()),
                     (bits & kLinear) != 0 ? "LINEAR" : "NEAREST");
}

bool areAlike(const Value& value, size_t first, size_t second, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    if (value.bytes[first + i] != value.bytes[second + i]) return false;
    if (!value.written.empty() && value.written[first + i] != value.written[second + i]) return false;
  }
  return true;
}

class Formatter {
 public:
  explicit Formatter(const FormatOptions& options) : options_(options) {}

  std::string format(const Value& value, bool isOutermost = false) {
    const SourceType& type = *value.type;
    if (type.kind == Kind::Void) return "void";
    if (type.kind == Kind::Array || type.kind == Kind::Vector) return formatElements(value);
    if (type.kind == Kind::Struct || type.kind == Kind::Union) return formatMembers(value);
    if (options_.letter != 0 && options_.letter != 's') return formatWithLetter(value, options_.letter);
    switch (type.kind) {
      case Kind::Bool: return value.bits() != 0 ? "true" : "false";
      case Kind::Signed: return fmt::format("{}", value.integer());
      case Kind::Float: return formatFloat(value);
      case Kind::Enum: return formatEnum(value);
      case Kind::Sampler: return formatSampler(value.bits());
      case Kind::Pointer: return formatPointer(value, isOutermost);
      case Kind::Image: return fmt::format("({}){}", type.name, target(value));
      default: return fmt::format("{}", value.bits());
    }
  }

 private:
  std::string target(const Value& value) const {
    const std::string description = options_.describeTarget ? options_.describeTarget(value) : "";
    return description.empty() ? "" : " " + description;
  }

  std::string formatPointer(const Value& value, bool withType) const {
    return fmt::format("{}{:#x}{}", withType ? "(" + value.type->name + ") " : "", value.bits(), target(value));
  }

  static std::string formatEnum(const Value& value) {
    const auto& all = value.type->enumerators;
    const auto found = std::ranges::find(all, value.integer(), &SourceType::Enumerator::value);
    return found != all.end() ? found->name : fmt::format("{}", value.integer());
  }

  /// Whoever shows a wholly unwritten value says so.
  std::string formatPart(const Value& whole, const Value& part) {
    return part.isUnwritten() && !whole.isUnwritten() ? "<unwritten>" : format(part);
  }

  std::string formatElements(const Value& value) {
    const SourceType& type = *value.type;
    const size_t size = type.element->size;
    if (options_.letter == 's' && size == 1) {
      const std::string_view text(reinterpret_cast<const char*>(value.bytes.data()), type.count);
      return quoted(text.substr(0, std::min(text.find('\0'), kMaxElements)));
    }
    std::string text;
    for (size_t i = 0; i < type.count;) {
      if (elementsLeft_ == 0) return "{" + text + "...}";
      --elementsLeft_;
      size_t run = 1;
      while (i + run < type.count && size != 0 && areAlike(value, i * size, (i + run) * size, size)) ++run;
      if (run < kMinRepeats || type.kind == Kind::Vector) run = 1;
      text += (i == 0 ? "" : ", ") + formatPart(value, value.element(i));
      if (run > 1) text += fmt::format(" <repeats {} times>", run);
      i += run;
    }
    return "{" + text + "}";
  }

  std::string formatMembers(const Value& value) {
    std::vector<std::string> members;
    for (const SourceType::Member& member : value.type->members) {
      members.push_back((member.name.empty() ? "" : member.name + " = ") +
                        formatPart(value, value.part(member.type, member.offset)));
    }
    return fmt::format("{{{}}}", fmt::join(members, ", "));
  }

  const FormatOptions& options_;
  size_t elementsLeft_ = kMaxElements;
};

std::string declaration(const SourceType& type, const std::string& name) {
  const size_t bracket = type.kind == Kind::Array ? type.name.find('[') : std::string::npos;
  if (bracket != std::string::npos) return std::string(type.name).insert(bracket, name);
  return type.name + (type.name.ends_with('*') ? "" : " ") + name;
}

}  // namespace

std::string formatValue(const Value& value, const FormatOptions& options) {
  return printable(Formatter(options).format(value, true));
}

std::string formatLiteral(const Value& value) {
  std::vector<int> bytes(value.bytes.size());
  std::ranges::transform(value.bytes, bytes.begin(), std::to_integer<int>);
  return fmt::format("((union {{ uchar bytes[{}]; __typeof__({}) value; }}){{{{{}}}}}).value", bytes.size(),
                     value.type->name, fmt::join(bytes, ","));
}

std::string formatDefinition(const SourceType& type) {
  const SourceType* inner = &type;
  while (inner->kind == Kind::Pointer || inner->kind == Kind::Array) inner = inner->element;
  std::string body;
  for (const SourceType::Member& member : inner->members)
    body += "    " + declaration(*member.type, member.name) + ";\n";
  for (const SourceType::Enumerator& each : inner->enumerators)
    body += fmt::format("    {} = {},\n", each.name, each.value);
  if (body.empty()) return printable(type.name);
  const std::string head = inner == &type ? type.name : type.name + ", where " + inner->name + " is";
  return printableLines(head + " {\n" + body + "}");
}

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char character : text) result += escaped(character, '"');
  return result + '"';
}

}  // namespace clscope::debugger
