// Where findings go: the report, the log and the terminal.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "runtime/findings/finding.h"
#include "support/output_file.h"
#include "support/terminal.h"

namespace clscope::runtime {

void createOutputFiles();

/// This process's --report, and a finding in the form that it takes.
OutputFile reportFile();
std::string reportEntry(const Finding& finding);
/// Does nothing without --report.
void addToReport(const Finding& finding);

/// Writes to --log, else to stdout under --batch, else to stderr.
void writeLog(std::string_view text);
/// The same for text about findings, in colour where that suits.
void printFindingText(const std::function<std::string(const Painter&)>& format);
/// Stops this process, but not its children, from printing findings on the terminal.
void keepFindingsQuiet();

}  // namespace clscope::runtime
