// The JSON form of each part of a recording, stated once for writing and for reading. Users keep recordings: a member
// may be added as optional, and anything else needs a new kFormatVersion.
//
// io(key, member)           always present
// io.optional(key, member)  left out when it is zero, false or empty
// io.stored(key, member)    bytes kept among the contents, and named by their hash
// io.hex(key, member)       bytes in hexadecimal; left out when empty
#pragma once

#include <array>
#include <string_view>

#include "recording/model.h"

namespace clscope::recording {

inline constexpr std::string_view kFormatName = "clscope recording";
inline constexpr uint64_t kFormatVersion = 1;

// In the order of each enum. A reader takes a name that it does not know for the first, if that is "unknown".
constexpr auto namesOf(ProgramKind) { return std::array{"unknown", "source", "linked", "binary", "il"}; }
constexpr auto namesOf(ArgumentKind) { return std::array{"unknown", "value", "memory", "null", "local", "sampler"}; }
constexpr auto namesOf(MemoryKind) { return std::array{"buffer", "image", "svm"}; }
constexpr auto namesOf(Access) { return std::array{"read-write", "read-only", "write-only"}; }

// The "type" of each line of a log.
template <class T>
inline constexpr const char* kRecordType = nullptr;
template <>
inline constexpr const char* kRecordType<Stack> = "stack";
template <>
inline constexpr const char* kRecordType<Program> = "program";
template <>
inline constexpr const char* kRecordType<Device> = "device";
template <>
inline constexpr const char* kRecordType<Launch> = "launch";
template <>
inline constexpr const char* kRecordType<Result> = "result";

void members(auto& io, Frame& frame) {
  io("file", frame.file);
  io.optional("line", frame.line);
  io.optional("function", frame.function);
  io.optional("text", frame.text);
  io.optional("library", frame.isLibrary);
}

void members(auto& io, Stack& stack) { io("frames", stack.frames); }

void members(auto& io, File& file) {
  io("path", file.path);
  io.stored("text", file.text);
  io.optional("library", file.isLibrary);
}

void members(auto& io, Unit& unit) {
  io.stored("source", unit.source);
  io("options", unit.options);
  io("folder", unit.folder);
  io.optional("includes", unit.includes);
  io.optional("headers", unit.headers);
}

void members(auto& io, Program& program) {
  io("kind", program.kind);
  io.optional("units", program.units);
  if (program.kind == ProgramKind::Binary || program.kind == ProgramKind::Il) io.stored("binary", program.binary);
  io.optional("options", program.options);
  io.optional("origins", program.origins);
  io.optional("built_at", program.builtAt);
}

void members(auto& io, Device& device) {
  io("platform", device.platform);
  io("name", device.name);
  io("version", device.version);
  io("driver", device.driver);
  io("local_mem_size", device.localMemSize);
}

void members(auto& io, Range& range) {
  io("begin", range.begin);
  io("end", range.end);
}

void members(auto& io, Pointer& pointer) {
  io("at", pointer.at);
  io("memory", pointer.memory);
}

void members(auto& io, Snapshot& snapshot) {
  io("hash", snapshot.hash);
  io.optional("pointers", snapshot.pointers);
}

void members(auto& io, Image& image) {
  io("type", image.type);
  io("channel_order", image.channelOrder);
  io("channel_type", image.channelType);
  io("pixel_bytes", image.pixelBytes);
  io("region", image.region);
}

void members(auto& io, Parent& parent) {
  io("offset", parent.offset);
  io("size", parent.size);
  io.optional("access", parent.access);
  io.optional("created_at", parent.createdAt);
}

void members(auto& io, Memory& memory) {
  io("allocation", memory.allocation);
  io("kind", memory.kind);
  io("size", memory.size);
  io.optional("access", memory.access);
  io.optional("parent", memory.parent);
  io.optional("image", memory.image);
  io.optional("created_at", memory.createdAt);
  io.optional("output", memory.isOutput);
  io.optional("unwritten", memory.unwritten);
  io.optional("earlier_writers", memory.earlierWriters);
  io("before", memory.before);
}

void members(auto& io, Sampler& sampler) {
  io("normalized", sampler.normalized);
  io("addressing", sampler.addressing);
  io("filter", sampler.filter);
}

void members(auto& io, Argument& argument) {
  io("kind", argument.kind);
  io("name", argument.name);
  io("type", argument.type);
  io.hex("bytes", argument.bytes);
  io.optional("pointers", argument.pointers);
  if (argument.kind == ArgumentKind::Memory) io("memory", argument.memory);
  io.optional("offset", argument.offset);
  io.optional("size", argument.size);
  if (argument.kind == ArgumentKind::Sampler) io("sampler", argument.sampler);
}

void members(auto& io, Launch& launch) {
  io("launch", launch.number);
  io("thread", launch.thread);
  io("kernel", launch.kernel);
  io("program", launch.program);
  io("device", launch.device);
  io.optional("stack", launch.stack);
  io("global", launch.global);
  io.optional("local", launch.local);
  io.optional("offset", launch.offset);
  io("arguments", launch.arguments);
  io("memory", launch.memory);
}

void members(auto& io, Result& result) {
  io("launch", result.launch);
  io("status", result.status);
  io.optional("refused", result.isRefused);
  io.optional("injected", result.isInjected);
  io("after", result.after);
}

void members(auto& io, Selection& selection) {
  io("first", selection.first);
  io.optional("last", selection.last);
  io.optional("kernel", selection.kernel);
}

void members(auto& io, LogSize& log) {
  io("process", log.process);
  io("bytes", log.bytes);
}

void members(auto& io, Manifest& manifest) {
  io("complete", manifest.isComplete);
  io("hashes_only", manifest.hashesOnly);
  io("selection", manifest.selection);
  io.optional("platform", manifest.platform);
  io.optional("device_options", manifest.deviceOptions);
  io.optional("command", manifest.command);
  io.optional("folder", manifest.folder);
  io.optional("logs", manifest.logs);
}

}  // namespace clscope::recording
