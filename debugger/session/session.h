#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>

#include "debugger/session/answers.h"
#include "debugger/values/format.h"
#include "runtime/launch/launch.h"

namespace clscope::debugger {

class Evaluator;
class KernelSource;
class Session;
struct Context;
struct DebuggedLaunch;
struct Hit;
struct PlacedFinding;
struct Position;

/// The user's side of a session: the prompt, or an editor.
class Front {
 public:
  virtual ~Front() = default;

  virtual Session& session() = 0;
  /// Called when the program ends.
  virtual void beforeExit() {}
  /// The time to change breakpoints while no kernel is stopped.
  virtual void beforeLaunch() {}
  /// Takes commands for as long as the session is stopped.
  virtual void interact(const Stop& stop) = 0;
  /// A sentence from the debugger.
  virtual void notify(const std::string& message) = 0;
  /// What a dprintf prints.
  virtual void print(const std::string& text) = 0;
};

/// The debugger. It answers with data, and throws std::runtime_error with one line for the user when it cannot.
/// Its methods are spread over this folder's files, as the headings say.
class Session {
 public:
  explicit Session(Front& front);
  ~Session();

  // session.cpp

  /// Runs a launch under the debugger, or returns nothing to let the runtime do it.
  std::optional<runtime::LaunchResult> run(const runtime::Launch& launch);
  /// Whether to stop at the entry of the next launch of a user's kernel. It also ends a detach().
  void stopAtNextLaunch(bool stop);
  bool isStopped() const;
  const runtime::Launch& launch() const;
  /// Lets the program run on without stops. Each dprintf goes on printing if `keepPrinting`.
  void detach(bool keepPrinting = false);
  /// Ends the process, once the findings that the user has seen are reported.
  [[noreturn]] void quit();
  /// Mentions the breakpoints that were never hit.
  void finish();

  // breakpoints.cpp

  const Breakpoint& addBreakpoint(Breakpoint breakpoint);
  const std::vector<Breakpoint>& breakpoints() const { return breakpoints_; }
  void deleteBreakpoint(unsigned number);
  void enableBreakpoint(unsigned number, bool enabled);
  void setCondition(unsigned number, const std::string& condition);

  // forwards.cpp. These return nothing once the launch has run to its end.

  enum class Stride { Into, Over };

  std::optional<Stop> resume();
  std::optional<Stop> step(Stride stride);
  std::optional<Stop> stepOut();
  /// To a line of the selected frame or, without one, to any line below the current one.
  std::optional<Stop> runUntil(const std::optional<SourceSpot>& spot);

  // backwards.cpp

  Stop stepBack(Stride stride);
  Stop resumeBack();
  /// The last write of an lvalue, if there was one in this launch.
  Past lastWrite(const std::string& expression);
  /// Its writes in this group, up to now.
  Past history(const std::string& expression);

  // group.cpp

  /// Goes to the time when this work-item is on the same line, for the same time, as the one in focus.
  Stop focus(const runtime::Size3& globalId);
  /// What is in focus now, and the way back to it.
  const Position& position() const;
  Stop detourTo(const Position& position);
  /// Goes to the other access of the last race.
  Stop otherSide();
  std::vector<ItemState> items();
  Grid across(const std::string& expression);
  std::vector<Grid> localMemory();

  // frames.cpp

  Whereabouts whereabouts();
  /// The kernel's frames, innermost first, then the host's.
  std::vector<Frame> frames();
  size_t selectedFrame() const;
  void selectFrame(size_t index);

  enum class Variables { Arguments, Locals };
  std::vector<NamedValue> variables(Variables which, size_t frame);

  struct Result {
    Value value;
    std::string printed;
    bool hadEffects;  ///< They were taken back.
  };
  Result evaluate(const std::string& expression);
  std::shared_ptr<const SourceType> typeOf(const std::string& expression);
  /// Evaluates an expression and keeps what it writes.
  void assign(const std::string& expression);
  /// `count` values of this type, at the address that a pointer, an array or an integer gives, and that address.
  std::pair<uintptr_t, Value> read(const Value& address, std::shared_ptr<const SourceType> type, uint64_t count);
  std::string format(const Value& value, char letter = 0);
  /// Says so if the value was never written.
  std::string formatWithRemark(const Value& value, char letter = 0);

  /// The lines of a file that the user edits; line 1 is at index 0.
  const std::vector<std::string>& fileLines(const std::string& file) const;
  std::optional<Location> resolve(const SourceSpot& spot);
  std::vector<std::string> functionNames();

 private:
  DebuggedLaunch& current() const;
  KernelSource& sourceOf(const runtime::Launch& launch);
  bool canDebug(KernelSource& source);
  std::optional<runtime::LaunchResult> debug(bool isUsers);
  std::optional<Stop> stopAtLaunch(bool isUsers);
  std::optional<runtime::LaunchResult> leave();
  std::optional<Stop> resumeUnasked();
  Position firstPoint();
  Position firstUsersPoint();
  Stop arrive(const Position& position, Stop::Reason reason);
  Whereabouts describe(const Position& position);

  Breakpoint& find(unsigned number);
  void resolveBreakpoint(Breakpoint& breakpoint, KernelSource& source);
  void bindWatchpoint(Breakpoint& watchpoint);
  void rearm();
  Stop stopAt(const Position& position, const Hit& hit);

  struct Search;
  Search searchGroup(Moment after, bool isPatient);
  Stop stopAt(const PlacedFinding& finding);
  Stop stopAfterInterrupt(Moment after);
  void printAt(const Event& event);
  /// Accepts the points at which a step from the selected frame ends, forwards or backwards.
  std::function<bool(PlaceId)> endsOfStep(Stride stride) const;
  std::optional<Stop> stepUntil(const std::function<bool(PlaceId)>& isTarget);
  void noteStep(const Position& position);
  std::set<compiler::ScopeId> functionsFrom(size_t frame) const;

  std::optional<Stop> lastHitIn(uint64_t group, Moment before);
  Past writesTo(const Value& target, Moment until, size_t keep);

  std::optional<Position> otherSideOfRace(bool onlyFromOneSide) const;
  std::vector<Grid::Cell> survey(const Position& position, size_t frame, const std::string& expression);
  Context context(size_t frame);

  Front& front_;
  std::unique_ptr<Evaluator> evaluator_;
  /// Each with the number of its last launch.
  std::map<const runtime::KernelCode*, std::pair<uint64_t, std::unique_ptr<KernelSource>>> sources_;
  std::vector<Breakpoint> breakpoints_;
  unsigned lastNumber_ = 0;
  std::set<std::string> shownFindings_;
  bool stopsAtNextLaunch_ = true;
  bool stopsAllowed_ = true;
  DebuggedLaunch* current_ = nullptr;
};

}  // namespace clscope::debugger
