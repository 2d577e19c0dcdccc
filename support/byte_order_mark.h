#pragma once

#include <string_view>

namespace clscope {

/// What some editors put at the start of a file in UTF-8.
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

}  // namespace clscope
