#pragma once

#include <string>

namespace clscope {

/// The linker's hash of the library or program that this code is part of, in hexadecimal. Caches are keyed by it.
const std::string& buildId();

}  // namespace clscope
