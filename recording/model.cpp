#include "recording/model.h"

#include "support/text.h"

namespace clscope::recording {

bool Selection::chooses(uint64_t number, const std::string& kernelName) const {
  return number >= first && (last == 0 || number <= last) && (kernel.empty() || matchesGlob(kernel, kernelName));
}

}  // namespace clscope::recording
