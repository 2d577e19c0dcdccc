#include "runtime/findings/symbolizer.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>

namespace clscope::runtime {

std::vector<HostFrame> symbolize(const CodeAddress& address) {
  static auto& symbolizer = *new llvm::symbolize::LLVMSymbolizer;
  auto inlined = symbolizer.symbolizeInlinedCode(address.file, {address.offset});
  if (!inlined) {
    llvm::consumeError(inlined.takeError());
    return {{.file = address.file}};
  }

  std::vector<HostFrame> frames;
  for (uint32_t index = 0; index < inlined->getNumberOfFrames(); ++index) {
    const llvm::DILineInfo& info = inlined->getFrame(index);
    frames.push_back({.file = info.Line != 0 ? info.FileName : address.file,
                      .line = info.Line,
                      .function = info.FunctionName != llvm::DILineInfo::BadString ? info.FunctionName : ""});
  }
  return frames;
}

}  // namespace clscope::runtime
