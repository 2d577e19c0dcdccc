// Programs that cache their binaries hand the driver no source on later runs. So whenever a recorded program takes a
// binary from the driver, its source is kept in clscope's cache, under the binary's hash.
#pragma once

#include <memory>
#include <string_view>

#include "recording/model.h"

namespace clscope::recorder {

void rememberSource(std::string_view binary, const std::shared_ptr<const recording::Program>& program);

/// The program with its source if that is known, else with the binary itself.
recording::Program programFromBinary(std::string_view binary);

}  // namespace clscope::recorder
