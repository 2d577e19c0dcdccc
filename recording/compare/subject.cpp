#include "recording/compare/subject.h"

#include <fmt/core.h>

#include <algorithm>

namespace clscope::recording {
namespace {

bool leadsTo(const Argument& argument, size_t memory) {
  return argument.kind == ArgumentKind::Memory && argument.memory == memory;
}

}  // namespace

std::optional<size_t> argumentFor(const Launch& launch, size_t memory) {
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    if (leadsTo(launch.arguments[index], memory)) return index;
  }
  return std::nullopt;
}

std::string argumentName(const Launch& launch, size_t argument) {
  const std::string& name = launch.arguments[argument].name;
  return name.empty() ? fmt::format("argument {}", argument) : name;
}

std::string memoryName(const Launch& launch, size_t memory) {
  const std::optional<size_t> argument = argumentFor(launch, memory);
  return argument ? argumentName(launch, *argument) : fmt::format("SVM block {}", memory);
}

Subject Subjects::ofArgument(const Launch& launch, size_t argument) {
  const Argument& given = launch.arguments[argument];
  Subject subject{
      .name = argumentName(launch, argument), .isArray = given.kind == ArgumentKind::Memory, .origin = given.offset};
  if (subject.isArray) subject.image = launch.memory[given.memory].image;
  if (const auto known = subject.image ? pixelLayout(*subject.image) : builtinLayout(given.type)) {
    subject.layout = *known;
  } else if (!launch.program->units.empty()) {
    const auto [entry, isNew] = parameters_.try_emplace({launch.program.get(), launch.kernel});
    if (isNew) entry->second = emulator().parametersOf(*launch.program, launch.kernel);
    if (argument < entry->second.size()) {
      subject.name = entry->second[argument].name;
      subject.layout = entry->second[argument].layout;
    }
  }
  if (!subject.isArray && subject.layout.size != given.bytes.size()) return {.name = subject.name};
  return subject;
}

std::vector<Subject> Subjects::ofMemory(const Launch& launch, size_t memory) {
  std::vector<Subject> subjects;
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    if (leadsTo(launch.arguments[index], memory)) subjects.push_back(ofArgument(launch, index));
  }
  if (subjects.empty()) return {{.name = memoryName(launch, memory)}};
  for (Subject& subject : subjects) {
    for (const Subject& other : subjects) {
      if (other.origin < subject.origin) subject.bytes.begin = subject.origin;
      if (other.origin > subject.origin) subject.bytes.end = std::min(subject.bytes.end, other.origin);
    }
  }
  return subjects;
}

}  // namespace clscope::recording
