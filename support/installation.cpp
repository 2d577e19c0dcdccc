#include "support/installation.h"

#include <filesystem>
#include <stdexcept>

#include "support/process.h"

namespace clscope {

std::string installedLibrary(const char* name) {
  namespace fs = std::filesystem;
  const fs::path own = findCodeAddress(reinterpret_cast<const void*>(&installedLibrary)).value_or(CodeAddress()).file;
  const fs::path library = own.parent_path().parent_path() / "lib" / name;
  if (!fs::exists(library)) throw std::runtime_error("the installation is incomplete: no " + library.string());
  return library;
}

}  // namespace clscope
