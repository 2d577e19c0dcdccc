#include "tools/launcher/commands.h"

#include "support/options.h"
#include "tools/launcher/dap/adapter.h"
#include "tools/launcher/doctor/doctor.h"
#include "tools/launcher/recordings/commands.h"
#include "tools/launcher/run.h"

namespace clscope::launcher {
namespace {

/// `flags`, then those of the option table.
std::vector<Flag> withOptions(std::vector<Flag> flags, OptionGroup lastGroup) {
  for (const Option& option : options()) {
    if (option.group > lastGroup) continue;
    flags.push_back({"--" + std::string(option.name), std::string(option.valueName), std::string(option.help),
                     kFlagHeadings[static_cast<size_t>(option.group)]});
  }
  return flags;
}

}  // namespace

std::span<const Command> commands() {
  static const Flag kFast{"--fast", "", "Run at full speed, with no checks", "Execution"};
  static const Flag kCommand{"-ex", "COMMAND", "Run a debugger command at the first stop", "Debugger"};
  static const Flag kCommandFile{"-x", "FILE", "Run the debugger commands in FILE at the first stop", "Debugger"};
  static const Flag kPlatform{"--platform", "NAME", "Use the platform whose name holds NAME (default: clscope)",
                              "Recording"};
  static const Flag kLaunch{"--launch", "N[-M]", "Only these launches, counted from 1", "Recording"};
  static const Flag kKernel{"--kernel", "GLOB", "Only the launches of these kernels", "Recording"};
  static const Flag kUlp{"--ulp", "N", "Let floating-point numbers differ by N units in the last place", "Recording"};
  static const std::vector<Command> kCommands{
      {.name = "run",
       .arguments = "[OPTIONS] -- PROGRAM ARGS...",
       .summary = "Run a program on the clscope device, with every check on",
       .flags = withOptions({kFast}, OptionGroup::Device),
       .examples = {"clscope run -- python reduce.py", "clscope run --fast -- ./simulation --steps 1000",
                    "clscope run --report findings.sarif --checks leak -- ctest",
                    "mpirun -n 4 clscope run --log 'rank%q{OMPI_COMM_WORLD_RANK}.log' -- ./solver"},
       .run = runCommand},
      {.name = "debug",
       .arguments = "[OPTIONS] [-ex COMMAND]... [-x FILE] [--batch] -- PROGRAM ARGS...",
       .summary = "Run a program and stop in its kernels, at a gdb-like prompt",
       .flags = withOptions({kCommand, kCommandFile}, OptionGroup::Debugger),
       .examples = {"clscope debug -- python reduce.py", "clscope debug -ex continue -- python reduce.py",
                    "clscope debug --batch -ex 'break 16 item 5' -ex continue -ex 'info locals' -- python reduce.py"},
       .run = debugCommand},
      {.name = "record",
       .arguments = "-o DIR [OPTIONS] -- PROGRAM ARGS...",
       .summary = "Record a program's launches, on the clscope device or on any other",
       .flags = withOptions(
           {{"-o", "DIR", "Record into DIR, which must be new or empty. Expands %p and %q{VAR}", "Recording"},
            kPlatform,
            {"--hashes", "", "Keep only the hashes of buffers and images", "Recording"},
            kLaunch,
            kKernel,
            {"--inject", "DIR", "Replace the chosen launches' outputs with those recorded in DIR", "Recording"},
            kFast},
           OptionGroup::Device),
       .examples = {"clscope record -o bad --platform nvidia -- python solve.py",
                    "clscope record -o good --hashes --fast -- ./simulation",
                    "clscope record -o trial --platform nvidia --launch 700 --inject good -- python solve.py"},
       .run = recordCommand},
      {.name = "replay",
       .arguments = "DIR [--launch N] [--fast | --debug | --platform NAME] [OPTIONS]",
       .summary = "Run recorded launches without their program, and compare the outputs",
       .takesFolders = true,
       .flags = withOptions({kLaunch,
                             kKernel,
                             kPlatform,
                             kUlp,
                             kFast,
                             {"--debug", "", "Replay under the debugger", "Debugger"},
                             kCommand,
                             kCommandFile},
                            OptionGroup::Debugger),
       .examples = {"clscope replay bad --launch 700 --debug", "clscope replay bad",
                    "clscope replay good --platform nvidia --ulp 4"},
       .run = replayCommand},
      {.name = "diff",
       .arguments = "DIR_A DIR_B [--ulp N] [--launch N[-M]] [--kernel GLOB]",
       .summary = "Name the first launch in which two recordings differ",
       .takesFolders = true,
       .flags = {kUlp, kLaunch, kKernel},
       .examples = {"clscope diff good bad", "clscope diff good bad --ulp 4", "clscope diff good bad --kernel 'step*'"},
       .run = diffCommand},
      {.name = "dap",
       .summary = "Be an editor's debugger, speaking the Debug Adapter Protocol on stdin and stdout",
       .examples = {"clscope dap"},
       .run = dapCommand},
      {.name = "doctor",
       .arguments = "[-- PROGRAM]",
       .summary = "Explain why a platform does not show up or a program does not start",
       .examples = {"clscope doctor", "clscope doctor -- .venv/bin/python", "clscope doctor -- ./simulation"},
       .run = doctorCommand},
  };
  return kCommands;
}

}  // namespace clscope::launcher
