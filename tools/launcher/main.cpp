#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <exception>
#include <iostream>
#include <map>

#include "support/terminal.h"
#include "tools/launcher/commands.h"
#include "tools/launcher/doctor/questions.h"

namespace clscope::launcher {
namespace {

constexpr std::string_view kGdbCommandFlag = "-ex";

/// CLI11 gives a name of several letters two dashes.
std::string parserName(const std::string& word) { return word == kGdbCommandFlag ? '-' + word : word; }
std::string typedName(const std::string& name) { return name == "--ex" ? name.substr(1) : name; }

class HelpFormatter : public CLI::Formatter {
 public:
  explicit HelpFormatter(std::string usage) : usage_(std::move(usage)) { column_width(36); }

  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return "\nUsage: clscope " + usage_ + '\n';
  }
  std::string make_option_name(const CLI::Option* option, bool /*isPositional*/) const override {
    return typedName(option->get_name(false, true));
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_expected_min() == 0 ? "" : ' ' + option->get_type_name();
  }

 private:
  std::string usage_;
};

std::string examplesText(std::span<const std::string> examples) {
  std::string text = "Examples:";
  for (const std::string& example : examples) text += "\n  " + example;
  return text;
}

void addCommand(CLI::App& app, const Command& command) {
  CLI::App* parser = app.add_subcommand(command.name, command.summary)->prefix_command(!command.takesFolders);
  parser->group("Commands");
  parser->formatter(std::make_shared<HelpFormatter>(command.name + ' ' + command.arguments));
  parser->footer(examplesText(command.examples));
  for (const Flag& flag : command.flags) {
    CLI::Option* option = flag.valueName.empty() ? parser->add_flag(flag.name)
                                                 : parser->add_option(parserName(flag.name))->type_name(flag.valueName);
    option->description(flag.help)->group(flag.heading)->take_all();
  }
}

/// `words` is the whole command line, of which the parser saw those before `separator`.
Invocation invocationOf(const Command& command, const CLI::App& parser, std::span<const std::string> words,
                        size_t separator) {
  Invocation invocation;
  std::map<const CLI::Option*, size_t> uses;
  for (const CLI::Option* option : parser.parse_order()) {
    const std::string& value = option->results().at(uses[option]++);
    if (value.starts_with("--"))
      throw std::invalid_argument(typedName(option->get_name()) + " needs a value before " + value);
    invocation.flags.push_back(
        {typedName(option->get_name()), option->get_expected_min() == 0 && value == "true" ? "1" : value});
  }

  const std::vector<std::string> rest = parser.remaining();
  for (const std::string& word : std::span(rest).first(command.takesFolders || rest.empty() ? rest.size() : 1)) {
    if (!word.starts_with('-')) continue;
    throw std::invalid_argument("unknown option " + word + "; see 'clscope " + command.name + " --help'");
  }
  if (command.takesFolders) invocation.program = rest;
  const bool startsAtSeparator = command.takesFolders || rest.empty();
  const auto program =
      words.subspan(startsAtSeparator ? std::min(separator + 1, words.size()) : separator - rest.size());
  invocation.program.insert(invocation.program.end(), program.begin(), program.end());
  return invocation;
}

int dispatch(const std::vector<std::string>& words) {
  if (words.size() == 3 && words[0] == kAnswerFlag) return answerQuestion(words[1], words[2]);

  CLI::App app("clscope: " + std::string(kSummary), "clscope");
  app.formatter(std::make_shared<HelpFormatter>("COMMAND [OPTIONS] -- PROGRAM ARGS..."));
  app.set_version_flag("--version", "clscope " CLSCOPE_VERSION);
  app.require_subcommand(0, 1)->allow_extras();
  std::vector<std::string> examples;
  for (const Command& command : commands()) {
    addCommand(app, command);
    examples.push_back(command.examples.front());
  }
  app.footer(examplesText(examples) + "\n\nSee 'clscope COMMAND --help' for a command's options.");

  const size_t separator = std::ranges::find(words, "--") - words.begin();
  std::vector<std::string> reversed;
  for (size_t index = separator; index > 0; --index) reversed.push_back(parserName(words[index - 1]));
  try {
    app.parse(reversed);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }

  if (app.remaining_size() != 0) {
    throw std::invalid_argument("'" + app.remaining().front() + "' is not a command; see 'clscope --help'");
  }
  for (const Command& command : commands()) {
    const CLI::App& parser = *app.get_subcommand(command.name);
    if (parser.parsed()) return command.run(invocationOf(command, parser, words, separator));
  }
  std::cerr << app.help();
  return kTroubleStatus;
}

}  // namespace
}  // namespace clscope::launcher

int main(int argc, char** argv) {
  try {
    return clscope::launcher::dispatch({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    clscope::printError(error.what());
    return clscope::launcher::kTroubleStatus;
  }
}
