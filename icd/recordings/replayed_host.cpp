#include "icd/recordings/replayed_host.h"

#include <algorithm>
#include <filesystem>

#include "support/text.h"

namespace clscope::icd {
namespace {

using recording::File;
using recording::Frame;
using recording::Stack;
using runtime::SourceCandidate;

/// No source file is longer, and a damaged recording must not ask for more.
constexpr uint32_t kMaxLine = 1U << 22U;

class RecordedCapture final : public runtime::HostStack::Capture {
 public:
  explicit RecordedCapture(std::shared_ptr<const Stack> stack) : stack_(std::move(stack)) {}

  std::vector<runtime::HostFrame> frames() const override {
    std::vector<runtime::HostFrame> frames;
    frames.reserve(stack_->frames.size());
    for (const Frame& frame : stack_->frames) frames.push_back({frame.file, frame.line, frame.function});
    return frames;
  }

 private:
  std::shared_ptr<const Stack> stack_;
};

unsigned callLineIn(const Stack* stack, const std::string& path) {
  if (stack == nullptr) return 0;
  const auto frame = std::ranges::find(stack->frames, path, &Frame::file);
  return frame != stack->frames.end() ? frame->line : 0;
}

}  // namespace

ReplayedHost::ReplayedHost(const std::vector<const recording::Launch*>& launches, std::string rerun)
    : rerun_(std::move(rerun)), launch_(launches.front()) {
  for (const recording::Launch* launch : launches) {
    learn(*launch->program);
    learn(launch->stack.get());
    for (const recording::Memory& memory : launch->memory) {
      learn(memory.createdAt.get());
      if (memory.parent) learn(memory.parent->createdAt.get());
    }
  }
}

void ReplayedHost::learn(const Stack* stack) {
  if (stack == nullptr || !learnt_.insert(stack).second) return;
  for (const Frame& frame : stack->frames) {
    if (frame.isLibrary) libraryFiles_.insert(frame.file);
    if (frame.line != 0 && frame.line <= kMaxLine && !frame.text.empty())
      callLines_[frame.file][frame.line] = frame.text;
  }
}

void ReplayedHost::learn(const recording::Program& program) {
  if (!learnt_.insert(&program).second) return;
  learn(program.builtAt.get());
  const auto learnFiles = [&](const std::vector<File>& files) {
    for (const File& file : files) {
      if (file.isLibrary) libraryFiles_.insert(file.path);
    }
  };
  learnFiles(program.origins);
  for (const recording::Unit& unit : program.units) learnFiles(unit.includes);
}

void ReplayedHost::standIn(const recording::Launch& launch, const std::shared_ptr<const Stack>& stack) {
  launch_ = &launch;
  stack_ = stack ? std::make_shared<const RecordedCapture>(stack) : nullptr;
}

std::vector<SourceCandidate> ReplayedHost::sourceCandidates() const {
  using enum SourceCandidate::Origin;
  std::vector<SourceCandidate> candidates;
  for (const File& file : launch_->program->origins) {
    const unsigned callLine = callLineIn(launch_->program->builtAt.get(), file.path);
    const auto usersOrigin = callLine != 0 ? Stack : Likely;
    candidates.push_back({file.path, file.isLibrary ? Library : usersOrigin, callLine, lines(file.path)});
  }
  return candidates;
}

const File* ReplayedHost::fileAt(const std::string& path) const {
  const auto findIn = [&](const std::vector<File>& files) {
    const auto found = std::ranges::find(files, path, &File::path);
    return found != files.end() ? &*found : nullptr;
  };
  for (const recording::Unit& unit : launch_->program->units) {
    if (const File* include = findIn(unit.includes)) return include;
  }
  return findIn(launch_->program->origins);
}

std::optional<std::string> ReplayedHost::findFile(const std::string& name) const {
  for (const recording::Unit& unit : launch_->program->units) {
    std::string path = (std::filesystem::path(unit.folder) / name).lexically_normal();
    if (fileAt(path) != nullptr) return path;
  }
  return std::nullopt;
}

std::vector<std::string> ReplayedHost::lines(const std::string& path) const {
  std::vector<std::string> lines;
  if (const File* file = fileAt(findFile(path).value_or(path))) {
    for (const std::string_view line : splitLines(file->text)) lines.emplace_back(line);
  }
  if (const auto calls = callLines_.find(path); calls != callLines_.end()) {
    lines.resize(std::max<size_t>(lines.size(), calls->second.rbegin()->first));
    for (const auto& [number, text] : calls->second) {
      if (lines[number - 1].empty()) lines[number - 1] = text;
    }
  }
  return lines;
}

}  // namespace clscope::icd
