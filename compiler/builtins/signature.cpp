#include "compiler/builtins/signature.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSwitch.h>

namespace clscope::compiler {
namespace {

using llvm::StringRef;

std::optional<StringRef> takeName(StringRef& text) {
  size_t length = 0;
  if (text.consumeInteger(10, length) || length > text.size()) return std::nullopt;
  const StringRef name = text.take_front(length);
  text = text.drop_front(length);
  return name;
}

std::string mangled(StringRef name) { return std::to_string(name.size()) + name.str(); }

/// Reads the part of the Itanium mangling that OpenCL's built-ins use.
class TypeParser {
 public:
  explicit TypeParser(StringRef text) : text_(text) {}

  bool atEnd() const { return text_.empty(); }

  std::optional<ParameterType> parameter() {
    if (!text_.consume_front("P")) {
      const std::optional<Parsed> parsed = qualified();
      return parsed ? std::optional(parsed->type) : std::nullopt;
    }
    std::optional<Parsed> pointee = qualified();
    if (!pointee || pointee->type.pointer) return std::nullopt;
    ParameterType& type = pointee->type;
    if (!StringRef(type.element).contains("ocl_") || type.element == "9ocl_event") type.pointer = pointee->space;
    return remember({type}).type;
  }

 private:
  struct Parsed {
    ParameterType type;
    AddressSpace space = AddressSpace::Private;
  };

  Parsed remember(const Parsed& parsed) { return abbreviations_.emplace_back(parsed); }

  std::optional<Parsed> qualified() {
    const size_t before = text_.size();
    unsigned space = 0;
    if (text_.consume_front("U3AS") && !text_.empty()) {
      space = text_.front() - '0';
      text_ = text_.drop_front();
    }
    text_ = text_.ltrim("rVK");
    if (text_.size() == before) return unqualified();
    const std::optional<Parsed> inner = unqualified();
    return inner ? std::optional(remember({inner->type, AddressSpace(space)})) : std::nullopt;
  }

  std::optional<Parsed> unqualified() {
    if (text_.consume_front("U7_Atomic")) {
      const std::optional<ParameterType> value = number();
      return value ? std::optional(remember({*value})) : std::nullopt;
    }
    if (text_.consume_front("Dv")) return vector();
    if (text_.consume_front("S")) return abbreviation();
    if (std::optional<StringRef> name = takeName(text_)) {
      if (name->starts_with("ocl_image"))
        std::ignore = name->consume_back("_ro") || name->consume_back("_wo") || name->consume_back("_rw");
      return remember({{mangled(*name)}});
    }
    const std::optional<ParameterType> value = number();
    return value ? std::optional(Parsed{*value}) : std::nullopt;
  }

  std::optional<Parsed> vector() {
    unsigned lanes = 0;
    if (text_.consumeInteger(10, lanes) || !text_.consume_front("_")) return std::nullopt;
    const std::optional<ParameterType> lane = number();
    return lane ? std::optional(remember({{lane->element, lanes}})) : std::nullopt;
  }

  std::optional<Parsed> abbreviation() {
    size_t index = 0;
    if (!text_.consumeInteger(36, index)) ++index;
    if (!text_.consume_front("_") || index >= abbreviations_.size()) return std::nullopt;
    return abbreviations_[index];
  }

  std::optional<ParameterType> number() {
    const ParameterType type{text_.take_front(text_.starts_with("D") ? 2 : 1).str()};
    text_ = text_.drop_front(type.element.size());
    return type.elementBytes() != 0 || type.element == "v" || type.element == "b" ? std::optional(type) : std::nullopt;
  }

  StringRef text_;
  std::vector<Parsed> abbreviations_;
};

}  // namespace

bool ParameterType::isSignedInteger() const { return element.size() == 1 && StringRef("acsil").contains(element[0]); }

unsigned ParameterType::elementBytes() const {
  return llvm::StringSwitch<unsigned>(element)
      .Cases({"a", "c", "h"}, 1)
      .Cases({"s", "t", "Dh"}, 2)
      .Cases({"i", "j", "f"}, 4)
      .Cases({"l", "m", "d"}, 8)
      .Default(0);
}

std::optional<Signature> Signature::parse(std::string_view symbol) {
  StringRef text = symbol;
  const std::optional<StringRef> name = text.consume_front("_Z") ? takeName(text) : std::nullopt;
  if (!name || text.empty()) return std::nullopt;
  Signature signature{name->str()};
  if (text == "v") return signature;
  for (TypeParser parser(text); !parser.atEnd();) {
    const std::optional<ParameterType> parameter = parser.parameter();
    if (!parameter) return std::nullopt;
    signature.parameters.push_back(*parameter);
  }
  return signature;
}

std::string Signature::symbol() const {
  std::string text = "_Z" + mangled(name);
  for (const ParameterType& parameter : parameters) {
    if (parameter.pointer) text += "PU3AS" + std::to_string(unsigned(*parameter.pointer));
    if (parameter.lanes > 1) text += "Dv" + std::to_string(parameter.lanes) + "_";
    text += parameter.element;
  }
  return parameters.empty() ? text + "v" : text;
}

std::string_view sourceName(std::string_view symbol) {
  StringRef text = symbol;
  return text.consume_front("_Z") ? takeName(text).value_or(symbol) : text.split('.').first;
}

std::string librarySymbol(std::string_view symbol) {
  const std::optional<Signature> signature = Signature::parse(symbol);
  return signature ? signature->symbol() : std::string(symbol);
}

}  // namespace clscope::compiler
