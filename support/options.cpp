#include "support/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <stdexcept>
#include <utility>

#include "support/parse_number.h"
#include "support/paths.h"
#include "support/text.h"

namespace clscope {
namespace {

using Value = std::string_view;

constexpr size_t kKibibyte = 1024;

[[noreturn]] void refuse(Value value, std::string_view expected) {
  throw std::invalid_argument(fmt::format("'{}' is not {}", value, expected));
}

template <typename T>
T choice(Value value, std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::string names;
  for (const auto& [name, chosen] : choices) {
    if (lowerCase(value) == name) return chosen;
    names.append(names.empty() ? "" : ", ").append(name);
  }
  refuse(value, "one of " + names);
}

bool onOrOff(Value value) { return choice<bool>(value, {{"1", true}, {"0", false}}); }

unsigned wholeNumber(Value value, unsigned least, unsigned most) {
  const auto number = parseNumber<unsigned>(value);
  if (!number || *number < least || *number > most) {
    refuse(value, fmt::format("a whole number from {} to {}", least, most));
  }
  return *number;
}

unsigned powerOfTwo(Value value, unsigned most) {
  const auto number = parseNumber<unsigned>(value);
  if (!number || !std::has_single_bit(*number) || *number > most) {
    refuse(value, fmt::format("a power of two from 1 to {}", most));
  }
  return *number;
}

double seconds(Value value) {
  constexpr double kYear = 365.0 * 24 * 60 * 60;
  const auto number = parseNumber<double>(value);
  if (!number || !std::isfinite(*number) || *number <= 0) refuse(value, "a positive number of seconds");
  return std::min(*number, kYear);
}

size_t localMemSize(Value value) {
  size_t unit = 1;
  if (value.ends_with('K') || value.ends_with('k')) unit = kKibibyte;
  if (value.ends_with('M') || value.ends_with('m')) unit = kKibibyte * kKibibyte;
  const auto count = parseNumber<unsigned>(unit == 1 ? value : value.substr(0, value.size() - 1));
  if (!count || *count * unit < kKibibyte || *count * unit > kMaxLocalMemSize) {
    refuse(value, "a size from 1K to 16M, such as 49152 or 48K");
  }
  return *count * unit;
}

CheckSet changeChecks(CheckSet checks, Value list) {
  constexpr std::string_view kOff = "no-";
  for (const Value item : split(list, ',')) {
    const std::string word = lowerCase(trim(item));
    if (word == "all") {
      checks = CheckSet::all();
    } else if (word == "none") {
      checks = CheckSet::none();
    } else if (word.starts_with(kOff)) {
      checks = checks.without(parseFindingKind(word.substr(kOff.size())));
    } else {
      checks = checks.with(parseFindingKind(word));
    }
  }
  return checks;
}

/// Anchored to the working directory, which the program may leave.
std::string outputPattern(Value value) {
  if (value == "-") return "/dev/stdout";
  if (expandOutputPath(value).starts_with('/')) return std::string(value);
  return replaceAll(absolutePath("./"), '%', "%%").append(value);
}

using enum OptionGroup;

constexpr auto kOptions = std::to_array<Option>({
    {"report", "FILE", Reports,
     "Write findings as JSON Lines, or as SARIF if FILE ends in .sarif. %p is the process id, %q{VAR} a variable",
     [](Settings& s, Value v) { s.reportFile = outputPattern(v); }},
    {"log", "FILE", Reports, "Print findings to FILE instead of stderr. Expands %p and %q{VAR}",
     [](Settings& s, Value v) { s.logFile = outputPattern(v); }},
    {"trace", "FILE", Reports, "Write a timeline of calls, launches and findings as Chrome trace JSON; - prints it as text",
     [](Settings& s, Value v) { s.traceFile = outputPattern(v); }},
    {"checks", "LIST", Reports, "Turn kinds of finding on or off, in order: no-race,leak or none,out-of-bounds",
     [](Settings& s, Value v) { s.checks = changeChecks(s.checks, v); }, true},
    {"suppressions", "FILE", Reports, "Hide the findings that FILE lists",
     [](Settings& s, Value v) { s.suppressionFiles.push_back(absolutePath(std::string(v))); }, true},
    {"print-suppressions", "", Reports, "With each finding, print the entry that would hide it",
     [](Settings& s, Value v) { s.printSuppressions = onOrOff(v); }},
    {"error-exitcode", "N", Reports, "Exit with N after a finding (default 86)",
     [](Settings& s, Value v) { s.errorExitCode = static_cast<int>(wholeNumber(v, 0, 255)); }},
    {"color", "auto|always|never", Reports, "Colour the output (default auto: on a terminal, unless NO_COLOR is set)",
     [](Settings& s, Value v) {
       using enum ColorChoice;
       s.color = choice<ColorChoice>(v, {{"auto", Auto}, {"always", Always}, {"never", Never}});
     }},

    {"timeout", "SECONDS", Execution, "Abandon a launch that runs longer than this, and report a hang",
     [](Settings& s, Value v) { s.timeoutSeconds = seconds(v); }},
    {"threads", "N", Execution, "Run kernels on N threads (default: one for each core)",
     [](Settings& s, Value v) { s.threads = wholeNumber(v, 1, 1024); }},
    {"engine", "auto|interpreter|jit", Execution, "What runs kernels (default auto: compile those that run for long)",
     [](Settings& s, Value v) {
       using enum Engine;
       s.engine = choice<Engine>(v, {{"auto", Auto}, {"interpreter", Interpreter}, {"jit", Jit}});
     }},
    {"profile", "", Execution, "At exit, list each kernel's time and the lines that were slow to vectorise",
     [](Settings& s, Value v) { s.profile = onOrOff(v); }},
    {"target-cpu", "NAME", Execution, "Compile for this processor, such as x86-64-v2 (default: the host's)",
     [](Settings& s, Value v) { s.targetCpu = v; }},

    {"cl-version", "1.2|3.0", Device, "The OpenCL version of the device (default 3.0)",
     [](Settings& s, Value v) { s.clVersion = choice<unsigned>(v, {{"1.2", 120}, {"3.0", 300}}); }},
    {"device-type", "cpu|gpu", Device, "The type that the device reports (default cpu)",
     [](Settings& s, Value v) {
       s.deviceType = choice<DeviceType>(v, {{"cpu", DeviceType::Cpu}, {"gpu", DeviceType::Gpu}});
     }},
    {"sub-group-size", "N", Device, "Work-items in a sub-group (default 32)",
     [](Settings& s, Value v) { s.subGroupSize = powerOfTwo(v, 64); }},
    {"local-mem-size", "BYTES", Device, "Local memory of a work-group (default 64K)",
     [](Settings& s, Value v) { s.localMemSize = localMemSize(v); }},
    {"max-work-group-size", "N", Device, "The largest work-group (default 1024)",
     [](Settings& s, Value v) { s.maxWorkGroupSize = wholeNumber(v, 1, kMaxWorkGroupSize); }},

    {"batch", "", Debugger, "Run the commands without a prompt, then let the program finish",
     [](Settings& s, Value v) { s.batch = onOrOff(v); }},

    {"mode", "check|fast|debug", Hidden, "What the platform does without the launcher (default check)",
     [](Settings& s, Value v) {
       s.mode = choice<Mode>(v, {{"check", Mode::Check}, {"fast", Mode::Fast}, {"debug", Mode::Debug}});
     }},
    {"commands", "COMMAND", Hidden, "Debugger commands to run at the first stop",
     [](Settings& s, Value v) { s.debuggerCommands.emplace_back(v); }, true},
    {"vector-width", "N", Hidden, "Work-items in a vector; 0 lets the compiler choose",
     [](Settings& s, Value v) { s.vectorWidth = v == "0" ? 0 : powerOfTwo(v, 64); }},
    {"status-file", "FILE", Hidden, "Set by the launcher",
     [](Settings& s, Value v) {
       s.statusFile = v;
       s.underLauncher = true;
     }},
    {"rerun", "WORDS", Hidden, "Set by the launcher", [](Settings& s, Value v) { s.rerun = v; }},
});

}  // namespace

std::string Option::variable() const {
  std::string variable = "CLSCOPE_";
  for (const char letter : name) variable += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  return variable;
}

void Option::applyText(Settings& settings, Value text) const {
  for (const Value value : repeatable ? splitLines(text) : std::vector{text}) {
    if (!value.empty()) apply(settings, value);
  }
}

void Option::applyVariable(Settings& settings) const {
  try {
    applyText(settings, environmentVariable(variable()));
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", variable(), error.what()));
  }
}

std::span<const Option> options() { return kOptions; }

const Option& option(std::string_view name) { return *std::ranges::find(kOptions, name, &Option::name); }

Settings settingsFromEnvironment() {
  Settings settings;
  for (const Option& option : kOptions) option.applyVariable(settings);
  return settings;
}

}  // namespace clscope
