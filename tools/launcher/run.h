#pragma once

#include "tools/launcher/child.h"
#include "tools/launcher/commands.h"
#include "tools/launcher/run_environment.h"

namespace clscope::launcher {

int runCommand(const Invocation& invocation);
int debugCommand(const Invocation& invocation);

void requireProgram(const Invocation& invocation);
/// The flags, with their values, that a second run needs to meet the same findings.
std::vector<std::string> flagsThatShapeFindings(const Invocation& invocation);
/// Turns the flags into the variables that the device reads.
void applyFlags(const Invocation& invocation, const std::string& mode);
/// Prepares the output files and calls `run`. A success becomes a failure if there was an error finding.
ChildEnd runSupervised(const Invocation& invocation, Platforms platforms,
                       const std::function<ChildEnd(const RunEnvironment&)>& run);

}  // namespace clscope::launcher
