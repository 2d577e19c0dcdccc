#include "debugger/prompt/command_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include "debugger/prompt/console.h"
#include "support/text.h"

namespace clscope::debugger {
namespace {

std::string_view takeName(std::string_view& line) {
  line = trim(line);
  const size_t length = line.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_?");
  const std::string_view name = line.substr(0, length);
  line.remove_prefix(name.size());
  return name;
}

std::string_view firstWord(std::string_view name) { return name.substr(0, name.find(' ')); }
std::string_view secondWord(std::string_view name) { return trim(name.substr(firstWord(name).size())); }

/// The one of `words` that `typed` is, or else is the start of.
std::string_view choose(std::string_view typed, const std::set<std::string_view>& words, std::string_view parent) {
  if (words.contains(typed)) return typed;
  std::vector<std::string_view> matches;
  std::ranges::copy_if(words, std::back_inserter(matches),
                       [&](std::string_view each) { return each.starts_with(typed); });
  if (matches.size() == 1) return matches.front();
  const std::string name(trim(fmt::format("{} {}", parent, typed)));
  if (matches.empty()) throw std::runtime_error(fmt::format("unknown command '{}'; try 'help'", name));
  throw std::runtime_error(
      fmt::format("'{}' {}: {}", name, typed.empty() ? "needs one of" : "is ambiguous", fmt::join(matches, ", ")));
}

void addGeneralCommands(CommandTable& table) {
  table.beginGroup("Other");
  table.add({.name = "echo",
             .usage = "[TEXT]",
             .summary = "Print a line, as a heading in a script's output.",
             .examples = {"echo after the barrier"},
             .needsStop = false,
             .run = [](Session&, Arguments& arguments, Console& console) {
               console.line(arguments.empty() ? "" : arguments.expression());
             }});
  table.add({.name = "help",
             .aliases = {"h", "?"},
             .usage = "[COMMAND]",
             .summary = "List the commands, or explain one.",
             .examples = {"help break"},
             .operand = Command::Operand::Command,
             .needsStop = false,
             .run = [](Session&, Arguments& arguments, Console& console) {
               if (arguments.empty()) return console.write(CommandTable::standard().overview());
               const std::string topic = arguments.expression();
               std::string_view line = topic;
               console.write(CommandTable::help(CommandTable::standard().find(line)));
             }});
}

}  // namespace

const CommandTable& CommandTable::standard() {
  static const CommandTable& table = *[] {
    auto* all = new CommandTable;
    addStopCommands(*all);
    addMoveCommands(*all);
    addGroupCommands(*all);
    addValueCommands(*all);
    addSourceCommands(*all);
    addGeneralCommands(*all);
    return all;
  }();
  return table;
}

void CommandTable::add(Command command) {
  command.heading = heading_;
  commands_.push_back(std::move(command));
}

const Command& CommandTable::find(std::string_view& line) const {
  const std::string_view whole = trim(line);
  std::string_view typed = takeName(line);
  if (typed.empty()) typed = whole;
  const auto named = [&](std::string_view name) {
    return std::ranges::find_if(commands_, [&](const Command& each) {
      return each.name == name || std::ranges::count(each.aliases, name) != 0;
    });
  };
  if (const auto command = named(typed); command != commands_.end()) return *command;

  std::set<std::string_view> words;
  for (const Command& command : commands_) words.insert(firstWord(command.name));
  const std::string_view first = typed == "i" ? "info" : choose(typed, words, "");
  if (const auto command = named(first); command != commands_.end()) return *command;

  typed = takeName(line);
  if (const auto command = named(fmt::format("{} {}", first, typed)); command != commands_.end()) return *command;
  words.clear();
  for (const Command& command : commands_) {
    if (firstWord(command.name) == first) words.insert(secondWord(command.name));
  }
  return *named(fmt::format("{} {}", first, choose(typed, words, first)));
}

bool CommandTable::needsStop(std::string_view line) const {
  try {
    return find(line).needsStop;
  } catch (const std::runtime_error&) {
    return false;
  }
}

std::vector<std::string> CommandTable::nextWords(std::string_view line) const {
  const std::string_view typed = takeName(line);
  std::vector<std::string> words;
  for (const Command& command : commands_) {
    if (line.empty()) {
      words.emplace_back(firstWord(command.name));
    } else if (firstWord(command.name).starts_with(typed) && !secondWord(command.name).empty()) {
      words.emplace_back(secondWord(command.name));
    }
  }
  return words;
}

std::string CommandTable::overview() const {
  std::string text;
  std::string_view heading;
  for (const Command& command : commands_) {
    if (std::exchange(heading, command.heading) != command.heading) text += fmt::format("{}:\n", heading);
    text += fmt::format("  {:<18}{}\n", command.name, command.summary);
  }
  return text + "'help COMMAND' says more. A name may be cut short, and Enter repeats a step.\n";
}

std::string CommandTable::help(const Command& command) {
  std::string text = fmt::format("{}\n{}\n", trim(fmt::format("{} {}", command.name, command.usage)), command.summary);
  if (!command.details.empty()) text += fmt::format("{}\n", command.details);
  if (!command.aliases.empty()) text += fmt::format("Also: {}\n", fmt::join(command.aliases, ", "));
  if (!command.examples.empty()) text += fmt::format("Examples:\n  {}\n", fmt::join(command.examples, "\n  "));
  return text;
}

}  // namespace clscope::debugger
