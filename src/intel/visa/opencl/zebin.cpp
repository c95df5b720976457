#include "intel/visa/opencl/zebin.h"

#include "util/bits.h"
#include "util/diagnostic.h"
#include "util/file.h"

namespace caprock::visa {
namespace {

constexpr uint32_t kAddressLow = 2;   // R_ZE_SYM_ADDR_32
constexpr uint32_t kAddressHigh = 3;  // R_ZE_SYM_ADDR_32_HI
constexpr size_t kSectionAlignment = 128;
constexpr size_t kMaxConstantBytes = 1 << 28;

}  // namespace

Zebin::Zebin(std::string_view file) : elf_(as_bytes(file), "zebin") {
  for (uint32_t index = 0; index < elf_.sections().size(); ++index) {
    const Elf64_Shdr& section = elf_.section(index);
    if (!elf_.name_of(section).starts_with(".data.const")) continue;
    const std::span<const uint8_t> bytes = elf_.contents(section);
    if (constant_data_.size() + bytes.size() > kMaxConstantBytes)
      fail_unsupported("more than {} MiB of constants", kMaxConstantBytes >> 20);
    section_starts_[index] = constant_data_.size();
    constant_data_.insert(constant_data_.end(), bytes.begin(), bytes.end());
    constant_data_.resize(align_up(constant_data_.size(), kSectionAlignment));
  }
}

std::string_view Zebin::zeinfo() const {
  const Elf64_Shdr* section = elf_.find(".ze_info");
  if (!section) fail_bad_input("this ELF file has no .ze_info section, so it is not a zebin");
  return as_text(elf_.contents(*section));
}

std::span<const uint8_t> Zebin::code_of(const std::string& kernel) const {
  const Elf64_Shdr* section = elf_.find(".text." + kernel);
  if (!section) fail_bad_input("the zebin has no code for the kernel '{}'", kernel);
  return elf_.contents(*section);
}

std::vector<intel::Relocation> Zebin::relocations_of(const std::string& kernel) const {
  if (elf_.find(".rela.text." + kernel)) fail_unsupported("relocations with addends");
  const Elf64_Shdr* section = elf_.find(".rel.text." + kernel);
  std::vector<intel::Relocation> relocations;
  for (uint64_t at = 0; section && at < section->sh_size; at += sizeof(Elf64_Rel)) {
    const auto entry = elf_.read<Elf64_Rel>(elf_.contents(*section), at);
    const Elf64_Shdr& symbols = elf_.section(section->sh_link);
    const auto symbol =
        elf_.read<Elf64_Sym>(elf_.contents(symbols), ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym));
    const uint32_t type = ELF64_R_TYPE(entry.r_info);
    if (type != kAddressLow && type != kAddressHigh)
      fail_unsupported("relocations of type {}", type);
    using enum intel::Relocation::Value;
    relocations.push_back(
        {type == kAddressLow ? constant_data_low : constant_data_high,
         static_cast<uint32_t>(entry.r_offset), 0,
         std::string(elf_.string_at(elf_.section(symbols.sh_link), symbol.st_name))});
  }
  return relocations;
}

uint32_t Zebin::offset_of(std::string_view name) const {
  if (elf_.find(".rel.data.const") || elf_.find(".rela.data.const"))
    fail_unsupported("constants that hold addresses");
  const Elf64_Shdr* symbols = elf_.find(".symtab");
  for (uint64_t at = 0; symbols && at < symbols->sh_size; at += sizeof(Elf64_Sym)) {
    const auto symbol = elf_.read<Elf64_Sym>(elf_.contents(*symbols), at);
    if (elf_.string_at(elf_.section(symbols->sh_link), symbol.st_name) != name) continue;
    const auto start = section_starts_.find(symbol.st_shndx);
    if (start == section_starts_.end())
      fail_unsupported("the address of '{}', which is not a constant", name);
    return start->second + symbol.st_value;
  }
  fail_bad_input("the zebin has no symbol '{}'", name);
}

}  // namespace caprock::visa
