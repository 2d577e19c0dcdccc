// A binary is the magic text, which holds the format's version, then fields, then the xxh3 hash of all before it.
// A number is 8 little-endian bytes. A text or a list is its length, then its parts.
#include "compiler/frontend/recipe.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/xxhash.h>

#include <array>
#include <string_view>

namespace clscope::compiler {
namespace {

constexpr std::string_view kMagic = "clscope program 1\n";
constexpr size_t kNumberBytes = 8;

class Writer {
 public:
  void number(uint64_t value) {
    std::array<char, kNumberBytes> bytes{};
    llvm::support::endian::write64le(bytes.data(), value);
    output_.append(bytes.data(), bytes.size());
  }

  void text(std::string_view value) {
    number(value.size());
    output_ += value;
  }

  void file(const SourceFile& value) {
    text(value.name);
    text(value.text);
  }

  std::vector<std::byte> finish() {
    number(llvm::xxh3_64bits(output_));
    const auto bytes = std::as_bytes(std::span(output_));
    return {bytes.begin(), bytes.end()};
  }

 private:
  std::string output_{kMagic};
};

/// Gives zeros and empty texts once it has run past the end.
class Reader {
 public:
  explicit Reader(std::string_view input) : rest_(input) {}

  uint64_t number() {
    const std::string_view bytes = take(kNumberBytes);
    return good_ ? llvm::support::endian::read64le(bytes.data()) : 0;
  }

  std::string text() { return std::string(take(number())); }
  SourceFile file() { return {text(), text()}; }
  bool good() const { return good_; }

 private:
  std::string_view take(uint64_t size) {
    good_ = good_ && size <= rest_.size();
    const std::string_view taken = rest_.substr(0, good_ ? size : 0);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
  bool good_ = true;
};

}  // namespace

std::vector<std::byte> Recipe::encode() const {
  Writer writer;
  writer.number(static_cast<uint64_t>(kind));
  writer.number(units.size());
  for (const TranslationUnit& unit : units) {
    writer.file(unit.main);
    writer.text(unit.options);
    writer.text(unit.workingDirectory);
    writer.number(unit.includes.size());
    for (const SourceFile& include : unit.includes) writer.file(include);
  }
  return writer.finish();
}

std::optional<Recipe> Recipe::decode(std::span<const std::byte> binary) {
  const std::string_view bytes(reinterpret_cast<const char*>(binary.data()), binary.size());
  if (!bytes.starts_with(kMagic)) return std::nullopt;
  const std::string_view hashed = bytes.substr(0, bytes.size() - kNumberBytes);
  if (Reader(bytes.substr(hashed.size())).number() != llvm::xxh3_64bits(hashed)) return std::nullopt;

  Reader reader(bytes.substr(kMagic.size()));
  const uint64_t kind = reader.number();
  if (kind > static_cast<uint64_t>(ProgramKind::Executable)) return std::nullopt;
  Recipe recipe{.kind = static_cast<ProgramKind>(kind)};
  for (uint64_t units = reader.number(); units > 0 && reader.good(); --units) {
    TranslationUnit unit{.main = reader.file(), .options = reader.text(), .workingDirectory = reader.text()};
    for (uint64_t files = reader.number(); files > 0 && reader.good(); --files) unit.includes.push_back(reader.file());
    recipe.units.push_back(std::move(unit));
  }
  if (!reader.good() || recipe.units.empty()) return std::nullopt;
  return recipe;
}

}  // namespace clscope::compiler
