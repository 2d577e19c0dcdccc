#include "interpreter/trial.h"

#include <cstring>
#include <ranges>

namespace clscope::interpreter {

void Trial::save(std::byte* address, size_t size) {
  writes_.push_back({address, size});
  oldBytes_.insert(oldBytes_.end(), address, address + size);
}

void Trial::undo() {
  size_t end = oldBytes_.size();
  for (const Write& write : std::views::reverse(writes_)) {
    end -= write.size;
    std::memcpy(write.address, oldBytes_.data() + end, write.size);
  }
  writes_.clear();
  oldBytes_.clear();
}

bool Trial::checkExpiry() {
  expired_ = expired_ || Clock::now() >= deadline_;
  return expired_;
}

}  // namespace clscope::interpreter
