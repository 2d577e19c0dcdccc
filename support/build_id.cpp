#include "support/build_id.h"

#include <elf.h>
#include <fmt/core.h>

#include <cstring>
#include <span>

// The linker defines it at the ELF header of the file that holds this code.
extern "C" const Elf64_Ehdr __ehdr_start;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace clscope {
namespace {

size_t padded(size_t size) { return (size + 3) / 4 * 4; }

std::span<const unsigned char> findBuildId(std::span<const unsigned char> notes) {
  while (notes.size() >= sizeof(Elf64_Nhdr)) {
    Elf64_Nhdr note;
    std::memcpy(&note, notes.data(), sizeof note);
    const auto body = notes.subspan(sizeof note + padded(note.n_namesz));
    if (note.n_type == NT_GNU_BUILD_ID) return body.first(note.n_descsz);
    notes = body.subspan(padded(note.n_descsz));
  }
  return {};
}

std::string readBuildId() {
  const auto* image = reinterpret_cast<const unsigned char*>(&__ehdr_start);
  const std::span segments(reinterpret_cast<const Elf64_Phdr*>(image + __ehdr_start.e_phoff), __ehdr_start.e_phnum);
  std::string id;
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    for (const unsigned char byte : findBuildId({image + segment.p_vaddr, segment.p_filesz})) {
      id += fmt::format("{:02x}", byte);
    }
  }
  return id;
}

}  // namespace

const std::string& buildId() {
  static const auto* id = new std::string(readBuildId());
  return *id;
}

}  // namespace clscope
