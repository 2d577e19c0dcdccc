#include "support/process.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "support/paths.h"
#include "support/text.h"

namespace clscope {

namespace fs = std::filesystem;

std::string executablePath() {
  std::error_code error;
  return fs::read_symlink("/proc/self/exe", error);
}

std::vector<std::string> commandLine() {
  const std::string text = readFile("/proc/self/cmdline").value_or("");
  std::vector<std::string_view> words = split(text, '\0');
  words.pop_back();
  return {words.begin(), words.end()};
}

std::vector<std::string> openFiles() {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry("/proc/self/fd", error); entry != fs::end(entry); entry.increment(error)) {
    files.push_back(fs::read_symlink(entry->path(), error));
  }
  return files;
}

std::optional<CodeAddress> findCodeAddress(const void* address) {
  Dl_info info{};
  link_map* object = nullptr;
  if (dladdr1(address, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) return std::nullopt;
  const std::string name = object->l_name;
  return CodeAddress{name.empty() ? executablePath() : name, reinterpret_cast<uintptr_t>(address) - object->l_addr};
}

}  // namespace clscope
