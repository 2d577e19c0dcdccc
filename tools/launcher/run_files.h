// The files that a run's options name.
#pragma once

#include <vector>

#include "support/file_descriptor.h"
#include "support/settings.h"
#include "tools/launcher/commands.h"

namespace clscope::launcher {

/// False for a pattern whose files are created by the processes whose names they bear.
bool namesOneFile(const std::string& pattern);

/// Checks the suppressions, and gives the program copies of them in `folder`: a pipe can be read only once.
void passOnSuppressions(const Settings& settings, const std::string& folder);

/// Creates the outputs, and fixes their paths in case the program changes directory. Throws before it changes a file if
/// one would replace an input or another output. Gives the named pipes, whose readers stop once these are closed.
std::vector<FileDescriptor> prepareOutputs(const Settings& settings, const Invocation& invocation);

}  // namespace clscope::launcher
