#include "debugger/dap/variables.h"

#include <fmt/format.h>

#include <algorithm>

#include "interpreter/bytecode.h"
#include "runtime/findings/source_tokens.h"
#include "runtime/memory/region.h"

namespace clscope::debugger {
namespace {

using TypeKind = SourceType::Kind;

/// For an editor that does not ask in pages.
constexpr uint64_t kMaxElements = 1000;

/// A pointer into a buffer opens to the rest of the buffer, and any other to one element.
uint64_t elementCount(const Value& value) {
  if (value.type->kind == TypeKind::Array) return value.type->count;
  if (value.type->kind != TypeKind::Pointer || value.isUnwritten() || value.bits() == 0) return 0;
  const uint64_t size = value.type->element->size;
  if (size == 0) return 0;
  const auto* address = interpreter::addressIn<std::byte>(value.bits());
  const auto region = runtime::regionAt(address);
  return region ? (region->data() + region->size - address) / size : 1;
}

/// So that a subscript or a member may follow.
std::string asOperand(const std::string& expression) {
  if (const size_t at = expression.find('@'); at != std::string::npos) return "(&" + expression.substr(0, at) + ')';
  const auto isPostfix = [](char letter) {
    return runtime::isWordCharacter(letter) || letter == '.' || letter == '[' || letter == ']';
  };
  return std::ranges::all_of(expression, isPostfix) ? expression : '(' + expression + ')';
}

}  // namespace

size_t Variables::add(Kind kind, std::string expression) {
  nodes_.push_back({kind, threads_.selectedFrameId(), std::move(expression)});
  return nodes_.size();
}

Variables::Node Variables::open(const Json& arguments) {
  const size_t reference = arguments.at("variablesReference");
  if (reference == 0 || reference > nodes_.size()) throw std::runtime_error("that variable is from an earlier stop");
  threads_.select(nodes_[reference - 1].frameId);
  return nodes_[reference - 1];
}

Json Variables::scopes(const Json& arguments) {
  Json scopes = Json::array();
  const auto addScope = [&](const char* name, Kind kind) {
    scopes.push_back({{"name", name}, {"variablesReference", add(kind)}, {"expensive", false}});
  };
  if (threads_.select(arguments.at("frameId"))) {
    addScope("Private", Kind::Private);
    addScope("Local", Kind::Local);
    addScope("Arguments", Kind::Arguments);
  }
  return {{"scopes", scopes}};
}

Json Variables::variables(const Json& arguments) {
  const uint64_t count = arguments.value("count", uint64_t{0});
  const std::string filter = arguments.value("filter", "");
  Json list = Json::array();
  for (const Child& child :
       childrenOf(open(arguments), arguments.value("start", uint64_t{0}), count != 0 ? count : kMaxElements)) {
    if (filter == (child.name.starts_with('[') ? "named" : "indexed")) continue;
    list.push_back(describe(child.expression, child.value, "value"));
    list.back().update({{"name", child.name}, {"evaluateName", child.expression}});
  }
  return {{"variables", list}};
}

Json Variables::describe(const std::string& expression, const Value& value, const char* valueKey) {
  const uint64_t elements = elementCount(value);
  const bool opens = elements != 0 || value.type->kind == TypeKind::Vector || !value.type->members.empty();
  Json json{{valueKey, session_.formatWithRemark(value)},
            {"type", value.type->name},
            {"variablesReference", opens ? add(Kind::Expression, expression) : 0}};
  if (elements != 0) json["indexedVariables"] = std::min<uint64_t>(elements, INT32_MAX);
  return json;
}

Json Variables::assign(const std::string& expression, const std::string& value) {
  session_.assign(fmt::format("{} = ({})", expression, value));
  return describe(expression, session_.evaluate(expression).value, "value");
}

std::string Variables::expressionOf(const Json& arguments) {
  const std::string name = arguments.at("name");
  const Node parent = open(arguments);
  if (name.starts_with('[')) return asOperand(parent.expression) + name;
  for (const Child& child : childrenOf(parent, 0, 0)) {
    if (child.name == name) return child.expression;
  }
  throw std::runtime_error(fmt::format("there is no variable '{}'", name));
}

std::vector<Variables::Child> Variables::childrenOf(const Node& node, uint64_t first, uint64_t count) {
  if (node.kind == Kind::Local) return localArrays();
  std::vector<Child> children;
  if (node.kind == Kind::Expression) {
    const Value value = session_.evaluate(node.expression).value;
    const std::string operand = asOperand(node.expression);
    if (elementCount(value) != 0) return elementsOf(operand, value, first, count);
    addMembers(operand, value, children);
    return children;
  }
  const auto which = node.kind == Kind::Arguments ? Session::Variables::Arguments : Session::Variables::Locals;
  for (const auto& [name, value] : session_.variables(which, session_.selectedFrame())) {
    if (!value.address || value.address->space != Address::Space::Local) children.push_back({name, name, value});
  }
  return children;
}

std::vector<Variables::Child> Variables::localArrays() {
  std::vector<Child> children;
  for (const Grid& grid : session_.localMemory()) {
    try {
      // An argument is a pointer, but is shown as the array that it points to.
      const bool isArgument = session_.typeOf(grid.name)->kind == TypeKind::Pointer && !grid.shape.empty();
      const std::string expression = isArgument ? fmt::format("{}[0]@{}", grid.name, grid.cells.size()) : grid.name;
      children.push_back({grid.name, expression, session_.evaluate(expression).value});
    } catch (const std::runtime_error&) {
      continue;  // It belongs to a caller's frame.
    }
  }
  return children;
}

std::vector<Variables::Child> Variables::elementsOf(const std::string& operand, const Value& value, uint64_t first,
                                                    uint64_t count) {
  count = std::min(count, elementCount(value) - std::min(first, elementCount(value)));
  if (count == 0) return {};
  const bool isArray = value.type->kind == TypeKind::Array;
  const Value page = isArray ? value : session_.evaluate(fmt::format("{}[{}]@{}", operand, first, count)).value;
  std::vector<Child> children;
  for (uint64_t index = first; index < first + count; ++index) {
    const std::string name = fmt::format("[{}]", index);
    children.push_back({name, operand + name, page.element(isArray ? index : index - first)});
  }
  return children;
}

void Variables::addMembers(const std::string& operand, const Value& value, std::vector<Child>& children) {
  for (uint64_t lane = 0; value.type->kind == TypeKind::Vector && lane < value.type->count; ++lane) {
    const std::string name = value.type->count <= 4 ? std::string(1, "xyzw"[lane]) : fmt::format("s{:x}", lane);
    children.push_back({name, fmt::format("{}.{}", operand, name), value.element(lane)});
  }
  for (const SourceType::Member& member : value.type->members) {
    const Value part = value.part(member.type, member.offset);
    if (member.name.empty()) {
      addMembers(operand, part, children);
    } else {
      children.push_back({member.name, operand + '.' + member.name, part});
    }
  }
}

}  // namespace clscope::debugger
