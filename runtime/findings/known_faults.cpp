#include "runtime/findings/known_faults.h"

#include <algorithm>

#include "runtime/findings/suppressing.h"

namespace clscope::runtime {
namespace {

// In the form of a suppressions file.
constexpr std::string_view kKnownFaults = R"(
# The scan's first work-item reads global memory that the others wrote, after a barrier with only the local fence.
data-race detail=wrong-fence kernel=*_lev[12] file=pyopencl/scan.py
# In a partly filled group a segmented scan branches on flags that it never wrote, then drops the result.
uninitialized-value detail=branch kernel=*_lev[12] message=*l_segment_start_flags* file=pyopencl/scan.py
)";

}  // namespace

std::span<const Suppression> knownFaults() {
  static const auto& suppressions = *new std::vector(parseSuppressions(kKnownFaults, "<known faults>"));
  return suppressions;
}

bool isKnownFault(const Finding& finding) {
  const auto isUsers = [](const RelatedPlace& place) {
    return place.location.line != 0 && !isPyopenclFile(place.location.file);
  };
  return matchesAny(knownFaults(), finding) && isPyopenclFile(finding.location.file) &&
         std::ranges::none_of(finding.related, isUsers);
}

}  // namespace clscope::runtime
