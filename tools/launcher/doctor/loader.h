#pragma once

#include <string>
#include <vector>

#include "tools/launcher/doctor/checkup.h"

namespace clscope::launcher {

/// The files of this name in LD_LIBRARY_PATH and in the dynamic linker's cache, in the order searched, each once.
std::vector<std::string> librariesNamed(const std::string& name);

/// Says which libOpenCL the program, or its pyopencl, loads and what would keep it from starting. With no program it
/// looks at python3's pyopencl. Returns the loader's path, or nothing if there is none.
std::string examineLoader(const std::vector<std::string>& program, Checkup& checkup);

}  // namespace clscope::launcher
