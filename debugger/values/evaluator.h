#pragma once

#include <map>
#include <memory>
#include <string>

#include "debugger/values/context.h"

namespace clscope::debugger {

struct Evaluation {
  struct Change {
    Address address;
    std::vector<std::byte> bytes;
  };

  Value value;
  /// What the expression wrote, in order. Memory itself is as it was before.
  std::vector<Change> changes;
  std::string printed;
};

/// Evaluates OpenCL C expressions in the interpreter. Every failure is a compiler::ExpressionError.
class Evaluator {
 public:
  /// Also accepts gdb's `LVALUE@COUNT`.
  Evaluation evaluate(const Context& context, const std::string& text);
  /// The same for an expression that must have an address.
  Value locate(const Context& context, const std::string& text);
  /// Fills in `value.written`, if the expression that gave the value names an element or a member.
  void noteIfUnwritten(const Context& context, const std::string& text, Value& value);
  /// What the expression writes. As in gdb, `LVALUE = EXPR` also works where LVALUE is const.
  std::vector<Evaluation::Change> changesOf(const Context& context, const std::string& text);
  /// Does not run the expression.
  std::shared_ptr<const SourceType> typeOf(const Context& context, const std::string& text);

  Evaluation run(const Context& context, const std::shared_ptr<const compiler::Expression>& expression);

 private:
  struct Decoded {
    std::shared_ptr<const interpreter::Code> code;
    std::unique_ptr<interpreter::GroupRunner> runner;
  };

  std::optional<Value> locateComponent(const Context& context, const std::string& text);

  std::map<std::shared_ptr<const compiler::Expression>, Decoded> decoded_;
};

}  // namespace clscope::debugger
