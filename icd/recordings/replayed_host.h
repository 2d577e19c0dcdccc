#pragma once

#include <map>
#include <set>

#include "recording/model.h"
#include "runtime/findings/recorded_host.h"

namespace clscope::icd {

/// Answers for the host program from a recording.
class ReplayedHost final : public runtime::RecordedHost {
 public:
  ReplayedHost(const std::vector<const recording::Launch*>& launches, std::string rerun);

  void standIn(const recording::Launch& launch, const std::shared_ptr<const recording::Stack>& stack);

  uint64_t launchNumber() const override { return launch_->number; }
  std::shared_ptr<const runtime::HostStack::Capture> stack() const override { return stack_; }
  std::vector<runtime::SourceCandidate> sourceCandidates() const override;
  std::optional<std::string> findFile(const std::string& name) const override;
  std::vector<std::string> lines(const std::string& path) const override;
  bool isLibraryFile(const std::string& path) const override { return libraryFiles_.contains(path); }
  const std::string& rerun() const override { return rerun_; }

 private:
  void learn(const recording::Stack* stack);
  void learn(const recording::Program& program);
  const recording::File* fileAt(const std::string& path) const;

  std::string rerun_;
  std::set<const void*> learnt_;
  std::set<std::string> libraryFiles_;
  /// The lines on any stack, by file and number.
  std::map<std::string, std::map<uint32_t, std::string>> callLines_;
  const recording::Launch* launch_ = nullptr;
  std::shared_ptr<const runtime::HostStack::Capture> stack_;
};

}  // namespace clscope::icd
