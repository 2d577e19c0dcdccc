// What the Python package calls through ctypes.

#include <CL/cl_ext.h>

#include "debugger/debugger.h"
#include "icd/errors.h"
#include "runtime/findings/cells.h"
#include "runtime/findings/outputs.h"
#include "runtime/findings/python_stack.h"
#include "runtime/findings/reports.h"
#include "runtime/launch/mode.h"
#include "support/settings.h"
#include "support/text.h"

using namespace clscope;

namespace {

thread_local std::string enteredLine;

}  // namespace

extern "C" {
#pragma GCC visibility push(default)

/// Null if a setting is bad.
cl_platform_id clscope_platform() {
  cl_platform_id platform = nullptr;
  if (settings().valid) clIcdGetPlatformIDsKHR(1, &platform, nullptr);
  return platform;
}

/// Modes are the numbers of Mode, and -1 is no override.
int clscope_override_mode(int mode) {
  const auto previous = runtime::overrideMode(mode < 0 ? std::nullopt : std::optional(static_cast<Mode>(mode)));
  return previous ? static_cast<int>(*previous) : -1;
}

void clscope_each_finding(void (*take)(const char* json, const char* text)) {
  icd::guarded(__func__, [&] {
    for (const runtime::KeptFinding& finding : runtime::keptFindings())
      take(finding.json.c_str(), finding.text.c_str());
  });
}

/// Gives the kind's full name, or else why there is none. Returns which.
bool clscope_name_kind(const char* name, void (*take)(const char* text)) {
  try {
    take(std::string(nameOf(parseFindingKind(name))).c_str());
    return true;
  } catch (const std::invalid_argument& error) {
    take(printable(error.what()).c_str());
    return false;
  }
}

void clscope_forget_findings() { runtime::forgetFindings(); }

/// The caller shows the findings itself, when a test or a cell ends.
void clscope_keep_findings_quiet() { runtime::keepFindingsQuiet(); }

void clscope_add_cell(const char* codeName, const char* name, const char* text) {
  icd::guarded(__func__, [&] { runtime::addCell(codeName, name, text); });
}

bool clscope_is_pyopencl_code(const char* file) {
  return runtime::isPyopenclInvoker(file) || runtime::isPyopenclFile(file);
}

void clscope_stop_at_next_launch(bool stop) { debugger::stopAtNextLaunch(stop); }

/// `readLine` passes the line to clscope_enter_line.
void clscope_set_console(void (*readLine)(const char* prompt), void (*write)(const char* text)) {
  debugger::setConsole(
      [=](std::string_view prompt) {
        readLine(std::string(prompt).c_str());
        return enteredLine;
      },
      [=](std::string_view text) { write(std::string(text).c_str()); });
}

void clscope_enter_line(const char* line) { enteredLine = line; }

#pragma GCC visibility pop
}
