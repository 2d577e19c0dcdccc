#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/kernel_info.h"

namespace llvm {
class Module;
}

namespace clscope::compiler {

class Program;
struct ProgramIr;

/// Larger programs are refused when they are built.
inline constexpr size_t kMaxSourceBytes = size_t{64} << 20;
inline constexpr size_t kMaxProgramVariableBytes = size_t{256} << 20;

enum class ProgramKind { Object, Library, Executable };

struct BuildResult {
  enum class Status { Success, InvalidOptions, Failure };

  Status status = Status::Failure;
  std::string log;
  std::shared_ptr<const Program> program;  ///< Null unless the build succeeded.
};

/// The result of compiling or linking. It does not depend on the mode, and any thread may use it.
class Program {
 public:
  /// clBuildProgram.
  static BuildResult build(std::string_view source, std::string_view options);
  /// clCompileProgram.
  static BuildResult compile(std::string_view source, std::string_view options, std::span<const SourceFile> headers);
  /// clLinkProgram; it also makes an executable of a single compiled object.
  static BuildResult link(std::span<const std::shared_ptr<const Program>> inputs, std::string_view options);
  /// Opens what binary() gave. The program is null if the bytes are not such a binary.
  static BuildResult fromBinary(std::span<const std::byte> binary);

  /// Makes the program again, from its own texts and options but without warnings, with another text for one of
  /// sources(). `edit` may change the IR before it is checked for recursion.
  BuildResult rebuild(std::string_view fileName, std::string_view text,
                      const std::function<void(llvm::Module&)>& edit) const;

  ~Program();

  ProgramKind kind() const;
  const std::vector<KernelInfo>& kernels() const;
  /// Every text that went into the program, includes too.
  const std::vector<SourceFile>& sources() const;
  /// Sources, includes and options: nothing that depends on the mode or the processor.
  std::vector<std::byte> binary() const;
  /// The initialised storage of the program-scope variables, which all of its kernels share.
  std::span<std::byte> variables() const;

  ProgramIr& ir() const;

 private:
  class Builder;
  struct Parts;

  explicit Program(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

/// An extension or optional feature of the language that the device has under the current settings.
struct LanguageFeature {
  const char* name;
  unsigned major = 1;
  unsigned minor = 0;
};

std::span<const LanguageFeature> languageExtensions();
std::span<const LanguageFeature> languageFeatures();

}  // namespace clscope::compiler
