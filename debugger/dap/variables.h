#pragma once

#include <string>
#include <vector>

#include "debugger/dap/threads.h"

namespace clscope::debugger {

/// The editor's tree of scopes and variables. A node is an expression, so it always opens to current values.
class Variables {
 public:
  Variables(Session& session, Threads& threads) : session_(session), threads_(threads) {}

  /// References last until the next stop.
  void reset() { nodes_.clear(); }

  Json scopes(const Json& arguments);
  Json variables(const Json& arguments);
  /// The value of an expression in the selected frame, under the key that the response wants.
  Json describe(const std::string& expression, const Value& value, const char* valueKey);
  /// Assigns in the selected frame, and describes the new value.
  Json assign(const std::string& expression, const std::string& value);
  /// The expression for `name` under `variablesReference`. Selects the frame that it belongs to.
  std::string expressionOf(const Json& arguments);

 private:
  enum class Kind { Private, Local, Arguments, Expression };

  struct Node {
    Kind kind;
    int frameId;
    std::string expression;
  };

  struct Child {
    std::string name;
    std::string expression;
    Value value;
  };

  size_t add(Kind kind, std::string expression = {});
  Node open(const Json& arguments);
  std::vector<Child> childrenOf(const Node& node, uint64_t first, uint64_t count);
  std::vector<Child> localArrays();
  std::vector<Child> elementsOf(const std::string& operand, const Value& value, uint64_t first, uint64_t count);
  static void addMembers(const std::string& operand, const Value& value, std::vector<Child>& children);

  Session& session_;
  Threads& threads_;
  std::vector<Node> nodes_;  ///< A reference is an index plus one.
};

}  // namespace clscope::debugger
