#pragma once

#include <unordered_map>

#include "compiler/debug/debug_info.h"

namespace llvm {
class DICompositeType;
class DIDerivedType;
class DIType;
}  // namespace llvm

namespace clscope::compiler {

/// Looks through typedefs and qualifiers. Null stands for void.
const llvm::DIType* underlyingType(const llvm::DIType* type);
/// An array's lengths, outermost first; 0 for one that is left open.
std::vector<uint64_t> dimensionsOf(const llvm::DICompositeType& array);

/// Copies types out of LLVM's debug information.
class TypeReader {
 public:
  explicit TypeReader(TypeTable& table) : table_(table) {}

  /// Null stands for void.
  const SourceType* read(const llvm::DIType* type);

 private:
  void describe(const llvm::DIType* type, SourceType& result);
  void describePointer(const llvm::DIDerivedType& pointer, SourceType& result);
  void describeArray(const llvm::DICompositeType& array, SourceType& result);
  void describeMembers(const llvm::DICompositeType& composite, SourceType& result);

  TypeTable& table_;
  std::unordered_map<const llvm::DIType*, const SourceType*> known_;
};

}  // namespace clscope::compiler
