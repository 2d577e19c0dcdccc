#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace clscope::compiler {

/// SPIR's numbers, which the IR keeps. All spaces share one flat range of host addresses.
enum class AddressSpace : unsigned { Private = 0, Global = 1, Constant = 2, Local = 3, Generic = 4 };

struct SourceFile {
  std::string name;  ///< As it appears in debug information.
  std::string text;
};

/// A place in the text that Clang saw. Lines and columns count from 1; line 0 is nowhere.
struct SourceLocation {
  std::string file;  ///< A SourceFile::name.
  uint32_t line = 0;
  uint32_t column = 0;

  auto operator<=>(const SourceLocation&) const = default;
};

enum class ArgumentKind { Value, Buffer, Local, Image, Sampler };
enum class ImageAccess { None, ReadOnly, WriteOnly, ReadWrite };
enum class ImageShape { None, Image1D, Image1DArray, Image1DBuffer, Image2D, Image2DArray, Image3D };

struct ArgumentInfo {
  std::string name;
  std::string typeName;      ///< As clGetKernelArgInfo gives it: "float4*".
  std::string baseTypeName;  ///< The same with typedefs resolved.
  ArgumentKind kind = ArgumentKind::Value;
  AddressSpace addressSpace = AddressSpace::Private;
  ImageAccess access = ImageAccess::None;
  ImageShape shape = ImageShape::None;
  bool isConst = false;
  bool isRestrict = false;
  bool isVolatile = false;
  size_t size = 0;  ///< Of the value, or of the pointee for Buffer and Local.
  size_t alignment = 1;
};

struct KernelInfo {
  std::string name;
  SourceLocation location;
  std::vector<ArgumentInfo> arguments;
  std::string attributes;                     ///< As CL_KERNEL_ATTRIBUTES gives them.
  std::array<size_t, 3> requiredGroupSize{};  ///< Zeros when the kernel names none.
  size_t localVariableBytes = 0;              ///< Of the user's __local variables, without arguments.
  size_t privateBytes = 0;
  bool needsUniformGroups = true;
};

}  // namespace clscope::compiler
