#include "runtime/objects/leaks.h"

#include <fmt/core.h>

#include <map>
#include <tuple>

#include "runtime/findings/finding.h"
#include "runtime/memory/svm.h"
#include "runtime/objects/handle.h"

namespace clscope::runtime {
namespace {

struct Leak {
  std::string what;
  std::string releaseCall;
  HostStack createdAt;
};

std::string releaseCallFor(ObjectType type) {
  switch (type) {
    case ObjectType::Context: return "clReleaseContext";
    case ObjectType::Queue: return "clReleaseCommandQueue";
    case ObjectType::Event: return "clReleaseEvent";
    case ObjectType::Sampler: return "clReleaseSampler";
    case ObjectType::Program: return "clReleaseProgram";
    case ObjectType::Kernel: return "clReleaseKernel";
    default: return "clReleaseMemObject";
  }
}

std::vector<Leak> findLeaks() {
  std::vector<Leak> leaks;
  for (const HandleHistory& handle : unreleasedHandles()) {
    leaks.push_back({handleTypeName(handle.type), releaseCallFor(handle.type), handle.createdAt});
  }
  for (const auto& block : liveSvmBlocks()) leaks.push_back({"SVM block", "clSVMFree", block->createdAt});
  return leaks;
}

}  // namespace

void reportLeaks() {
  std::map<std::tuple<std::string, unsigned, std::string>, Finding> findings;
  for (const Leak& leak : findLeaks()) {
    const Location location = locate(leak.createdAt);
    const Finding first{.kind = FindingKind::Leak,
                        .detail = leak.what,
                        .hint = fmt::format("call {} once for each reference", leak.releaseCall),
                        .location = location,
                        .hostStack = leak.createdAt,
                        .count = 0};
    ++findings.try_emplace({location.file, location.line, leak.what}, first).first->second.count;
  }
  for (auto& [place, finding] : findings) {
    finding.message = finding.count == 1
                          ? fmt::format("the {} made here is never released", finding.detail)
                          : fmt::format("{} {}s made here are never released", finding.count, finding.detail);
    report(finding);
  }
}

}  // namespace clscope::runtime
