#include "util/elf_file.h"

#include "util/diagnostic.h"
#include "util/file.h"

namespace caprock {

ElfFile::ElfFile(Bytes file, std::string_view noun) : file_(file), noun_(noun) {
  const auto header = read<Elf64_Ehdr>(file, 0);
  if (header.e_ident[EI_CLASS] != ELFCLASS64) fail_bad_input("the {} is not a 64-bit file", noun);
  for (unsigned i = 0; i < header.e_shnum; ++i)
    sections_.push_back(read<Elf64_Shdr>(file, header.e_shoff + i * sizeof(Elf64_Shdr)));
  names_ = header.e_shstrndx;
  if (names_ >= sections_.size()) fail_bad_input("the {} has no section names", noun);
}

uint16_t ElfFile::machine_of(Bytes file) {
  Elf64_Ehdr header{};
  if (file.size() >= sizeof header && as_text(file).starts_with(ELFMAG))
    std::memcpy(&header, file.data(), sizeof header);
  return header.e_machine;
}

const Elf64_Shdr& ElfFile::section(uint64_t index) const {
  if (index >= sections_.size()) fail_bad_input("the {} has no section {}", noun_, index);
  return sections_[index];
}

const Elf64_Shdr* ElfFile::find(std::string_view name) const {
  for (const Elf64_Shdr& section : sections_)
    if (name_of(section) == name) return &section;
  return nullptr;
}

std::string_view ElfFile::name_of(const Elf64_Shdr& section) const {
  return string_at(sections_[names_], section.sh_name);
}

std::string_view ElfFile::string_at(const Elf64_Shdr& table, uint64_t offset) const {
  const std::string_view strings = as_text(contents(table));
  if (offset >= strings.size()) return {};
  return strings.substr(offset, strings.find('\0', offset) - offset);
}

ElfFile::Bytes ElfFile::slice(Bytes bytes, uint64_t offset, uint64_t size) const {
  if (offset > bytes.size() || size > bytes.size() - offset)
    fail_bad_input("offset {:#x}: the {} is cut short", offset, noun_);
  return bytes.subspan(offset, size);
}

}  // namespace caprock
