#pragma once

#include <charconv>
#include <memory>
#include <optional>
#include <string_view>

namespace clscope {

/// Nothing unless the whole text is a decimal number that fits a T.
template <class T>
std::optional<T> parseNumber(std::string_view text) {
  T number{};
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  if (error != std::errc() || end != std::to_address(text.end())) return std::nullopt;
  return number;
}

}  // namespace clscope
