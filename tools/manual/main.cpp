// Prints the manual page or the bash completion, from the tables that the launcher's parser reads.

#include <fmt/core.h>

#include <set>

#include "support/finding_kind.h"
#include "support/options.h"
#include "support/text.h"
#include "tools/launcher/commands.h"

namespace clscope::launcher {
namespace {

constexpr std::string_view kClosingSections = R"(.SH EXIT STATUS
.B run
and
.B debug
exit with the program's status if that is not 0, else with 86 if there was a finding, else with 0.
A mistake on the command line gives 2, and a program that cannot be started 126 or 127.
.B record
exits with the program's status, or with 2 if the recording failed.
.B replay
exits as
.B run
does, and with 2 for a damaged recording.
.B diff
exits with 0 if the recordings agree, 1 if they differ and 2 on trouble.
.B doctor
exits with 1 if it found a problem.
.SH FILES
.TP
.I $XDG_CACHE_HOME/clscope
Compiled kernels. It may be removed at any time.
.SH SEE ALSO
.BR clinfo (1),
.BR gdb (1),
.BR libOpenCL (7)
)";

constexpr std::string_view kCompletion = R"bash(_clscope() {{
  local cur prev words cword
  _init_completion || return
  local index flags
  for ((index = 2; index < cword; index++)); do
    if [[ ${{words[index]}} == -- ]]; then
      _command_offset $((index + 1))
      return
    fi
  done
  if ((cword == 1)); then
    flags='{commands}--help --version'
  else
    case ${{words[1]}} in
{flags}    esac
    case $prev in
{values}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$cur")
}}
complete -F _clscope clscope
)bash";

std::string roff(std::string_view text) {
  return "\\&" + replaceAll(replaceAll(replaceAll(text, '\\', "\\e"), '-', "\\-"), '\'', "\\(aq");
}

void printEntry(std::string_view term, std::string_view text) {
  fmt::print(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(text));
}

/// Each flag once, under its heading.
void printFlags() {
  fmt::print(".SH OPTIONS\n");
  for (const std::string_view heading : kFlagHeadings) {
    fmt::print(".SS {}\n", heading);
    std::set<std::string> printed;
    for (const Command& command : commands()) {
      for (const Flag& flag : command.flags) {
        if (flag.heading != heading || !printed.insert(flag.name).second) continue;
        printEntry(trim(flag.name + ' ' + flag.valueName), flag.help + '.');
      }
    }
  }
}

void printManual() {
  fmt::print(".TH CLSCOPE 1 \"\" \"clscope {}\"\n.nh\n.ad l\n.SH NAME\nclscope \\- {}\n", CLSCOPE_VERSION, kSummary);
  fmt::print(".SH SYNOPSIS\n");
  for (const Command& command : commands()) {
    printEntry(trim("clscope " + command.name + ' ' + command.arguments), command.summary + '.');
  }
  printFlags();

  fmt::print(".SH FINDINGS\n");
  for (unsigned kind = 0; kind < kFindingKindCount; ++kind) {
    printEntry(nameOf(static_cast<FindingKind>(kind)), describe(static_cast<FindingKind>(kind)));
  }
  fmt::print(".SH ENVIRONMENT\n");
  printEntry("CLSCOPE_OPTION", fmt::format("Each option is also a variable: --cl-version is {}. A switch is 1 or 0.",
                                           option("cl-version").variable()));
  printEntry(fmt::format("{}={}", option("mode").variable(), option("mode").valueName),
             std::string(option("mode").help) + '.');
  printEntry("NO_COLOR", "Turns colour off, unless --color always is given.");

  fmt::print(".SH EXAMPLES\n");
  for (const Command& command : commands()) {
    for (const std::string& example : command.examples) fmt::print(".PP\n{}\n", roff(example));
  }
  fmt::print("{}", kClosingSections);
}

std::string valueCompletion(const Flag& flag) {
  if (flag.valueName == "FILE") return "_filedir; return";
  if (flag.valueName == "DIR") return "_filedir -d; return";
  if (flag.valueName.find('|') == std::string::npos) return "return";
  return fmt::format("flags='{}'", replaceAll(flag.valueName, '|', " "));
}

void printCompletion() {
  std::string names;
  std::string flags;
  std::string values;
  std::set<std::string> known;
  for (const Command& command : commands()) {
    names += command.name + ' ';
    flags += fmt::format("      {}) flags='", command.name);
    for (const Flag& flag : command.flags) {
      flags += flag.name + ' ';
      if (flag.valueName.empty() || !known.insert(flag.name).second) continue;
      values += fmt::format("      {}) {} ;;\n", flag.name, valueCompletion(flag));
    }
    flags += command.takesFolders ? "--help'; [[ $cur == -* || $prev == -* ]] || { _filedir -d; return; } ;;\n"
                                  : "--help --' ;;\n";
  }
  fmt::print(kCompletion, fmt::arg("commands", names), fmt::arg("flags", flags), fmt::arg("values", values));
}

}  // namespace
}  // namespace clscope::launcher

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "completion") {
    clscope::launcher::printCompletion();
  } else {
    clscope::launcher::printManual();
  }
}
