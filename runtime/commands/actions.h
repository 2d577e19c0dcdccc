// What the commands do when they run.
#pragma once

#include "runtime/commands/command.h"
#include "runtime/launch/launch.h"
#include "runtime/memory/memory_view.h"

namespace clscope::runtime {

Command::Action copyAction(MemoryView target, MemoryView source);
Command::Action fillAction(MemoryView target, std::vector<std::byte> pattern);
/// Gives the launch its number.
Command::Action launchAction(Launch launch);

}  // namespace clscope::runtime
