#include "runtime/launch/launch.h"

#include "runtime/checks/launch_checks.h"
#include "runtime/launch/engines.h"
#include "runtime/launch/kernel_code.h"
#include "runtime/launch/kernel_tiers.h"
#include "runtime/launch/launch_debugger.h"
#include "runtime/launch/profile.h"
#include "runtime/launch/stopwatch.h"
#include "runtime/launch/watchdog.h"
#include "support/terminal.h"

namespace clscope::runtime {
namespace {

LaunchDebugger* debugger = nullptr;

class LaunchRunner {
 public:
  LaunchRunner(const Launch& launch, ProfileSample& sample)
      : launch_(launch),
        sample_(sample),
        tiers_(*compiling([&] {
          return &launch.code->tiers(
              {.checked = launch.mode != Mode::Fast, .interruptible = settings().timeoutSeconds.has_value()});
        })),
        range_(tiers_.groupCutter().rangeFor(launch)) {}

  LaunchResult run() {
    if (tiers_.kernel()->options.checked) return runChecked();
    std::optional<Execution> execution(std::in_place, launch_, range_, tiers_.kernel());
    runInTier(execution, launch_, {}, /*isFirstRun=*/true);
    return execution->finish();
  }

 private:
  LaunchResult runChecked() {
    const Stopwatch stopwatch;
    const double preparingSeconds = sample_.compilingSeconds;
    const uint64_t items = volume(launch_.range.global);
    RaceSearch search = tiers_.raceExperience().searchFor(launch_.range);
    search.proof = tiers_.proofExperience().orderFor(items);
    std::optional<Execution> execution(std::in_place, launch_, range_, tiers_.kernel(), search);
    const ProofOutcome proof = execution->checks()->proofOutcome();
    runInTier(execution, launch_, search, /*isFirstRun=*/true);
    wasExact_ = execution->checks()->detectsRacesExactly();
    settleDoubts(*execution);
    LaunchResult result = execution->finish();

    tiers_.raceExperience().noteLaunch(*execution);
    if (proof.isSkipped && wasExact_) tiers_.proofExperience().neverSkip();
    const double seconds = stopwatch.seconds() - (sample_.compilingSeconds - preparingSeconds);
    tiers_.proofExperience().noteLaunch(proof, items, seconds,
                                        sample_.code || settings().engine == Engine::Interpreter);
    return result;
  }

  template <typename Step>
  std::invoke_result_t<Step> compiling(Step step) {
    const Stopwatch stopwatch;
    auto result = step();
    sample_.compilingSeconds += stopwatch.seconds();
    return result;
  }

  /// Runs it in the tier that suits it. A start that is taken back makes the execution anew.
  void runInTier(std::optional<Execution>& execution, const Launch& launch, const RaceSearch& search, bool isFirstRun) {
    if (settings().engine == Engine::Interpreter) return runInterpreted(execution.value(), tiers_);
    // A profile should show the code that a long run would get.
    const bool mayInterpret = settings().engine == Engine::Auto && !settings().profile;
    KernelTiers::Choice choice = compiling([&] { return tiers_.choose(*execution, mayInterpret); });
    if (!choice.code) {
      if (tryInterpreter(execution.value(), tiers_, choice.secondsToInterpret)) return;
      execution.emplace(launch, range_, tiers_.kernel(), search);
      choice = compiling([&] { return tiers_.choose(*execution, false); });
    }
    runCompiled(execution.value(), tiers_, choice, isFirstRun);
    if (isFirstRun) sample_.code = std::move(choice.code);
  }

  /// Runs the launch again on copies, each time looking more closely at the memory that may have a race.
  void settleDoubts(Execution& first) {
    std::optional<RaceSearch> search = first.checks()->doubts(first.workerChecks());
    if (search) first.earlyFindings().preview();
    for (bool mayStartSmall = !first.interrupted(); search;) {
      tiers_.raceExperience().noteDoubts(*search);
      const auto start =
          mayStartSmall ? first.checks()->searchInFirstGroups(*search, first.workerChecks()) : std::nullopt;
      if (start) {
        mayStartSmall = false;
        runAgain(first, *start, /*isLast=*/false);
        first.checks()->screenForOtherRaces(*search);
      }
      bool isLast = true;
      for (RaceSearch::Order& order : search->byObject) {
        // Each further run may hang for as long as the first did.
        if (first.interrupted() && order.scrutiny != Scrutiny::None) order.scrutiny = Scrutiny::Exact;
        isLast &= !isScreen(order.scrutiny);
      }
      search = runAgain(first, *search, isLast);
      if (!search && !wasCutShort_) search = first.checks()->searchInOrder();
    }
  }

  /// Gives the doubts that are left.
  std::optional<RaceSearch> runAgain(Execution& first, const RaceSearch& search, bool isLast) {
    const Launch copy = first.checks()->copyForSecondRun(isLast);
    std::optional<Execution> again(std::in_place, copy, range_, tiers_.kernel(), search);
    runInTier(again, copy, search, /*isFirstRun=*/false);
    again->earlyFindings().withdraw();
    first.checks()->adopt(*again->checks(), again->workerChecks());
    wasCutShort_ = again->interrupted();
    if (wasCutShort_ && !first.interrupted()) {
      printWarning("kernel '" + launch_.code->info().name + "' may have a race, but the search was cut short");
    }
    wasExact_ |= again->checks()->detectsRacesExactly();
    std::optional<RaceSearch> doubts = again->checks()->doubts(again->workerChecks());
    if (doubts) doubts->racingSites = search.racingSites;
    return doubts;
  }

  const Launch& launch_;
  ProfileSample& sample_;
  KernelTiers& tiers_;
  const NDRange range_;
  bool wasCutShort_ = false;  ///< The latest second run.
  bool wasExact_ = false;     ///< Whether any run looked for races exactly.
};

}  // namespace

void installDebugger(LaunchDebugger& installed) { debugger = &installed; }

LaunchResult runLaunch(const Launch& launch) {
  if (volume(launch.range.global) == 0) return {};
  if (launch.mode == Mode::Debug && debugger != nullptr) {
    const DefaultFloatMode floatMode;
    if (std::optional<LaunchResult> result = debugger->run(launch)) return std::move(*result);
  }
  ProfileSample sample;
  const Stopwatch stopwatch;
  LaunchResult result = LaunchRunner(launch, sample).run();
  if (settings().profile) {
    sample.seconds = stopwatch.seconds();
    addToProfile(*launch.code, sample);
  }
  Watch::forwardInterrupt();
  return result;
}

}  // namespace clscope::runtime
