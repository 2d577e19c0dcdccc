#include "icd/info.h"

#include "support/settings.h"

namespace clscope::icd {

void writeAnswer(const Answer& answer, const InfoOutput& output) {
  if (output.value != nullptr) {
    require(output.capacity >= answer.size(), CL_INVALID_VALUE, "param_value_size is {}, but the answer has {} bytes",
            output.capacity, answer.size());
    answer.copy(static_cast<char*>(output.value), answer.size());
  }
  if (output.size != nullptr) *output.size = answer.size();
}

bool deviceHasVersion(unsigned version) { return version <= settings().clVersion; }

}  // namespace clscope::icd
