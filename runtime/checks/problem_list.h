#pragma once

#include <functional>
#include <map>
#include <vector>

#include "runtime/checks/problem.h"

namespace clscope::runtime {

/// The problems that one worker has met, one for each key. Those of the present group can still be withdrawn.
class ProblemList {
 public:
  /// `localItem` is the linear local id of `problem.at`. Each work-item counts once.
  void add(const Problem& problem, uint32_t localItem);
  void withdraw(const std::function<bool(const Problem&)>& isSpurious);
  void endGroup() {
    if (!open_.empty()) commit();
  }

  /// It only grows.
  size_t size() const { return entries_.size(); }
  const Problem& operator[](size_t index) const { return entries_[index].latest; }
  /// Those of the groups that have ended.
  void appendTo(std::vector<Problem>& problems) const;

 private:
  struct Entry {
    Problem latest;  ///< Of the last group that had it.
    std::vector<bool> items;
    std::optional<Problem> total;
  };

  void commit();

  std::vector<Entry> entries_;
  std::map<decltype(Problem().key()), size_t> indices_;
  std::vector<size_t> open_;  ///< The entries of the present group.
};

}  // namespace clscope::runtime
