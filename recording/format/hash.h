#pragma once

#include <string_view>

#include "recording/model.h"

namespace clscope::recording {

Hash hashOf(std::string_view bytes);
bool isHash(std::string_view text);

}  // namespace clscope::recording
