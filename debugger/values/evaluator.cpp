#include "debugger/values/evaluator.h"

#include <fmt/format.h>

#include <ranges>

#include "compiler/debug/hooks.h"
#include "compiler/debug/tokens.h"
#include "interpreter/bytecode.h"
#include "runtime/launch/block.h"
#include "runtime/launch/printf_format.h"
#include "support/text.h"

namespace clscope::debugger {
namespace {

using compiler::ExpressionError;
using interpreter::addressIn;
using Kind = SourceType::Kind;

constexpr std::chrono::seconds kTimeLimit{1};

/// Whether the bytes are the expression's own temporaries or constants.
bool isOwn(const interpreter::Code& code, interpreter::GroupRunner& runner, std::span<const std::byte> bytes) {
  const auto holds = [&](std::span<std::byte> memory) { return liesIn(bytes, memory); };
  return holds(runner.privateMemory()) || std::ranges::any_of(interpreter::constantsOf(code), holds);
}

/// One run of an expression, and the hooks that it calls.
class Run {
 public:
  Run(const Context& context, const interpreter::Code& code, interpreter::GroupRunner& runner, size_t resultSize)
      : context_(context), code_(code), runner_(runner), result_(resultSize) {}

  static std::vector<abi::HostFunction> hooks() {
    namespace hook = compiler::hook;
    using Bytes = std::byte*;
    return {
        hostFunction(
            hook::kVariable, +[](Run* self, uint64_t id) { return self->variable(id); }),
        hostFunction(
            hook::kGuard,
            +[](Run* self, Bytes base, Bytes at, size_t size, uint64_t isWrite) {
              self->guard(base, {at, size}, isWrite != 0);
              return at;
            }),
        hostFunction(
            hook::kDivide,
            +[](Run* self, uint64_t isZero) {
              if (isZero != 0) self->fail("division by zero");
            }),
        hostFunction(
            hook::kResult, +[](Run* self, Bytes at) { std::copy_n(at, self->result_.size(), self->result_.begin()); }),
        hostFunction(
            "__clscope_host_printf",
            +[](Run* self, uint64_t /*item*/, const char* format, Bytes arguments) {
              return int64_t{runtime::formatPrintf(self->printed_, format, arguments)};
            }),
    };
  }

  /// The value has no type yet.
  Evaluation execute() {
    const runtime::Worker& worker = context_.replay.worker();
    const runtime::Block groupBlock(worker.execution().kernel().layout.groupBytes);
    auto& group = groupBlock.as<abi::GroupHeader>();
    group = worker.groupBlock();
    group.worker = interpreter::wordOf(this);
    context_.replay.stage().setContext(group, this);
    abi::GroupFrame frame = worker.frame();
    frame.group = &group;

    interpreter::Trial trial(Clock::now() + kTimeLimit);
    runner_.setTrial(&trial);
    const runtime::Size3 id = context_.replay.workItem(context_.item).local;
    const auto end = runner_.runAlone(
        frame, {static_cast<uint32_t>(id[0]), static_cast<uint32_t>(id[1]), static_cast<uint32_t>(id[2])});
    Evaluation evaluation{
        .value = {.bytes = std::move(result_)}, .changes = takeBack(), .printed = std::move(printed_)};
    if (!end) throw ExpressionError(error_);
    if (end != abi::GroupEnd::Finished) {
      throw ExpressionError(trial.expired()
                                ? fmt::format("the expression was still running after {} s", kTimeLimit.count())
                                : "the expression does not return");
    }
    return evaluation;
  }

 private:
  std::byte* variable(compiler::VariableId id) {
    std::byte* address = context_.replay.addressOf(id, context_.item);
    if (address == nullptr) fail(fmt::format("'{}' does not exist yet", context_.info().variables[id].name));
    return address;
  }

  void guard(const std::byte* base, std::span<std::byte> bytes, bool isWrite) {
    if (isOwn(code_, runner_, bytes)) return;
    try {
      context_.checkAccess(base, bytes.data(), bytes.size());
      if (isWrite) overwritten_.push_back({context_.replay.stableAddress(bytes), {bytes.begin(), bytes.end()}});
    } catch (const std::exception& error) {
      fail(error.what());
    }
  }

  void fail(std::string message) {
    error_ = std::move(message);
    runner_.pause();
  }

  /// Restores memory, and gives what each write had put there.
  std::vector<Evaluation::Change> takeBack() {
    for (Evaluation::Change& change : std::views::reverse(overwritten_)) {
      std::ranges::swap_ranges(change.bytes, context_.replay.bytesAt(change.address));
    }
    return std::move(overwritten_);
  }

