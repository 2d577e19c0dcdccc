// Each line of JSON ends with a member that checks all the bytes before it.
#pragma once

#include <string>
#include <string_view>

namespace clscope::recording {

/// The object, which must have members, with its check and a line end.
std::string checkedLine(std::string object);
/// A line without a check passes, so that people can edit one.
bool passesCheck(std::string_view line);

}  // namespace clscope::recording
