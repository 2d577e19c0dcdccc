#pragma once

#include <functional>
#include <string>

#include "debugger/values/value.h"

namespace clscope::debugger {

/// The letters of print/FMT.
inline constexpr std::string_view kFormatLetters = "xduotcfzs";

struct FormatOptions {
  char letter = 0;  ///< One of kFormatLetters, or 0 to go by the type.
  /// What follows a pointer, or stands for an image: "<values + 16>". May be empty.
  std::function<std::string(const Value&)> describeTarget;
};

/// One line, safe to print. Long arrays are cut short.
std::string formatValue(const Value& value, const FormatOptions& options = {});

/// An OpenCL C expression with the same type and bits.
std::string formatLiteral(const Value& value);

/// The type with its members, on several lines.
std::string formatDefinition(const SourceType& type);

/// In double quotes, with C's escapes.
std::string quoted(std::string_view text);

}  // namespace clscope::debugger
