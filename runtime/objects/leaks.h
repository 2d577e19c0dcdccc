#pragma once

namespace clscope::runtime {

/// Reports the objects and SVM blocks that the program has not released: one finding for each line that made some.
void reportLeaks();

}  // namespace clscope::runtime
