#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace caprock {

// A 64-bit little-endian ELF file, which must outlive it. What lies outside the file is bad input.
class ElfFile {
 public:
  using Bytes = std::span<const uint8_t>;

  // `noun` is what messages call the file: "cubin".
  ElfFile(Bytes file, std::string_view noun);

  // EM_NONE for what is not an ELF file.
  static uint16_t machine_of(Bytes file);

  const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  const Elf64_Shdr& section(uint64_t index) const;
  // Null if there is none.
  const Elf64_Shdr* find(std::string_view name) const;

  std::string_view name_of(const Elf64_Shdr& section) const;
  std::string_view string_at(const Elf64_Shdr& table, uint64_t offset) const;
  Bytes contents(const Elf64_Shdr& section) const {
    return slice(file_, section.sh_offset, section.sh_size);
  }

  Bytes slice(Bytes bytes, uint64_t offset, uint64_t size) const;
  template <class T>
  T read(Bytes bytes, uint64_t offset) const {
    T value;
    std::memcpy(&value, slice(bytes, offset, sizeof(T)).data(), sizeof(T));
    return value;
  }

 private:
  Bytes file_;
  std::string_view noun_;
  std::vector<Elf64_Shdr> sections_;
  uint32_t names_ = 0;
};

}  // namespace caprock
