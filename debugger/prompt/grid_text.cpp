#include "debugger/prompt/grid_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "debugger/values/format.h"
#include "support/text.h"

namespace clscope::debugger {
namespace {

constexpr size_t kMaxRows = 32;
constexpr size_t kWidthWithoutTerminal = 120;
constexpr size_t kMaxColumnsWithoutTerminal = 33;

/// Which of `count` rows or columns to show: those at both ends, and the first few that matter.
std::set<size_t> chooseShown(size_t count, size_t limit, const std::vector<size_t>& important) {
  std::set<size_t> shown;
  for (size_t i = 0; i < important.size() && shown.size() < limit / 2; ++i) shown.insert(important[i]);
  for (size_t i = 1; i <= std::min(limit / 4, count); ++i) shown.insert(count - i);
  for (size_t i = 0; i < count && shown.size() < limit; ++i) shown.insert(i);
  return shown;
}

class GridDrawing {
 public:
  GridDrawing(const Grid& grid, GridStyle style, const Terminal& terminal)
      : grid_(grid), style_(style), paint_(terminal.paint), lineWidth_(terminal.width()) {
    for (const Grid::Cell& cell : grid.cells) {
      const bool isShown = cell.value && !cell.value->isUnwritten();
      texts_.push_back(isShown              ? formatValue(*cell.value, {style.letter})
                       : cell.value         ? "."
                       : cell.error.empty() ? "-"
                                            : "!");
      cellWidth_ = std::max(cellWidth_, texts_.back().size());
    }
    columns_ = grid.shape.size() > 1 ? grid.shape.back() : wrappedColumns();
    rows_ = (grid.cells.size() + columns_ - 1) / columns_;
    cellWidth_ = std::max(cellWidth_, fmt::formatted_size("{}", columns_ - 1) + 1);
    labelWidth_ = label(rows_ - 1).size();
  }

  std::string draw() {
    const std::set<size_t> columns = shownColumns();
    std::string text = paint_(Style::Bold, printable(grid_.name)) + ": " + printable(grid_.typeName) + "\n";
    text += paint_(Style::Dim, row("", columns,
                                   [&](size_t column) {
                                     return fmt::format("{:>{}} ",
                                                        fmt::format("{}{}", grid_.shape.size() > 1 ? "" : "+", column),
                                                        cellWidth_);
                                   })) +
            "\n";
    size_t next = 0;
    for (const size_t index : shownRows()) {
      if (index != next) text += paint_(Style::Dim, fmt::format("  ... {} rows", index - next)) + "\n";
      text += row(label(index), columns, [&](size_t column) { return cell((index * columns_) + column); }) + "\n";
      next = index + 1;
    }
    return text + key();
  }

 private:
  size_t columnsThatFit(size_t width) const {
    constexpr size_t kRoomForLabel = 12;
    return std::max<size_t>(1, (width - std::min(width, kRoomForLabel)) / (std::max<size_t>(cellWidth_, 3) + 2));
  }

  size_t wrappedColumns() const {
    constexpr size_t kMostColumns = 16;
    const size_t fitting = std::bit_floor(columnsThatFit(lineWidth_ != 0 ? lineWidth_ : kWidthWithoutTerminal));
    return std::min({fitting, kMostColumns, grid_.cells.size()});
  }

  std::string label(size_t index) const {
    if (grid_.shape.size() < 2) return fmt::format("[{}]", index * columns_);
    std::string text;
    for (size_t d = grid_.shape.size() - 1; d-- > 0; index /= grid_.shape[d]) {
      text.insert(0, fmt::format("[{}]", index % grid_.shape[d]));
    }
    return text;
  }

  std::vector<size_t> importantCells() const {
    std::vector<size_t> cells;
    for (size_t i = 0; i < grid_.cells.size(); ++i) {
      if (grid_.cells[i].focused) cells.insert(cells.begin(), i);
      if (grid_.cells[i].changed) cells.push_back(i);
    }
    return cells;
  }

  std::set<size_t> shownRows() {
    std::vector<size_t> important = importantCells();
    for (size_t& index : important) index /= columns_;
    isFolded_ |= style_.folds && rows_ > kMaxRows;
    return chooseShown(rows_, style_.folds && rows_ > kMaxRows ? kMaxRows / 2 : rows_, important);
  }

  std::set<size_t> shownColumns() {
    std::vector<size_t> important = importantCells();
    for (size_t& index : important) index %= columns_;
    const size_t limit = lineWidth_ != 0 ? columnsThatFit(lineWidth_) : kMaxColumnsWithoutTerminal;
    isFolded_ |= style_.folds && columns_ > limit;
    // Each gap takes a column too.
    return chooseShown(columns_, style_.folds && columns_ > limit ? std::max<size_t>(limit, 5) - 1 : columns_,
                       important);
  }

  std::string row(const std::string& name, const std::set<size_t>& columns, const auto& content) const {
    std::string text = fmt::format("  {:>{}}", name, labelWidth_);
    size_t next = 0;
    for (const size_t column : columns) {
      text += (column != next ? " ... " : " ") + content(column);
      next = column + 1;
    }
    return text.erase(text.find_last_not_of(' ') + 1);
  }

  std::string cell(size_t index) const {
    if (index >= texts_.size()) return "";
    const Grid::Cell& cell = grid_.cells[index];
    std::string text = texts_[index];
    const std::string padding(cellWidth_ - text.size(), ' ');
    if (!cell.value || cell.value->isUnwritten()) text = paint_(cell.error.empty() ? Style::Dim : Style::Red, text);
    if (cell.changed) text = paint_(Style::Yellow, text + "*");
    if (cell.focused) text = paint_(Style::Bold, text);
    return padding + text + (cell.changed ? "" : " ");
  }

  std::string key() const {
    const auto has = [&](auto test) { return std::ranges::any_of(grid_.cells, test); };
    std::vector<std::string> marks;
    if (has([](const auto& cell) { return cell.value && cell.value->isUnwritten(); }))
      marks.emplace_back(". unwritten");
    if (has([](const auto& cell) { return cell.changed; })) marks.emplace_back("* changed since the last stop");
    if (has([](const auto& cell) { return !cell.value && cell.error.empty(); }))
      marks.emplace_back("- does not get here");
    const auto failed = std::ranges::find_if(grid_.cells, [](const auto& cell) { return !cell.error.empty(); });
    if (failed != grid_.cells.end()) marks.push_back("! " + printable(failed->error));
    if (isFolded_) marks.emplace_back("/a shows all");
    return marks.empty() ? "" : paint_(Style::Dim, fmt::format("  ({})", fmt::join(marks, "; "))) + "\n";
  }

  const Grid& grid_;
  GridStyle style_;
  const Painter& paint_;
  size_t lineWidth_;
  std::vector<std::string> texts_;
  size_t cellWidth_ = 1;
  size_t labelWidth_ = 0;
  size_t columns_ = 1;
  size_t rows_ = 1;
  bool isFolded_ = false;
};

}  // namespace

std::string drawGrid(const Grid& grid, GridStyle style, const Terminal& terminal) {
  if (grid.cells.empty()) return printable(grid.name + ": " + grid.typeName) + "\n";
  if (grid.shape.empty()) {
    const Value& value = *grid.cells.front().value;
    return printable(fmt::format("{}: {} = {}{}", grid.name, grid.typeName,
                                 value.isUnwritten() ? "unwritten" : formatValue(value, {style.letter}),
                                 grid.cells.front().changed ? " (changed since the last stop)" : "")) +
           "\n";
  }
  return GridDrawing(grid, style, terminal).draw();
}

}  // namespace clscope::debugger
