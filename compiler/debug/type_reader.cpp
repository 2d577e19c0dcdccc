#include "compiler/debug/type_reader.h"

#include <fmt/format.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace clscope::compiler {
namespace {

using namespace llvm;
using Kind = SourceType::Kind;

/// Images, samplers and events are pointers to structs with names such as "opencl_image2d_ro_t".
constexpr StringLiteral kOpaquePrefix = "opencl_";

bool isOpaque(const DIDerivedType& pointer) {
  return pointer.getBaseType() != nullptr && pointer.getBaseType()->getName().starts_with(kOpaquePrefix);
}

std::string opaqueName(StringRef name) {
  name.consume_front(kOpaquePrefix);
  if (name.consume_back("_ro_t")) return fmt::format("read_only {}_t", name.str());
  if (name.consume_back("_wo_t")) return fmt::format("write_only {}_t", name.str());
  if (name.consume_back("_rw_t")) return fmt::format("read_write {}_t", name.str());
  return name.str();
}

const char* spacePrefix(const DIDerivedType& pointer) {
  switch (static_cast<AddressSpace>(pointer.getDWARFAddressSpace().value_or(0))) {
    case AddressSpace::Global: return "global ";
    case AddressSpace::Constant: return "constant ";
    case AddressSpace::Local: return "local ";
    default: return "";
  }
}

/// C's declaration of `declarator` as a value of this type.
std::string spell(const DIType* type, const std::string& declarator) {
  const auto after = [&](const std::string& name) { return declarator.empty() ? name : name + " " + declarator; };
  if (type == nullptr) return after("void");
  const auto* derived = dyn_cast<DIDerivedType>(type);
  const auto tagged = [&](const char* tag) {
    return after(fmt::format("{} {}", tag, type->getName().empty() ? "{...}" : type->getName().str()));
  };
  switch (type->getTag()) {
    case dwarf::DW_TAG_pointer_type: {
      const DIType* target = derived->getBaseType();
      if (isOpaque(*derived)) return after(opaqueName(target->getName()));
      const bool toArray = target != nullptr && target->getTag() == dwarf::DW_TAG_array_type && !target->isVector();
      return spacePrefix(*derived) + spell(target, toArray ? "(*" + declarator + ")" : "*" + declarator);
    }
    case dwarf::DW_TAG_const_type:
    case dwarf::DW_TAG_volatile_type:
    case dwarf::DW_TAG_restrict_type:
    case dwarf::DW_TAG_atomic_type: {
      const DIType* base = derived->getBaseType();
      const bool showsConst = type->getTag() == dwarf::DW_TAG_const_type &&
                              (base == nullptr || base->getTag() != dwarf::DW_TAG_pointer_type);
      return (showsConst ? "const " : "") + spell(base, declarator);
    }
    case dwarf::DW_TAG_array_type: {
      const auto& array = *cast<DICompositeType>(type);
      const std::vector<uint64_t> dimensions = dimensionsOf(array);
      if (array.isVector()) return after(fmt::format("{}{}", spell(array.getBaseType(), ""), dimensions.front()));
      return spell(array.getBaseType(), fmt::format("{}[{}]", declarator, fmt::join(dimensions, "][")));
    }
    case dwarf::DW_TAG_structure_type: return tagged("struct");
    case dwarf::DW_TAG_union_type: return tagged("union");
    case dwarf::DW_TAG_enumeration_type: return tagged("enum");
    default: {
      StringRef name = type->getName();
      return after(name.consume_front("unsigned ") ? "u" + name.str() : name.str());
    }
  }
}

Kind kindOf(const DIBasicType& type) {
  switch (type.getEncoding()) {
    case dwarf::DW_ATE_boolean: return Kind::Bool;
    case dwarf::DW_ATE_float: return Kind::Float;
    case dwarf::DW_ATE_signed:
    case dwarf::DW_ATE_signed_char: return Kind::Signed;
    default: return Kind::Unsigned;
  }
}

}  // namespace

std::vector<uint64_t> dimensionsOf(const DICompositeType& array) {
  std::vector<uint64_t> dimensions;
  for (const DINode* element : array.getElements()) {
    const auto* count = dyn_cast_if_present<ConstantInt*>(cast<DISubrange>(element)->getCount());
    dimensions.push_back(count != nullptr && !count->isNegative() ? count->getZExtValue() : 0);
  }
  return dimensions;
}

const DIType* underlyingType(const DIType* type) {
  while (isa_and_present<DIDerivedType>(type) && type->getTag() != dwarf::DW_TAG_pointer_type) {
    type = cast<DIDerivedType>(type)->getBaseType();
  }
  return type;
}

const SourceType* TypeReader::read(const DIType* type) {
  if (const auto found = known_.find(type); found != known_.end()) return found->second;
  // Known before it is described, since a struct may point at its own type.
  SourceType& result = table_.emplace_back();
  known_[type] = &result;
  result.name = spell(type, "");
  describe(underlyingType(type), result);
  return &result;
}

void TypeReader::describe(const DIType* type, SourceType& result) {
  if (type == nullptr) return;
  result.size = type->getSizeInBits() / 8;
  if (const auto* basic = dyn_cast<DIBasicType>(type)) {
    result.kind = kindOf(*basic);
  } else if (const auto* pointer = dyn_cast<DIDerivedType>(type)) {
    describePointer(*pointer, result);
  } else if (type->getTag() == dwarf::DW_TAG_array_type) {
    describeArray(*cast<DICompositeType>(type), result);
  } else if (const auto* composite = dyn_cast<DICompositeType>(type)) {
    describeMembers(*composite, result);
  }
}

void TypeReader::describePointer(const DIDerivedType& pointer, SourceType& result) {
  if (!isOpaque(pointer)) {
    result.kind = Kind::Pointer;
    result.element = read(pointer.getBaseType());
  } else if (pointer.getBaseType()->getName().contains("image")) {
    result.kind = Kind::Image;
  } else {
    result.kind = pointer.getBaseType()->getName().contains("sampler") ? Kind::Sampler : Kind::Event;
  }
}

void TypeReader::describeArray(const DICompositeType& array, SourceType& result) {
  const std::vector<uint64_t> dimensions = dimensionsOf(array);
  result.kind = array.isVector() ? Kind::Vector : Kind::Array;
  result.count = dimensions.front();
  result.element = read(array.getBaseType());
  for (size_t d = dimensions.size() - 1; d > 0; --d) {
    const std::string sizes = fmt::format("[{}]", fmt::join(dimensions.begin() + d, dimensions.end(), "]["));
    result.element = &table_.emplace_back(SourceType{.kind = Kind::Array,
                                                     .name = spell(array.getBaseType(), sizes),
                                                     .size = dimensions[d] * result.element->size,
                                                     .element = result.element,
                                                     .count = dimensions[d]});
  }
}

void TypeReader::describeMembers(const DICompositeType& composite, SourceType& result) {
  result.kind = composite.getTag() == dwarf::DW_TAG_enumeration_type ? Kind::Enum
                : composite.getTag() == dwarf::DW_TAG_union_type     ? Kind::Union
                                                                     : Kind::Struct;
  for (const DINode* element : composite.getElements()) {
    if (const auto* enumerator = dyn_cast<DIEnumerator>(element)) {
      result.enumerators.push_back({enumerator->getName().str(), enumerator->getValue().getSExtValue()});
    } else if (const auto* member = dyn_cast<DIDerivedType>(element)) {
      result.members.push_back({member->getName().str(), member->getOffsetInBits() / 8, read(member->getBaseType())});
    }
  }
}

}  // namespace clscope::compiler
