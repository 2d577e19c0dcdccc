#pragma once

#include <optional>
#include <string>
#include <vector>

#include "recording/compare/elements.h"
#include "recording/recording.h"

namespace clscope::recording {

struct LaunchDifference {
  enum class Stage { Before, After };

  Stage stage;
  std::vector<Difference> differences;
  bool isOfHashes = false;  ///< The elements would show in full recordings.
};

/// Compares launches of two recordings, loading only the contents whose hashes differ.
class LaunchComparer {
 public:
  LaunchComparer(const Recording& first, const Recording& second, const Terms& terms)
      : first_(first), second_(second), terms_(terms) {}

  std::optional<LaunchDifference> compare(const Launch& one, const Launch& other);

 private:
  std::vector<Difference> compareShapes(const Launch& one, const Launch& other) const;
  std::vector<Difference> compareSizes(const Launch& one, const Launch& other) const;
  void comparePrograms(const Program& one, const Program& other, LaunchDifference& found) const;
  void compareValues(const Launch& one, const Launch& other, LaunchDifference& found);
  void compareMemory(const Launch& one, const Launch& other, LaunchDifference& found);
  std::optional<Difference> compareContents(const Launch& one, const Launch& other, size_t memory,
                                            LaunchDifference::Stage stage);
  std::optional<Difference> compareWhatRemains(const Launch& one, const Launch& other, size_t memory);
  bool hasOnlyHashes() const { return first_.manifest().hashesOnly || second_.manifest().hashesOnly; }

  const Recording& first_;
  const Recording& second_;
  Terms terms_;
  Subjects subjects_;
};

}  // namespace clscope::recording
