#pragma once

#include <map>
#include <string>
#include <vector>

#include "debugger/dap/connection.h"
#include "debugger/session/position.h"
#include "debugger/session/session.h"

namespace clscope::debugger {

/// Shows the work-items of the stopped group as the editor's threads. A thread's id is its linear local id plus one.
class Threads {
 public:
  explicit Threads(Session& session) : session_(session) {}

  /// Takes the session's position as the stop that all threads are seen from. Returns the id of the one in focus.
  int reset();
  /// Each is seen on the stop's line, as `item` would show it, whichever others were looked at before.
  void focus(int thread);
  /// Focuses the frame's thread and selects the frame. Returns false for one of the host's.
  bool select(int frameId);
  int selectedFrameId() const;

  Json list();
  Json stackTrace(const Json& arguments);
  /// The text of a program that is in no file.
  Json source(const Json& arguments) const;

 private:
  Json sourceOf(const std::string& file);

  Session& session_;
  int stopped_ = 0;
  std::map<int, Position> positions_;
  /// Those that are in no file; a source's reference is its index plus one.
  std::vector<std::string> texts_;
};

}  // namespace clscope::debugger
