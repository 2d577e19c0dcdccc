#include "runtime/checks/problem_list.h"

namespace clscope::runtime {

void ProblemList::add(const Problem& problem, uint32_t localItem) {
  const auto [found, isNew] = indices_.try_emplace(problem.key(), entries_.size());
  if (isNew) entries_.emplace_back();
  Entry& entry = entries_[found->second];
  const bool isFirstInGroup = entry.items.empty();
  if (entry.items.size() <= localItem) entry.items.resize(localItem + 1);
  if (entry.items[localItem]) return;
  entry.items[localItem] = true;
  if (isFirstInGroup) {
    entry.latest = problem;
    open_.push_back(found->second);
  } else {
    entry.latest.absorb(problem);
  }
}

void ProblemList::withdraw(const std::function<bool(const Problem&)>& isSpurious) {
  std::erase_if(open_, [&](size_t index) {
    if (!isSpurious(entries_[index].latest)) return false;
    entries_[index].items.clear();
    return true;
  });
}

void ProblemList::commit() {
  for (const size_t index : open_) {
    Entry& entry = entries_[index];
    entry.items.clear();
    if (entry.total) {
      entry.total->absorb(entry.latest);
    } else {
      entry.total = entry.latest;
    }
  }
  open_.clear();
}

void ProblemList::appendTo(std::vector<Problem>& problems) const {
  for (const Entry& entry : entries_) {
    if (entry.total) problems.push_back(*entry.total);
  }
}

}  // namespace clscope::runtime
