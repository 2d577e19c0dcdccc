#include "recording/emulator.h"

#include <dlfcn.h>

#include <stdexcept>

#include "support/installation.h"

namespace clscope::recording {

Emulator& emulator() {
  static Emulator& loaded = []() -> Emulator& {
    void* library = dlopen(installedLibrary(kDeviceLibrary).c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* entry = library != nullptr ? dlsym(library, "clscope_emulator") : nullptr;
    if (entry == nullptr) throw std::runtime_error(dlerror());
    return *reinterpret_cast<Emulator* (*)()>(entry)();
  }();
  return loaded;
}

}  // namespace clscope::recording
