#include "debugger/values/context.h"

#include <fmt/format.h>

#include "debugger/values/format.h"
#include "interpreter/bytecode.h"

namespace clscope::debugger {
namespace {

using compiler::ExpressionError;
using compiler::VariableId;
using interpreter::addressIn;

/// Empty unless the argument is in local memory.
std::span<std::byte> localArgument(const Replay& replay, size_t index) {
  const auto* local = std::get_if<runtime::LocalArgument>(&replay.stage().launch.arguments[index]);
  if (local == nullptr) return {};
  const runtime::Execution& execution = replay.worker().execution();
  uint64_t offset = 0;
  const auto* block = reinterpret_cast<const std::byte*>(&execution.launchBlock());
  std::memcpy(&offset, block + execution.kernel().layout.argumentOffsets[index], sizeof offset);
  return replay.worker().localMemory().subspan(offset, local->size);
}

std::shared_ptr<const SourceType> typeOf(const Context& context, VariableId id) {
  return {context.replay.stage().forms.shared_from_this(), context.info().variables[id].type};
}

}  // namespace

Value Context::variable(VariableId id) const {
  std::byte* address = replay.addressOf(id, item);
  if (address == nullptr) throw ExpressionError(fmt::format("'{}' does not exist yet", info().variables[id].name));
  const std::span bytes(address, info().variables[id].type->size);
  return {typeOf(*this, id), {bytes.begin(), bytes.end()}, replay.stableAddress(bytes), written(bytes)};
}

std::optional<MemoryObject> Context::objectHolding(const std::byte* address, size_t size) const {
  Stage& stage = replay.stage();
  if (const MemoryObject* global = stage.memory.find(address, size)) return *global;
  std::vector<MemoryObject> objects;
  objects.reserve(stage.launch.arguments.size() + info().variables.size());
  for (size_t i = 0; i < stage.launch.arguments.size(); ++i) {
    objects.push_back({stage.launch.code->info().arguments[i].name, localArgument(replay, i)});
  }
  for (VariableId id = 0; id < info().variables.size(); ++id) {
    std::byte* start = replay.addressOf(id, item);
    const compiler::Variable& each = info().variables[id];
    if (start != nullptr && each.name != compiler::kReturnedValue)
      objects.push_back({each.name, {start, each.type->size}});
  }
  for (const std::span<std::byte> constant : interpreter::constantsOf(*stage.forms.bytecode())) {
    objects.push_back({"", constant});
  }
  const runtime::Execution& execution = replay.worker().execution();
  objects.push_back(
      {"", {reinterpret_cast<std::byte*>(&execution.launchBlock()), execution.kernel().layout.launchBytes}});
  objects.push_back({"", stage.runner.privateMemory()});
  const auto found = std::ranges::find_if(
      objects, [&](const MemoryObject& object) { return !object.bytes.empty() && object.holds(address, size); });
  return found != objects.end() ? std::optional(*found) : std::nullopt;
}

void Context::checkAccess(const std::byte* base, const std::byte* address, size_t size) const {
  const std::optional<MemoryObject> origin = objectHolding(base, 1);
  if (origin ? origin->holds(address, size) : objectHolding(address, size).has_value()) return;
  if (!origin || origin->name.empty()) {
    throw ExpressionError(fmt::format("cannot access memory at address {:#x}", interpreter::wordOf(address)));
  }
  throw ExpressionError(
      fmt::format("cannot access memory out of bounds: {} bytes at offset {} of '{}', which has {} bytes", size,
                  address - origin->bytes.data(), origin->name, origin->bytes.size()));
}

Value Context::read(std::shared_ptr<const SourceType> type, std::byte* address) const {
  checkAccess(address, address, type->size);
  const std::span bytes(address, type->size);
  return {std::move(type), {bytes.begin(), bytes.end()}, replay.stableAddress(bytes), written(bytes)};
}

std::vector<bool> Context::written(std::span<const std::byte> bytes) const {
  // Some arguments get their values unseen.
  for (VariableId id = 0; id < info().variables.size(); ++id) {
    const compiler::Variable& each = info().variables[id];
    std::byte* start = each.isArgument ? replay.addressOf(id, item) : nullptr;
    if (start != nullptr && liesIn(bytes, {start, each.type->size})) return {};
  }
  return replay.written(replay.stableAddress(bytes));
}

std::vector<std::pair<std::string, Value>> Context::localArrays() const {
  std::vector<std::pair<std::string, Value>> arrays;
  const std::vector<compiler::ArgumentInfo>& arguments = replay.stage().launch.code->info().arguments;
  const std::vector<PlaceId> path = info().callPath(place);
  for (const PlaceId frame : path) {
    for (const VariableId id : info().variablesAt(frame)) {
      const compiler::Variable& each = info().variables[id];
      if (each.localOffset) arrays.emplace_back(each.name, variable(id));
      if (frame != path.back() || !each.isArgument) continue;
      const auto argument = std::ranges::find(arguments, each.name, &compiler::ArgumentInfo::name);
      if (argument == arguments.end() || argument->kind != compiler::ArgumentKind::Local) continue;
      static const SourceType kByte{.kind = SourceType::Kind::Unsigned, .name = "uchar", .size = 1};
      const SourceType* element = each.type->element->size != 0 ? each.type->element : &kByte;
      const std::span<std::byte> bytes = localArgument(replay, argument - arguments.begin());
      arrays.emplace_back(each.name,
                          read(arrayOf({typeOf(*this, id), element}, bytes.size() / element->size), bytes.data()));
    }
  }
  return arrays;
}

std::string Context::describeTarget(const Value& pointer) const {
  const auto* address = addressIn<std::byte>(pointer.bits());
  const std::optional<MemoryObject> object =
      objectHolding(address, pointer.type->kind == SourceType::Kind::Image ? sizeof(abi::Image) : 1);
  if (!object) return "";
  if (pointer.type->kind == SourceType::Kind::Image) {
    const auto& image = *addressIn<abi::Image>(pointer.bits());
    return fmt::format("{} x {}{}, {} bytes a pixel", image.width, image.height,
                       image.depth > 1 ? fmt::format(" x {}", image.depth) : "", image.pixelBytes);
  }
  const size_t offset = address - object->bytes.data();
  const uint64_t elementSize = pointer.type->element->size;
  if (object->name.empty()) {
    const std::string_view text(reinterpret_cast<const char*>(address), object->bytes.size() - offset);
    const bool isString = pointer.type->name == "constant char *" || pointer.type->name == "constant const char *";
    return isString ? quoted(text.substr(0, text.find('\0'))) : "";
  }
  if (offset == 0) return fmt::format("<{}>", object->name);
  if (elementSize != 0 && offset % elementSize == 0)
    return fmt::format("<{} + {}>", object->name, offset / elementSize);
  return fmt::format("<{} + {} bytes>", object->name, offset);
}

}  // namespace clscope::debugger
