#include "runtime/findings/symbolizer.h"

#include "recording/emulator.h"

namespace clscope::runtime {

std::vector<HostFrame> symbolize(const CodeAddress& address) {
  std::vector<HostFrame> frames;
  for (const recording::Frame& frame : recording::emulator().symbolize(address)) {
    frames.push_back({frame.file, frame.line, frame.function});
  }
  return frames;
}

}  // namespace clscope::runtime
