#include "runtime/launch/printf_format.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <optional>
#include <string_view>

#include "compiler/builtins/printf_arguments.h"

namespace clscope::runtime {
namespace {

using compiler::PrintfArgument;
using Kind = PrintfArgument::Kind;

/// The largest width or precision.
constexpr int kMaxField = 1 << 16;

/// One lane of an argument.
struct Lane {
  Kind kind;
  unsigned bytes;
  uint64_t bits;

  double real() const {
    if (kind != Kind::Float) return double(signedValue(bytes));
    return bytes == sizeof(float) ? std::bit_cast<float>(uint32_t(bits)) : std::bit_cast<double>(bits);
  }

  unsigned unusedBits(unsigned length) const { return 64 - 8 * std::min(bytes, length); }
  uint64_t unsignedValue(unsigned length) const { return bits << unusedBits(length) >> unusedBits(length); }
  int64_t signedValue(unsigned length) const { return int64_t(bits << unusedBits(length)) >> unusedBits(length); }
};

struct Argument {
  PrintfArgument header;
  const std::byte* lanes;
  std::string_view text;  ///< Of a ConstantPointer.

  Lane lane(size_t index) const {
    Lane lane{header.kind, header.laneBytes, 0};
    std::memcpy(&lane.bits, lanes + index * header.laneBytes, header.laneBytes);
    return lane;
  }
};

/// %[flags][width][.precision][vN][length]letter
struct Conversion {
  std::string flags;
  int width = 0;
  int precision = -1;
  int lanes = 1;
  unsigned length = 4;
  char letter = 0;
};

/// Numbers are printed with a point, whatever locale the program has set.
class ScopedCLocale {
 public:
  ScopedCLocale() = default;
  ScopedCLocale(const ScopedCLocale&) = delete;
  ScopedCLocale& operator=(const ScopedCLocale&) = delete;
  ~ScopedCLocale() { uselocale(previous_); }

 private:
  static locale_t cLocale() {
    static locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
    return locale;
  }

  locale_t previous_ = uselocale(cLocale());
};

class Formatter {
 public:
  Formatter(std::string& output, const char* format, const std::byte* arguments)
      : output_(output), arguments_(arguments), format_(measured(format)) {}

  /// Stops at a conversion that is invalid or has no fitting argument.
  bool run() {
    while (true) {
      output_ += take(format_.find('%'));
      if (!consume("%")) return true;
      if (consume("%")) {
        output_ += '%';
      } else if (!convert(parseConversion())) {
        return false;
      }
    }
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = format_.substr(0, count);
    format_.remove_prefix(taken.size());
    return taken;
  }

  bool consume(std::string_view text) { return format_.starts_with(text) && !take(text.size()).empty(); }

  std::optional<Argument> nextArgument() {
    Argument argument{.lanes = arguments_ + sizeof(PrintfArgument)};
    std::memcpy(&argument.header, arguments_, sizeof argument.header);
    if (argument.header.lanes == 0) return std::nullopt;
    arguments_ = argument.lanes + size_t{argument.header.lanes} * argument.header.laneBytes;
    if (argument.header.kind == Kind::ConstantPointer) {
      argument.text = measured(std::bit_cast<const char*>(argument.lane(0).bits));
    }
    return argument;
  }

  std::string_view measured(const char* string) {
    const std::optional<Argument> length = nextArgument();
    return {string, length ? length->lane(0).bits : 0};
  }

  int parseNumber() {
    int64_t value = 0;
    if (consume("*")) {
      const std::optional<Argument> argument = nextArgument();
      value = argument ? argument->lane(0).signedValue(sizeof(int)) : 0;
    } else {
      const std::string_view digits = take(format_.find_first_not_of("0123456789"));
      std::from_chars(digits.begin(), digits.end(), value);
    }
    return int(std::clamp<int64_t>(value, -kMaxField, kMaxField));
  }

  unsigned parseLength() {
    if (consume("hh")) return 1;
    if (consume("hl")) return 4;
    if (consume("h")) return 2;
    return consume("ll") || consume("l") || consume("z") ? 8 : 4;
  }

  Conversion parseConversion() {
    Conversion conversion{.flags = std::string(take(format_.find_first_not_of("-+ #0"))), .width = parseNumber()};
    if (consume(".")) conversion.precision = parseNumber();
    if (consume("v")) conversion.lanes = parseNumber();
    conversion.length = parseLength();
    if (!format_.empty()) conversion.letter = take(1).front();
    return conversion;
  }

  bool convert(const Conversion& conversion) {
    const std::optional<Argument> argument = nextArgument();
    if (!argument || conversion.lanes != argument->header.lanes) return false;
    if (conversion.letter == 's') {
      return argument->header.kind == Kind::ConstantPointer &&
             append(conversion, "", std::string(argument->text).c_str());
    }
    for (int lane = 0; lane < conversion.lanes; ++lane) {
      if (lane > 0) output_ += ',';
      if (!convertLane(conversion, argument->lane(lane))) return false;
    }
    return true;
  }

  bool convertLane(const Conversion& conversion, const Lane& lane) {
    const auto isOneOf = [&](std::string_view letters) { return letters.find(conversion.letter) != letters.npos; };
    if (isOneOf("di")) return append(conversion, "l", lane.signedValue(conversion.length));
    if (isOneOf("ouxX")) return append(conversion, "l", lane.unsignedValue(conversion.length));
    if (isOneOf("aAeEfFgG")) return append(conversion, "", lane.real());
    if (isOneOf("c")) return append(conversion, "", int(lane.unsignedValue(1)));
    return isOneOf("p") &&
           append({.flags = conversion.flags + "#", .width = conversion.width, .letter = 'x'}, "l", lane.bits);
  }

  bool append(const Conversion& conversion, std::string_view length, auto value) {
    const std::string format = "%" + conversion.flags + "*.*" + std::string(length) + conversion.letter;
    const auto print = [&](char* buffer, size_t size) {
      return std::snprintf(buffer, size, format.c_str(), conversion.width, conversion.precision, value);
    };
    const int size = print(nullptr, 0);
    if (size < 0) return false;
    output_.resize(output_.size() + size);
    print(output_.data() + output_.size() - size, size + 1);
    return true;
  }

  std::string& output_;
  const std::byte* arguments_;
  std::string_view format_;
};

}  // namespace

int formatPrintf(std::string& output, const char* format, const std::byte* arguments) {
  const ScopedCLocale locale;
  return format != nullptr && Formatter(output, format, arguments).run() ? 0 : -1;
}

}  // namespace clscope::runtime
