#pragma once

#include <map>
#include <optional>
#include <vector>

#include "debugger/session/breakpoint.h"
#include "debugger/timeline/kernel_forms.h"

namespace clscope::debugger {

/// Ties a debugged kernel's places to the files that the user edits.
class KernelSource {
 public:
  explicit KernelSource(std::shared_ptr<runtime::KernelCode> code) : code_(std::move(code)) {}

  const runtime::KernelCode& code() const { return *code_; }
  /// Prepares the kernel on first use.
  KernelForms& forms();
  const runtime::Location& locate(PlaceId place);

  /// The first line with code at or after the spot, in any function. Nothing if the spot is not in this program.
  std::optional<runtime::Location> resolve(const SourceSpot& spot);
  /// This kernel's points at a spot that resolved to `location`.
  std::vector<PlaceId> pointsAt(const SourceSpot& spot, const runtime::Location& location);
  std::vector<std::string> functionNames();

  /// Whether forms() has failed, and the user was told.
  bool isRefused = false;

 private:
  struct CodeLine {
    runtime::Location location;
    std::string function;
  };

  const std::vector<CodeLine>& codeLines();

  std::shared_ptr<runtime::KernelCode> code_;
  std::shared_ptr<KernelForms> forms_;
  std::map<PlaceId, runtime::Location> locations_;
  std::vector<CodeLine> codeLines_;
};

inline bool isSameLine(const runtime::Location& a, const runtime::Location& b) {
  return a.line == b.line && a.file == b.file;
}

}  // namespace clscope::debugger
