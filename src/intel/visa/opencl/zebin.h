#pragma once

// IGC's container for an OpenCL program: an ELF file with each kernel's code, the program's
// constants and `.ze_info`.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "intel/isa/launch_state.h"
#include "util/elf_file.h"

namespace caprock::visa {

class Zebin {
 public:
  static bool starts(std::string_view file) { return file.starts_with(ELFMAG); }

  explicit Zebin(std::string_view file);

  std::string_view zeinfo() const;
  std::span<const uint8_t> code_of(const std::string& kernel) const;
  // Each names its symbol.
  std::vector<intel::Relocation> relocations_of(const std::string& kernel) const;

  const std::vector<uint8_t>& constant_data() const { return constant_data_; }
  // Where in that a variable is.
  uint32_t offset_of(std::string_view symbol) const;

 private:
  ElfFile elf_;
  std::vector<uint8_t> constant_data_;
  std::map<uint32_t, uint32_t> section_starts_;  // In the constant data, by section.
};

}  // namespace caprock::visa
