#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/findings/host_stack.h"
#include "runtime/nd_range.h"

namespace clscope::runtime {

enum class FindingKind {
  OutOfBounds,
  MisalignedAccess,
  AccessViolation,
  DataRace,
  BarrierDivergence,
  UninitializedValue,
  UndefinedArithmetic,
  CommandRace,
  ApiMisuse,
  Hang,
  Leak,
};

enum class Severity { Error, Warning };

/// A place in a file that the user edits.
struct Location {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;  ///< 0 when only the line is known.
  std::string text;     ///< The whole line.
};

struct RelatedPlace {
  std::string message;
  Location location;
  std::optional<WorkItem> workItem;
};

struct Finding {
  FindingKind kind;
  std::string detail;
  Severity severity = Severity::Error;
  std::string message;
  std::string hint;
  Location location;
  std::vector<RelatedPlace> related;
  HostStack hostStack;
  /// Of the memory object concerned, if there is one.
  HostStack createdAt;

  // The rest is for findings in kernels.
  std::string kernel;
  uint64_t launch = 0;
  std::optional<NDRange> range;
  std::optional<WorkItem> workItem;
  uint64_t count = 1;  ///< How many work-items hit it.
};

/// Prints and records a finding, unless it is suppressed or one of its kind and lines was reported before.
void report(const Finding& finding);

/// The user's line in the innermost frame, for a finding about a host call.
Location locate(const HostStack& stack);

}  // namespace clscope::runtime
