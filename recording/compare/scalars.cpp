#include "recording/compare/scalars.h"

#include <CL/cl_half.h>
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace clscope::recording {
namespace {

template <class T>
uint64_t load(const char* bytes) {
  T value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

uint64_t bitsOf(const Field& field, const char* element) {
  switch (field.size) {
    case 1: return load<uint8_t>(element + field.offset);
    case 2: return load<uint16_t>(element + field.offset);
    case 4: return load<uint32_t>(element + field.offset);
    default: return load<uint64_t>(element + field.offset);
  }
}

int64_t signedValue(const Field& field, uint64_t bits) {
  const uint64_t unused = 64 - 8 * field.size;
  return static_cast<int64_t>(bits << unused) >> unused;
}

double floatValue(const Field& field, uint64_t bits) {
  if (field.size == sizeof(cl_half)) return cl_half_to_float(static_cast<cl_half>(bits));
  return field.size == sizeof(float) ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

uint64_t ulpsBetween(const Field& field, uint64_t first, uint64_t second) {
  const uint64_t sign = uint64_t{1} << (8 * field.size - 1);
  const uint64_t low = std::min(first & ~sign, second & ~sign);
  const uint64_t high = std::max(first & ~sign, second & ~sign);
  return ((first ^ second) & sign) != 0 ? high + low : high - low;
}

}  // namespace

std::optional<Distance> distanceOf(const Field& field, const char* first, const char* second, uint64_t ulps) {
  const uint64_t one = bitsOf(field, first);
  const uint64_t other = bitsOf(field, second);
  if (one == other) return std::nullopt;
  if (field.kind != Scalar::Float) {
    const bool isLess =
        field.kind == Scalar::Signed ? signedValue(field, one) < signedValue(field, other) : one < other;
    const uint64_t mask = ~uint64_t{0} >> (64 - 8 * field.size);
    return Distance{static_cast<long double>((isLess ? other - one : one - other) & mask)};
  }

  const double x = floatValue(field, one);
  const double y = floatValue(field, other);
  if (std::isnan(x) && std::isnan(y)) return std::nullopt;
  if (!std::isfinite(x) || !std::isfinite(y)) return Distance{std::numeric_limits<long double>::infinity()};
  const uint64_t apart = ulpsBetween(field, one, other);
  if (ulps != 0 && apart <= ulps) return std::nullopt;
  return Distance{std::abs(static_cast<long double>(x) - y), apart};
}

std::string formatField(const Field& field, const char* element) {
  const uint64_t bits = bitsOf(field, element);
  switch (field.kind) {
    case Scalar::Signed: return std::to_string(signedValue(field, bits));
    case Scalar::Unsigned: return std::to_string(bits);
    case Scalar::Byte: return fmt::format("{:#04x}", bits);
    case Scalar::Float: break;
  }
  const double value = floatValue(field, bits);
  return field.size == sizeof(double) ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
}

}  // namespace clscope::recording
