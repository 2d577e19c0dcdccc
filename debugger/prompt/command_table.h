#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "debugger/prompt/arguments.h"

namespace clscope::debugger {

class Console;
class Session;

/// A command is declared once. Running it, help and completion all read this.
struct Command {
  enum class Operand { Nothing, Expression, Spot, Command };

  std::string_view name;  ///< One word, or two as in "info locals".
  std::vector<std::string_view> aliases;
  std::string_view usage;
  std::string_view summary;
  std::string_view details;
  std::vector<std::string_view> examples;
  Operand operand = Operand::Nothing;
  /// What an empty line does after it.
  enum class Repeat { No, Whole, WithoutArguments } repeat = Repeat::No;
  bool needsStop = true;
  std::function<void(Session&, Arguments&, Console&)> run;

  std::string_view heading;  ///< The table sets it.
};

class CommandTable {
 public:
  /// All of the debugger's commands.
  static const CommandTable& standard();

  void beginGroup(std::string_view heading) { heading_ = heading; }
  void add(Command command);

  /// Consumes the command's name, which may be an alias or cut short. Throws std::runtime_error if it is not clear.
  const Command& find(std::string_view& line) const;
  /// False for a line that names no command, so that running it says so.
  bool needsStop(std::string_view line) const;
  /// The words that may follow a line that does not name a whole command yet.
  std::vector<std::string> nextWords(std::string_view line) const;

  std::string overview() const;
  static std::string help(const Command& command);

 private:
  std::string_view heading_;
  std::vector<Command> commands_;
};

/// 0 for an empty format. Throws std::runtime_error unless it is one of kFormatLetters.
char checkedFormatLetter(std::string_view format);

void addStopCommands(CommandTable& table);
void addMoveCommands(CommandTable& table);
void addGroupCommands(CommandTable& table);
void addValueCommands(CommandTable& table);
void addSourceCommands(CommandTable& table);

}  // namespace clscope::debugger
