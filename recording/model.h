// What a recording holds. docs/recording-format.md gives each member's form on disk.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clscope::recording {

/// XXH3-128 in hexadecimal. It names a file of contents.
using Hash = std::string;

struct Frame {
  std::string file;
  uint32_t line = 0;
  std::string function;
  std::string text;
  bool isLibrary = false;  ///< It lies in pyopencl or its like, and not in the user's code.
};

/// Innermost first.
struct Stack {
  std::vector<Frame> frames;
};

struct File {
  std::string path;
  std::string text;
  bool isLibrary = false;
};

/// One text that was built or compiled.
struct Unit {
  std::string source;
  std::string options;
  std::string folder;          ///< The working directory.
  std::vector<File> includes;  ///< By absolute path.
  std::vector<File> headers;   ///< Those given to clCompileProgram, by name.
};

enum class ProgramKind { Unknown, Source, Linked, Binary, Il };

struct Program {
  ProgramKind kind = ProgramKind::Unknown;
  std::vector<Unit> units;
  std::string binary;
  std::string options;  ///< Of the link, or of the build from a binary or IL.
  /// The user's files in which the source was found, with every other line left empty.
  std::vector<File> origins;
  std::shared_ptr<const Stack> builtAt;
};

struct Device {
  std::string platform;
  std::string name;
  std::string version;
  std::string driver;
  uint64_t localMemSize = 0;
};

struct Range {
  uint64_t begin = 0;
  uint64_t end = 0;

  bool operator==(const Range&) const = default;
};

/// A place that held a pointer into an SVM block. It is recorded as holding the offset in that block.
struct Pointer {
  uint64_t at = 0;
  uint64_t memory = 0;  ///< An index into Launch::memory.

  bool operator==(const Pointer&) const = default;
};

struct Snapshot {
  Hash hash;
  Hash pointers;  ///< Of a table of Pointer; empty if there are none.

  bool operator==(const Snapshot&) const = default;
};

enum class MemoryKind { Buffer, Image, Svm };
enum class Access { ReadWrite, ReadOnly, WriteOnly };

/// The first three are OpenCL's numbers.
struct Image {
  uint32_t type = 0;
  uint32_t channelOrder = 0;
  uint32_t channelType = 0;
  uint64_t pixelBytes = 0;
  std::array<uint64_t, 3> region{};

  bool operator==(const Image&) const = default;
};

/// The buffer that a sub-buffer is part of.
struct Parent {
  uint64_t offset = 0;
  uint64_t size = 0;
  Access access = Access::ReadWrite;
  std::shared_ptr<const Stack> createdAt;
};

/// A buffer, sub-buffer, image or SVM block that a launch could reach.
struct Memory {
  uint64_t allocation = 0;  ///< Names the storage within its process. A sub-buffer has its parent's.
  MemoryKind kind = MemoryKind::Buffer;
  uint64_t size = 0;
  Access access = Access::ReadWrite;
  std::optional<Parent> parent;
  std::optional<Image> image;
  std::shared_ptr<const Stack> createdAt;
  bool isOutput = false;         ///< Not only reached through const pointers.
  std::vector<Range> unwritten;  ///< By the host and by commands other than launches.
  uint64_t earlierWriters = 0;   ///< Launches so far of which the allocation was an output.
  Snapshot before;

  bool hasShapeOf(const Memory& other) const {
    return kind == other.kind && size == other.size && image == other.image;
  }
};

enum class ArgumentKind { Unknown, Value, Memory, Null, Local, Sampler };

/// With OpenCL's numbers.
struct Sampler {
  bool normalized = false;
  uint32_t addressing = 0;
  uint32_t filter = 0;

  bool operator==(const Sampler&) const = default;
};

struct Argument {
  ArgumentKind kind = ArgumentKind::Unknown;
  std::string name;  ///< Empty, like `type`, where the driver does not tell.
  std::string type;
  std::string bytes;              ///< Value.
  std::vector<Pointer> pointers;  ///< Value.
  uint64_t memory = 0;            ///< Memory: an index into Launch::memory.
  uint64_t offset = 0;            ///< Memory: where in its block an SVM pointer points.
  uint64_t size = 0;              ///< Local.
  std::optional<Sampler> sampler;
};

struct Result {
  uint64_t launch = 0;
  int32_t status = 0;      ///< 0, or OpenCL's error code, in which case `after` is empty.
  bool isRefused = false;  ///< The enqueue call failed, so there was no such launch.
  bool isInjected = false;
  std::vector<Snapshot> after;  ///< In the order of Launch::memory.
};

struct Launch {
  uint64_t number = 0;
  uint64_t process = 0;
  uint64_t thread = 0;
  std::string kernel;
  std::shared_ptr<const Program> program;
  std::shared_ptr<const Device> device;
  std::shared_ptr<const Stack> stack;
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;  ///< Empty, like `offset`, where the program gave none.
  std::vector<uint64_t> offset;
  std::vector<Argument> arguments;
  std::vector<Memory> memory;
  std::optional<Result> result;  ///< Nothing if the process ended first.

  bool succeeded() const { return result && result->status == 0; }
};

/// The launches that --launch and --kernel choose.
struct Selection {
  uint64_t first = 1;
  uint64_t last = 0;  ///< 0: no end.
  std::string kernel;

  bool chooses(uint64_t number, const std::string& kernelName) const;
};

struct LogSize {
  uint64_t process = 0;
  uint64_t bytes = 0;
};

struct Manifest {
  bool isComplete = false;
  bool hashesOnly = false;
  Selection selection;
  std::string platform;                    ///< As given to --platform.
  std::vector<std::string> deviceOptions;  ///< Of clscope's device: a name, its value, and so on.
  std::vector<std::string> command;        ///< Kept, like `folder`, only with hashesOnly.
  std::string folder;
  std::vector<LogSize> logs;
};

}  // namespace clscope::recording