  const Context& context_;
  const interpreter::Code& code_;
  interpreter::GroupRunner& runner_;
  std::vector<std::byte> result_;
  std::vector<Evaluation::Change> overwritten_;
  std::string printed_;
  std::string error_;
};

std::optional<compiler::VariableId> namedVariable(const Context& context, std::string_view text) {
  return context.info().find(trim(text), context.place);
}

const std::shared_ptr<const compiler::Expression>& compile(const Context& context, const std::string& text) {
  return context.replay.stage().forms.expression(context.place, text);
}

/// Private and local memory that was never written is zero, which spares most scalars a second compilation.
bool mayBeUnwritten(const Context& context, const Value& value) {
  const Kind kind = value.type->kind;
  return kind == Kind::Struct || kind == Kind::Union || kind == Kind::Vector ||
         (kind != Kind::Void && (value.bits() == 0 || !context.replay.stage().memory.isAllWritten()));
}

/// The lane that "y" or "s5" names.
std::optional<size_t> laneNamed(std::string_view name) {
  constexpr std::string_view kLetters = "xyzw";
  constexpr std::string_view kDigits = "0123456789abcdef";
  const size_t lane = name.size() == 1                          ? kLetters.find(name[0])
                      : name.size() == 2 && name.front() == 's' ? kDigits.find(static_cast<char>(std::tolower(name[1])))
                                                                : std::string_view::npos;
  return lane != std::string_view::npos ? std::optional(lane) : std::nullopt;
}

}  // namespace

Evaluation Evaluator::evaluate(const Context& context, const std::string& text) {
  if (const std::optional<compiler::VariableId> id = namedVariable(context, text)) return {context.variable(*id)};
  const std::vector<std::string_view> sides = compiler::splitOutsideBrackets(text, "@");
  if (sides.size() == 1) {
    try {
      return run(context, compile(context, text));
    } catch (const ExpressionError& error) {
      // OpenCL C has no way to read an atomic object as a value of its type.
      const std::string_view message = error.what();
      if (!message.starts_with("invalid operands") || message.find("_Atomic") == std::string_view::npos) throw;
      return {locate(context, text)};
    }
  }

  Value first = locate(context, std::string(sides.front().begin(), sides[sides.size() - 2].end()));
  const Value count = evaluate(context, std::string(sides.back())).value;
  if (!count.isInteger() || count.integer() <= 0 || count.integer() > std::numeric_limits<int32_t>::max()) {
    throw ExpressionError("the count after '@' must be a positive integer");
  }
  return {context.read(arrayOf(first.type, count.integer()), context.replay.bytesAt(*first.address).data())};
}

Value Evaluator::locate(const Context& context, const std::string& text) {
  if (namedVariable(context, text) || compiler::splitOutsideBrackets(text, "@").size() > 1) {
    return evaluate(context, text).value;
  }
  if (std::optional<Value> component = locateComponent(context, text)) return *component;
  std::shared_ptr<const compiler::Expression> address;
  try {
    address = compile(context, "&(" + text + ")");
  } catch (const ExpressionError&) {
    compile(context, text);
    throw ExpressionError(fmt::format("'{}' is not in memory; name a variable, an element or a member", text));
  }
  const Value pointer = run(context, address).value;
  return context.read({pointer.type, pointer.type->element}, addressIn<std::byte>(pointer.bits()));
}

/// OpenCL C does not let a program take the address of a vector's component.
std::optional<Value> Evaluator::locateComponent(const Context& context, const std::string& text) {
  const size_t dot = text.rfind('.');
  if (dot == std::string::npos) return std::nullopt;
  const std::optional<size_t> lane = laneNamed(trim(std::string_view(text).substr(dot + 1)));
  // The dot binds more tightly than the star of `*s.x`.
  if (!lane || trim(text).starts_with('*')) return std::nullopt;
  const Value whole = locate(context, text.substr(0, dot));
  if (whole.type->kind != Kind::Vector || *lane >= whole.type->count) return std::nullopt;
  return whole.element(*lane);
}

void Evaluator::noteIfUnwritten(const Context& context, const std::string& text, Value& value) {
  if (value.address || !mayBeUnwritten(context, value)) return;
  try {
    const Value stored = locate(context, text);
    if (stored.bytes == value.bytes) value.written = stored.written;
  } catch (const ExpressionError&) {
    return;
  }
}

std::vector<Evaluation::Change> Evaluator::changesOf(const Context& context, const std::string& text) {
  try {
    return evaluate(context, text).changes;
  } catch (const ExpressionError& error) {
    const std::string_view message = error.what();
    const std::string_view left = compiler::splitOutsideBrackets(text, "=").front();
    const bool isConst = message.starts_with("read-only") || message.find("const-qualified") != std::string_view::npos;
    if (!isConst || left.empty() || std::string_view("+-*/%&|^<>").find(left.back()) != std::string_view::npos) throw;
    const size_t equals = text.find('=', left.data() + left.size() - text.data());
    if (equals == std::string::npos) throw;
    const Value target = locate(context, std::string(left));
    const std::string converted =
        fmt::format("({{ {} __clscope_new = ({}); __clscope_new; }})", target.type->name, text.substr(equals + 1));
    return {{*target.address, evaluate(context, converted).value.bytes}};
  }
}

std::shared_ptr<const SourceType> Evaluator::typeOf(const Context& context, const std::string& text) {
  if (namedVariable(context, text) || text.find('@') != std::string::npos) return evaluate(context, text).value.type;
  // Through __typeof__, the text may also name a type.
  const std::shared_ptr<const compiler::Expression>& pointer = compile(context, "(__typeof__(" + text + ")*)0");
  return {pointer, pointer->type->element};
}

Evaluation Evaluator::run(const Context& context, const std::shared_ptr<const compiler::Expression>& expression) {
  constexpr size_t kMaxKept = 256;
  if (decoded_.size() > kMaxKept) decoded_.clear();
  Decoded& decoded = decoded_[expression];
  if (!decoded.runner) {
    decoded.code = interpreter::decode(*expression->kernel, Run::hooks());
    decoded.runner = std::make_unique<interpreter::GroupRunner>(decoded.code, 1);
  }
  const std::shared_ptr<const SourceType> type(expression, expression->type);
  const bool isArray = type->kind == Kind::Array;
  Evaluation evaluation = Run(context, *decoded.code, *decoded.runner, isArray ? sizeof(void*) : type->size).execute();
  evaluation.value.type = type;
  if (!isArray) return evaluation;

  auto* elements = addressIn<std::byte>(evaluation.value.bits());
  if (isOwn(*decoded.code, *decoded.runner, {elements, type->size})) {
    evaluation.value.bytes.assign(elements, elements + type->size);
  } else {
    evaluation.value = context.read(type, elements);
  }
  return evaluation;
}

}  // namespace clscope::debugger
