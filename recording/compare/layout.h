#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "recording/model.h"

namespace clscope::recording {

enum class Scalar { Signed, Unsigned, Float, Byte };

struct Field {
  std::string path;  ///< What follows the element's name: ".position.x".
  uint64_t offset = 0;
  Scalar kind = Scalar::Byte;
  uint64_t size = 1;
};

/// The numbers in one element of a type. Padding is in no field. The default is a byte of unknown meaning.
struct Layout {
  uint64_t size = 1;
  std::vector<Field> fields{Field()};
};

/// ".x" or ".s4".
std::string laneName(uint64_t lane, uint64_t lanes);
/// For one of OpenCL C's scalar or vector types, or a pointer to one.
std::optional<Layout> builtinLayout(std::string_view typeName);
Layout pixelLayout(const Image& image);

}  // namespace clscope::recording
