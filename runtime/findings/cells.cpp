#include "runtime/findings/cells.h"

#include <algorithm>
#include <deque>

#include "support/fork_safe_mutex.h"

namespace clscope::runtime {
namespace {

struct Cell {
  std::string codeName;
  std::string name;
  std::string text;
};

struct Cells {
  ForkSafeMutex mutex;
  std::deque<Cell> latestFirst;
};

Cells& cells() {
  static Cells& instance = *new Cells;
  return instance;
}

std::optional<std::string> lookUp(std::string Cell::* key, const std::string& wanted, std::string Cell::* result) {
  const std::lock_guard lock(cells().mutex);
  const auto cell = std::ranges::find(cells().latestFirst, wanted, key);
  return cell == cells().latestFirst.end() ? std::nullopt : std::optional((*cell).*result);
}

}  // namespace

void addCell(std::string codeName, std::string name, std::string text) {
  const std::lock_guard lock(cells().mutex);
  // A cell that is run again keeps its code's name.
  std::erase_if(cells().latestFirst, [&](const Cell& cell) { return cell.codeName == codeName; });
  cells().latestFirst.push_front({std::move(codeName), std::move(name), std::move(text)});
}

std::optional<std::string> cellNameOf(const std::string& codeName) {
  return lookUp(&Cell::codeName, codeName, &Cell::name);
}

std::optional<std::string> cellText(const std::string& name) { return lookUp(&Cell::name, name, &Cell::text); }

std::vector<std::string> cellNames() {
  const std::lock_guard lock(cells().mutex);
  std::vector<std::string> names(cells().latestFirst.size());
  std::ranges::transform(cells().latestFirst, names.begin(), &Cell::name);
  return names;
}

}  // namespace clscope::runtime
