#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/findings/host_stack.h"
#include "runtime/nd_range.h"
#include "support/finding_kind.h"

namespace clscope::runtime {

using clscope::FindingKind;

/// A place in a file that the user edits.
struct Location {
  std::string file;  ///< Absolute, or a name in angle brackets for text that is in no file. Show it with displayPath.
  unsigned line = 0;
  unsigned column = 0;  ///< In bytes; 0 when only the line is known.
  std::string text;     ///< The whole line.
  /// Where the line was made from a template, what the compiler saw instead of `text`.
  std::string expanded;
};

struct RelatedPlace {
  std::string message;
  Location location;
  std::optional<WorkItem> workItem;
};

struct Finding {
  FindingKind kind;
  std::string detail;
  std::string message;
  std::string hint;
  Location location;
  std::vector<RelatedPlace> related;
  HostStack hostStack;
  /// Of the memory object concerned, if there is one.
  HostStack createdAt;
  std::string objectNoun = "buffer";

  // The rest is for findings in kernels.
  std::string kernel;
  uint64_t launch = 0;
  std::optional<NDRange> range;
  std::optional<WorkItem> workItem;
  uint64_t count = 1;  ///< How many work-items hit it.
  bool mayBeMore = false;
};

/// Whether the finding's kind is off or a suppression hides it.
bool isSuppressed(const Finding& finding);

/// Prints and records a finding, unless it is suppressed or one of its kind and lines was reported before. Returns
/// whether it did. Any thread may call it.
bool report(const Finding& finding);

/// The user's line in the innermost frame, for a finding about a host call.
Location locate(const HostStack& stack);

}  // namespace clscope::runtime
