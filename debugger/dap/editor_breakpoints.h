#pragma once

#include <string>
#include <vector>

#include "debugger/dap/threads.h"

namespace clscope::debugger {

/// The session's breakpoints that came from the editor. Each request replaces one whole set of them.
class EditorBreakpoints {
 public:
  EditorBreakpoints(Session& session, Threads& threads, Connection& connection)
      : session_(session), threads_(threads), connection_(connection) {}

  Json setInSource(const Json& arguments);
  Json setOnFunctions(const Json& arguments);
  Json setOnData(const Json& arguments);
  /// For an expression in the selected frame.
  Json dataInfo(const std::string& expression) const;

  /// Tells the editor of those that the session has since moved to a line with code.
  void announceMoves();
  /// The editor's ids for the session's breakpoint.
  Json idsOf(const Breakpoint& breakpoint) const;

 private:
  struct Entry {
    std::string set;
    Json request;  ///< The editor's description, with the adapter's id.
    unsigned number = 0;
    unsigned announcedLine = 0;
  };

  using Maker = std::function<Breakpoint(const Json& request)>;
  Json replace(const std::string& set, const Json& arguments, const Maker& make);
  const Breakpoint* find(unsigned number) const;
  Json describe(Entry& entry) const;

  Session& session_;
  Threads& threads_;
  Connection& connection_;
  std::vector<Entry> entries_;
};

}  // namespace clscope::debugger
