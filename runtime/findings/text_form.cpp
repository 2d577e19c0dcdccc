#include "runtime/findings/text_form.h"

#include <fmt/core.h>

#include "runtime/findings/excerpt.h"
#include "runtime/findings/recorded_host.h"
#include "runtime/findings/suppressing.h"
#include "support/paths.h"
#include "support/process.h"
#include "support/settings.h"
#include "support/text.h"

namespace clscope::runtime {
namespace {

constexpr size_t kMaxCallers = 4;

std::string place(const std::string& file, unsigned line, unsigned column = 0) {
  std::string text = file.empty() ? "clscope" : displayPath(file);
  if (line != 0) text += fmt::format(":{}", line);
  if (line != 0 && column != 0) text += fmt::format(":{}", column);
  return text;
}

std::string framePlace(const HostFrame& frame) {
  const bool isNamed = !frame.function.empty() && frame.function != "<module>";
  return place(frame.file, frame.line) + (isNamed ? " in " + frame.function : "");
}

std::string diagnostic(const Location& location, const std::string& label, const std::string& message,
                       const Painter& paint) {
  const std::string where = printable(place(location.file, location.line, location.column)) + ':';
  return fmt::format("{} {} {}\n{}", paint(Style::Bold, where), label, message, formatExcerpt(location, paint));
}

std::string sizeText(const Size3& size, unsigned dimensions) {
  std::string text = std::to_string(size[0]);
  for (unsigned axis = 1; axis < dimensions; ++axis) text += fmt::format("x{}", size[axis]);
  return text;
}

std::string kernelLine(const Finding& finding) {
  if (finding.kernel.empty()) return {};
  std::string line = fmt::format("in kernel '{}'", finding.kernel);
  if (finding.workItem) line += ", work-item " + formatId(finding.workItem->global);
  if (finding.workItem && finding.count > 1)
    line += fmt::format(" and {}{} more", finding.mayBeMore ? "at least " : "", finding.count - 1);
  if (const auto& range = finding.range) {
    line += fmt::format("; global size {}, local size {}", sizeText(range->global, range->dimensions),
                        sizeText(range->local, range->dimensions));
  }
  return line;
}

std::vector<std::string> hostLines(const Finding& finding) {
  const std::vector<HostFrame> frames = finding.hostStack.frames();
  const std::vector<HostFrame> creation = finding.createdAt.frames();
  std::string first;
  if (!creation.empty()) {
    first = fmt::format("{} created at {}", finding.objectNoun, place(creation.front().file, creation.front().line));
  }
  if (!frames.empty()) {
    const HostFrame& call = frames.front();
    const bool isShown = call.line != 0 && call.line == finding.location.line && call.file == finding.location.file;
    const char* action = finding.kernel.empty() ? "called" : "kernel launched";
    if (!isShown || !first.empty())
      first += fmt::format("{}{} at {}", first.empty() ? "" : ", ", action, framePlace(call));
  }

  std::vector<std::string> lines{first};
  for (size_t index = 1; index < frames.size() && index <= kMaxCallers; ++index) {
    if (isInstalledPackage(frames[index].file) || frames[index].file.starts_with("<frozen")) continue;
    lines.push_back("  called from " + framePlace(frames[index]));
  }
  return lines;
}

std::string debugCommand(unsigned stop) {
  if (stop == 0 || settings().mode == Mode::Debug) return {};
  const std::string command = stop == 1 ? "continue" : fmt::format("'continue {}'", stop);
  if (recordedHost != nullptr) return fmt::format("clscope replay --debug -ex {} {}", command, recordedHost->rerun());
  const std::string program = settings().rerun.empty() ? "-- " + shellJoin(commandLine()) : settings().rerun;
  return fmt::format("clscope debug -ex {} {}", command, program);
}

}  // namespace

std::string formatId(const Size3& id) { return fmt::format("({},{},{})", id[0], id[1], id[2]); }

std::string_view titleOf(const Finding& finding) {
  return finding.detail == kTrapDetail ? kTrapDetail : nameOf(finding.kind);
}

std::string formatPreview(const Finding& finding) {
  const Location& at = finding.location;
  return printable(fmt::format("clscope: kernel '{}' is still running; so far, at {}: {}", finding.kernel,
                               place(at.file, at.line), finding.message)) +
         '\n';
}

std::string formatFinding(const Finding& finding, const Painter& paint, unsigned stop) {
  const std::string message = printable(fmt::format("{}: {}", titleOf(finding), finding.message));
  std::string text = diagnostic(finding.location, paint(Style::Red, "error:"), paint(Style::Bold, message), paint);
  for (const RelatedPlace& related : finding.related) {
    const std::string who = related.workItem ? " by work-item " + formatId(related.workItem->global) : "";
    text += diagnostic(related.location, paint(Style::Cyan, "note:"), printable(related.message) + who, paint);
  }
  if (isPyopenclFile(finding.location.file)) {
    text += diagnostic(locate(finding.hostStack), paint(Style::Cyan, "note:"), "pyopencl runs it for this line", paint);
  }

  const auto addLine = [&](std::string_view label, const std::string& line) {
    if (!line.empty()) text += fmt::format("  {}{}\n", paint(Style::Cyan, label), printable(line));
  };
  addLine("", kernelLine(finding));
  for (const std::string& line : hostLines(finding)) addLine("", line);
  addLine("hint: ", finding.hint);
  addLine("debug: ", debugCommand(stop));
  if (settings().printSuppressions) addLine("suppress: ", formatSuppression(suppressionFor(finding)));
  return text;
}

}  // namespace clscope::runtime
