#include "runtime/launch/mode.h"

#include <utility>

namespace clscope::runtime {
namespace {

thread_local std::optional<Mode> threadMode;

}  // namespace

Mode currentMode() { return threadMode.value_or(settings().mode); }

std::optional<Mode> overrideMode(std::optional<Mode> mode) { return std::exchange(threadMode, mode); }

}  // namespace clscope::runtime
