#include "support/settings.h"

#include <stdexcept>

#include "support/options.h"
#include "support/terminal.h"

namespace clscope {
namespace {

Settings readSettings() {
  try {
    return settingsFromEnvironment();
  } catch (const std::invalid_argument& error) {
    printError(error.what());
    return {.valid = false};
  }
}

}  // namespace

const Settings& settings() {
  // Never destroyed: other threads and exit handlers may still be running OpenCL calls.
  static const Settings& instance = *new Settings(readSettings());
  return instance;
}

}  // namespace clscope
