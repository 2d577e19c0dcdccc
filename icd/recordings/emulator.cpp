#include "recording/emulator.h"

#include <algorithm>
#include <filesystem>

#include "compiler/debug/parameter_types.h"
#include "compiler/frontend/main_text.h"
#include "compiler/frontend/run_clang.h"
#include "icd/dispatch.h"
#include "icd/handles.h"
#include "icd/recordings/replayed_host.h"
#include "icd/recordings/type_layout.h"
#include "runtime/findings/symbolizer.h"
#include "runtime/launch/mode.h"
#include "runtime/memory/new_memory.h"
#include "support/scope_exit.h"

namespace clscope::icd {
namespace {

using compiler::kHeaderDirectory;
using recording::File;

std::span<const std::byte> bytesOf(std::string_view text) { return std::as_bytes(std::span(text)); }

compiler::TranslationUnit translationUnit(const recording::Unit& unit, size_t index) {
  compiler::TranslationUnit result{
      {compiler::mainFileName(index), compiler::mainText(unit.source)}, unit.options, unit.folder, {}};
  for (const File& file : unit.includes) result.includes.push_back({file.path, file.text});
  for (const File& file : unit.headers)
    result.includes.push_back({std::string(kHeaderDirectory) + file.path, file.text});
  return result;
}

recording::Unit recordedUnit(const compiler::TranslationUnit& unit) {
  recording::Unit result{unit.main.text, unit.options, unit.workingDirectory, {}, {}};
  for (const auto& [name, text] : unit.includes) {
    if (name.starts_with(kHeaderDirectory)) {
      result.headers.push_back({name.substr(kHeaderDirectory.size()), text});
    } else {
      result.includes.push_back({(std::filesystem::path(result.folder) / name).lexically_normal(), text});
    }
  }
  return result;
}

class ThisEmulator final : public recording::Emulator {
 public:
  const cl_icd_dispatch& calls() override { return dispatchTable(); }
  cl_platform_id platform() override { return handleOf(thePlatform()); }

  std::vector<recording::Frame> symbolize(const CodeAddress& address) override {
    std::vector<recording::Frame> frames;
    for (const auto& [file, line, function] : runtime::symbolize(address)) frames.push_back({file, line, function});
    return frames;
  }

  std::vector<recording::Parameter> parametersOf(const recording::Program& program,
                                                 const std::string& kernel) override {
    const auto built = compiler::Program::fromBinary(bytesOf(binaryOf(program))).program;
    if (!built) return {};
    compiler::TypeTable table;
    const std::vector<const compiler::SourceType*> types = compiler::parameterTypes(*built, kernel, table);
    const auto info = std::ranges::find(built->kernels(), kernel, &compiler::KernelInfo::name);
    if (info == built->kernels().end() || info->arguments.size() != types.size()) return {};

    std::vector<recording::Parameter> parameters;
    for (const compiler::SourceType* type : types) {
      const bool isPointer = type->kind == compiler::SourceType::Kind::Pointer;
      parameters.push_back({info->arguments[parameters.size()].name, layoutOf(isPointer ? *type->element : *type)});
    }
    return parameters;
  }

  std::vector<recording::Unit> unitsOf(std::string_view binary) override {
    std::vector<recording::Unit> units;
    if (const auto recipe = compiler::Recipe::decode(bytesOf(binary))) {
      std::ranges::transform(recipe->units, std::back_inserter(units), recordedUnit);
    }
    return units;
  }

  std::vector<std::string> includesOf(const recording::Unit& unit) override {
    std::vector<compiler::SourceFile> headers;
    headers.reserve(unit.headers.size());
    for (const File& header : unit.headers) headers.push_back({header.path, header.text});
    const auto compiled = compiler::Program::compile(unit.source, unit.options, headers).program;
    if (!compiled) return {};
    std::vector<std::string> names;
    for (const compiler::SourceFile& file : std::span(compiled->sources()).subspan(1)) {
      if (!file.name.starts_with(kHeaderDirectory)) names.push_back(file.name);
    }
    return names;
  }

  std::string binaryOf(const recording::Program& program) override {
    compiler::Recipe recipe;
    for (const recording::Unit& unit : program.units)
      recipe.units.push_back(translationUnit(unit, recipe.units.size()));
    const std::vector<std::byte> binary = recipe.encode();
    return {reinterpret_cast<const char*>(binary.data()), binary.size()};
  }

  std::string buildLogOf(std::string_view binary) override {
    return compiler::Program::fromBinary(bytesOf(binary)).log;
  }

  void zeroNewMemory() override { runtime::isNewMemoryZeroed = true; }

  void runUnchecked(const std::function<void()>& action) override {
    const std::optional<Mode> previous = runtime::overrideMode(Mode::Fast);
    const ScopeExit restore([&] { runtime::overrideMode(previous); });
    action();
  }

  void beginReplay(const std::vector<const recording::Launch*>& launches, const std::string& rerun) override {
    runtime::recordedHost = &host_.emplace(launches, rerun);
  }

  void standIn(const recording::Launch& launch, const std::shared_ptr<const recording::Stack>& stack) override {
    host_->standIn(launch, stack);
  }

 private:
  std::optional<ReplayedHost> host_;
};

}  // namespace
}  // namespace clscope::icd

extern "C" [[gnu::visibility("default")]] clscope::recording::Emulator* clscope_emulator() {
  static auto* const kEmulator = new clscope::icd::ThisEmulator;
  return kEmulator;
}
