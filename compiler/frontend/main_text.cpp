#include "compiler/frontend/main_text.h"

#include "support/byte_order_mark.h"

namespace clscope::compiler {
namespace {

/// pyopencl appends a variable with a random name, so that no two of its builds look alike to a vendor's cache.
std::string_view withoutCacheDefeater(std::string_view source) {
  const size_t start = source.rfind("\n\n__constant int pyopencl_defeat_cache_");
  const bool isLastLine = start != std::string_view::npos && source.find('\n', start + 2) == std::string_view::npos;
  return isLastLine ? source.substr(0, start) : source;
}

/// Clang passes over the mark only at the start, but programs put their own lines before a file's, or join files.
std::string withoutByteOrderMarks(std::string_view source) {
  constexpr std::string_view kEndsOfFiles = "\n\r};/";
  std::string text;
  text.reserve(source.size());
  for (size_t at = source.find(kByteOrderMark); at != std::string_view::npos; at = source.find(kByteOrderMark)) {
    text += source.substr(0, at);
    if (!text.empty() && kEndsOfFiles.find(text.back()) == std::string_view::npos) text += kByteOrderMark;
    source.remove_prefix(at + kByteOrderMark.size());
  }
  text += source;
  return text;
}

}  // namespace

std::string mainText(std::string_view source) {
  // Programs often count the end of a C string in its length.
  source = source.substr(0, source.find_last_not_of('\0') + 1);
  return withoutByteOrderMarks(withoutCacheDefeater(source));
}

}  // namespace clscope::compiler
