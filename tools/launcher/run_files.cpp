#include "tools/launcher/run_files.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "recording/format/folder.h"
#include "support/output_file.h"
#include "support/paths.h"
#include "support/suppressions.h"
#include "support/text.h"
#include "support/trace.h"
#include "tools/launcher/run_environment.h"

namespace clscope::launcher {
namespace {

namespace fs = std::filesystem;

struct Output {
  std::string option;
  std::string pattern;

  std::string path() const { return expandOutputPath(pattern); }

  [[noreturn]] void refuse(std::string_view what) const {
    throw std::invalid_argument(
        fmt::format("--{}: {} is {}; name another file to write", option, displayPath(path()), what));
  }
};

bool isProgram(const fs::path& file) {
  std::string start(4, '\0');
  std::ifstream(file).read(start.data(), std::ssize(start));
  const std::string extension = lowerCase(file.extension().native());
  return start == "\177ELF" || start.starts_with("#!") || extension == ".py" || extension == ".cl";
}

bool isPartOfRecording(const fs::path& given) {
  std::error_code error;
  const fs::path file = fs::canonical(given, error);
  const fs::path folder = file.parent_path();
  const auto isRecording = [&](const fs::path& path) { return fs::exists(path / recording::kManifestName, error); };
  if (folder.filename() == recording::kContentsName && isRecording(folder.parent_path())) return true;
  const std::string name = file.filename();
  return isRecording(folder) &&
         (name == recording::kManifestName || (name.starts_with("process-") && name.ends_with(".jsonl")));
}

/// Every word that may name a file which the run reads.
std::vector<std::string> inputsOf(const Settings& settings, const Invocation& invocation) {
  std::vector<std::string> words = settings.suppressionFiles;
  for (const std::string& word : invocation.program) words.insert(words.end(), {word, word.substr(word.find('=') + 1)});
  for (const GivenFlag& flag : invocation.flags) {
    if (flag.name == "-x") words.push_back(flag.value);
  }
  return words;
}

/// In `clscope run --trace ./simulation 100`, a forgotten value leaves the program in the output's place.
void refuseInput(const Output& output, const std::vector<std::string>& inputs) {
  const fs::path file = output.path();
  std::error_code error;
  if (standardStreamAt(file.native()) || !fs::is_regular_file(file, error) || fs::is_empty(file, error)) return;
  if (isProgram(file)) output.refuse("a program");
  if (isPartOfRecording(file)) output.refuse("part of a recording");
  const auto isSame = [&](const std::string& input) { return fs::equivalent(file, input, error); };
  if (std::ranges::any_of(inputs, isSame)) output.refuse("an input of this run");
}

void refuseSharing(const Output& output, const Output& other) {
  std::error_code error;
  const fs::path file = fs::weakly_canonical(output.path(), error);
  if (error || standardStreamAt(output.path()) || fs::is_other(file, error)) return;
  if (file == fs::weakly_canonical(other.path(), error)) output.refuse("that of --" + other.option + " too");
}

}  // namespace

bool namesOneFile(const std::string& pattern) {
  return pattern.find("%p") == std::string::npos && pattern.find("%q") == std::string::npos;
}

void passOnSuppressions(const Settings& settings, const std::string& folder) {
  clearOption("suppressions");
  for (size_t index = 0; index < settings.suppressionFiles.size(); ++index) {
    const std::string& file = settings.suppressionFiles[index];
    const std::string text = readTextFile(file);
    parseSuppressions(text, displayPath(file));
    const std::string copy = fmt::format("{}/{}.supp", folder, index);
    OutputFile(copy, "").append(text);
    setOption("suppressions", copy);
  }
}

std::vector<FileDescriptor> prepareOutputs(const Settings& settings, const Invocation& invocation) {
  std::vector<Output> outputs{
      {"report", settings.reportFile}, {"log", settings.logFile}, {"trace", settings.traceFile}};
  std::erase_if(outputs, [](const Output& output) { return output.pattern.empty(); });
  const std::vector<std::string> inputs = inputsOf(settings, invocation);
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    refuseInput(*output, inputs);
    std::for_each(outputs.begin(), output, [&](const Output& other) { refuseSharing(*output, other); });
  }

  std::vector<FileDescriptor> pipes;
  for (const Output& output : outputs) {
    setOption(output.option, output.pattern);
    if (!namesOneFile(output.pattern)) continue;
    const std::string path = output.path();
    if (output.option == "trace") {
      createTrace(path, settings.statusFile);
      continue;
    }
    if (std::error_code error; !standardStreamAt(path) && fs::is_fifo(path, error)) {
      pipes.emplace_back(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    }
    OutputFile(path, settings.statusFile).append("");
  }
  return pipes;
}

}  // namespace clscope::launcher
