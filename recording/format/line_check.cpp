#include "recording/format/line_check.h"

#include "recording/format/hash.h"

namespace clscope::recording {
namespace {

constexpr std::string_view kCheckKey = R"(,"check":")";
constexpr size_t kCheckDigits = 8;

std::string checkOf(std::string_view start) { return hashOf(start).substr(0, kCheckDigits); }

}  // namespace

std::string checkedLine(std::string object) {
  object.pop_back();
  const std::string check = checkOf(object);
  return object.append(kCheckKey).append(check).append("\"}\n");
}

bool passesCheck(std::string_view line) {
  const size_t key = line.rfind(kCheckKey);
  if (key == std::string_view::npos) return true;
  return line.substr(key + kCheckKey.size(), kCheckDigits) == checkOf(line.substr(0, key));
}

}  // namespace clscope::recording
