#include "debugger/dap/threads.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/findings/text_form.h"

namespace clscope::debugger {
namespace {

constexpr int kFrameIdsPerThread = 1024;

int threadAt(const Position& position) { return static_cast<int>(position.item) + 1; }

}  // namespace

int Threads::reset() {
  stopped_ = threadAt(session_.position());
  positions_ = {{stopped_, session_.position()}};
  return stopped_;
}

void Threads::focus(int thread) {
  if (thread == threadAt(session_.position())) return;
  if (const auto known = positions_.find(thread); known != positions_.end()) {
    session_.detourTo(known->second);
    return;
  }
  const runtime::NDRange& range = session_.launch().range;
  const runtime::Size3 group = session_.whereabouts().workItem.group;
  if (thread < 1 || static_cast<uint64_t>(thread) > runtime::volume(range.groupSize(group))) {
    throw std::runtime_error(fmt::format("there is no thread {}", thread));
  }
  session_.detourTo(positions_.at(stopped_));
  session_.focus(range.workItem(group, thread - 1).global);
  positions_[thread] = session_.position();
}

bool Threads::select(int frameId) {
  focus(frameId / kFrameIdsPerThread);
  const size_t index = frameId % kFrameIdsPerThread;
  const std::vector<Frame> frames = session_.frames();
  if (index >= frames.size()) throw std::runtime_error(fmt::format("there is no frame {}", frameId));
  if (!frames[index].isHost) session_.selectFrame(index);
  return !frames[index].isHost;
}

int Threads::selectedFrameId() const {
  return threadAt(session_.position()) * kFrameIdsPerThread + static_cast<int>(session_.selectedFrame());
}

Json Threads::list() {
  const runtime::NDRange& range = session_.launch().range;
  const runtime::Size3 group = session_.whereabouts().workItem.group;
  Json threads = Json::array();
  for (uint64_t item = 0; item < runtime::volume(range.groupSize(group)); ++item) {
    threads.push_back(
        {{"id", item + 1}, {"name", "work-item " + runtime::formatId(range.workItem(group, item).global)}});
  }
  return {{"threads", threads}};
}

Json Threads::stackTrace(const Json& arguments) {
  const int thread = arguments.at("threadId");
  focus(thread);
  const std::vector<Frame> frames = session_.frames();
  const size_t first = arguments.value("startFrame", 0U);
  const size_t levels = arguments.value("levels", 0U);
  Json list = Json::array();
  for (size_t index = first; index < frames.size() && (levels == 0 || list.size() < levels); ++index) {
    const Frame& frame = frames[index];
    Json entry{{"id", thread * kFrameIdsPerThread + static_cast<int>(index)},
               {"name", frame.function},
               {"line", frame.location.line},
               {"column", std::max(frame.location.column, 1U)},
               {"presentationHint", frame.isHost ? "subtle" : "normal"}};
    if (frame.location.line != 0) entry["source"] = sourceOf(frame.location.file);
    list.push_back(entry);
  }
  return {{"stackFrames", list}, {"totalFrames", frames.size()}};
}

Json Threads::sourceOf(const std::string& file) {
  if (file.starts_with('/')) return {{"name", file.substr(file.rfind('/') + 1)}, {"path", file}};
  const std::string text = fmt::format("{}\n", fmt::join(session_.fileLines(file), "\n"));
  const size_t index = std::ranges::find(texts_, text) - texts_.begin();
  if (index == texts_.size()) texts_.push_back(text);
  return {{"name", file}, {"sourceReference", index + 1}};
}

Json Threads::source(const Json& arguments) const {
  const size_t reference = arguments.at("sourceReference");
  if (reference == 0 || reference > texts_.size()) throw std::runtime_error("there is no such source");
  return {{"content", texts_[reference - 1]}, {"mimeType", "text/x-c"}};
}

}  // namespace clscope::debugger
