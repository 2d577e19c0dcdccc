#include "tools/launcher/commands.h"

#include "support/options.h"
#include "tools/launcher/dap/adapter.h"
#include "tools/launcher/doctor/doctor.h"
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
  static const std::vector<Command> kCommands{
      {.name = "run",
       .arguments = "[OPTIONS] -- PROGRAM ARGS...",
       .summary = "Run a program on the clscope device, with every check on",
       .flags = withOptions({{"--fast", "", "Run at full speed, with no checks", "Execution"}}, OptionGroup::Device),
       .examples = {"clscope run -- python reduce.py", "clscope run --fast -- ./simulation --steps 1000",
                    "clscope run --report findings.sarif --checks leak -- ctest",
                    "mpirun -n 4 clscope run --log 'rank%q{OMPI_COMM_WORLD_RANK}.log' -- ./solver"},
       .run = runCommand},
      {.name = "debug",
       .arguments = "[OPTIONS] [-ex COMMAND]... [-x FILE] [--batch] -- PROGRAM ARGS...",
       .summary = "Run a program and stop in its kernels, at a gdb-like prompt",
       .flags = withOptions({{"-ex", "COMMAND", "Run a debugger command at the first stop", "Debugger"},
                             {"-x", "FILE", "Run the debugger commands in FILE at the first stop", "Debugger"}},
                            OptionGroup::Debugger),
       .examples = {"clscope debug -- python reduce.py", "clscope debug -ex continue -- python reduce.py",
                    "clscope debug --batch -ex 'break 16 item 5' -ex continue -ex 'info locals' -- python reduce.py"},
       .run = debugCommand},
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
