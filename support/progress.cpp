#include "support/progress.h"

#include <unistd.h>

#include "support/terminal.h"
#include "support/text.h"

namespace clscope {

bool Progress::isDue() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return false;
  next_ = now + std::chrono::seconds(5);
  return true;
}

bool Progress::isWanted() { return tcgetpgrp(STDERR_FILENO) == getpgrp(); }

void Progress::show(std::string_view text) {
  if (isWanted()) writeAll(STDERR_FILENO, "clscope: " + printable(text) + '\n');
}

}  // namespace clscope
