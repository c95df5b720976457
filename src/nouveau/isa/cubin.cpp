#include "nouveau/isa/cubin.h"

#include <elf.h>
#include <algorithm>
#include <cstring>

#include "nouveau/isa/codec.h"
#include "util/bits.h"
#include "util/diagnostic.h"
#include "util/elf_file.h"
#include "util/file.h"

namespace caprock::nouveau {
namespace {

using Bytes = std::span<const uint8_t>;

constexpr uint32_t kInfoSection = SHT_LOPROC;
constexpr uint32_t kMaxParameterBytes = 4096;

// An attribute in a .nv.info section is this, then `size` bytes if its format is kSized.
struct AttributeHead {
  uint8_t format;
  uint8_t name;
  uint16_t size;
};
constexpr uint8_t kHalf = 3;
constexpr uint8_t kSized = 4;

enum Attribute : uint8_t {
  kParameterBank = 0x0a,
  kFrameSize = 0x11,
  kMinStackSize = 0x12,
  kParameter = 0x17,
  kParameterBytes = 0x19,
  kMaxRegisters = 0x1b,
  kExitOffsets = 0x1c,
  kMaxStackSize = 0x23,
  kRegisterCount = 0x2f,
  kApiVersion = 0x37,
};

class Reader : ElfFile {
 public:
  explicit Reader(Bytes file) : ElfFile(file, "cubin") {}

  std::vector<CubinKernel> kernels() const {
    constexpr std::string_view kText = ".text.";
    std::vector<CubinKernel> found;
    for (const Elf64_Shdr& section : sections())
      if (name_of(section).starts_with(kText))
        found.push_back(kernel(section, std::string(name_of(section).substr(kText.size()))));
    return found;
  }

 private:
  // The data of each attribute called `name`.
  std::vector<Bytes> attributes(const std::string& section_name, Attribute name) const {
    std::vector<Bytes> found;
    const Elf64_Shdr* section = find(section_name);
    const Bytes bytes = section ? contents(*section) : Bytes{};
    for (size_t at = 0; at < bytes.size();) {
      const auto head = read<AttributeHead>(bytes, at);
      const Bytes data = slice(bytes, at + sizeof head, head.format == kSized ? head.size : 0);
      if (head.name == name) found.push_back(data);
      at += sizeof head + data.size();
    }
    return found;
  }

  uint32_t figure(Attribute name, uint32_t symbol) const {
    for (Bytes data : attributes(".nv.info", name))
      if (read<uint32_t>(data, 0) == symbol) return read<uint32_t>(data, 4);
    return 0;
  }

  CubinKernel kernel(const Elf64_Shdr& text, const std::string& name) const {
    CubinKernel kernel;
    kernel.name = name;
    kernel.code.assign(contents(text).begin(), contents(text).end());
    const uint32_t symbol = text.sh_info & 0xffffff;
    kernel.registers = figure(kRegisterCount, symbol);
    kernel.stack_bytes = figure(kMinStackSize, symbol);
    if (const Elf64_Shdr* shared = find(".nv.shared." + name))
      kernel.shared_bytes = std::min<uint64_t>(shared->sh_size, UINT32_MAX);
    if (const Elf64_Shdr* literals = find(".nv.constant2." + name)) {
      kernel.literal_bank = 2;
      kernel.literals.assign(contents(*literals).begin(), contents(*literals).end());
    }
    for (Bytes data : attributes(".nv.info." + name, kParameter)) {
      const auto ordinal = read<uint16_t>(data, 4);
      kernel.parameter_sizes.resize(std::max<size_t>(kernel.parameter_sizes.size(), ordinal + 1));
      kernel.parameter_sizes[ordinal] = read<uint32_t>(data, 8) >> 18;
    }
    return kernel;
  }
};

template <class T>
void append(std::vector<uint8_t>& bytes, const T& value) {
  bytes.resize(bytes.size() + sizeof value);
  std::memcpy(&bytes[bytes.size() - sizeof value], &value, sizeof value);
}

void add_attribute(std::vector<uint8_t>& info, Attribute name, const std::vector<uint32_t>& words) {
  append(info, AttributeHead{kSized, name, static_cast<uint16_t>(4 * words.size())});
  for (uint32_t word : words) append(info, word);
}

uint32_t parameter_bytes(Chip chip, const LaunchState& launch) {
  uint32_t end = parameter_offset(chip) + 4;
  for (const BankEntry& entry : launch.constants) {
    const Content content = entry.content;
    const bool is_parameter = content == Content::push_constants || content == Content::buffer ||
                              content == Content::constant_data_address;
    if (entry.bank != 0 ||
        !(is_parameter || content == Content::workgroup_count || content == Content::stack_pointer))
      fail_unsupported("a cubin of a shader that uses more than buffers and push constants");
    end = std::max(end, entry.offset + entry.bytes);
  }
  if (end - parameter_offset(chip) > kMaxParameterBytes)
    fail_unsupported("a cubin with over {} bytes of parameters", kMaxParameterBytes);
  return end - parameter_offset(chip);
}

// Writes version 7 of the format, that of CUDA 11 and 12, which later drivers load too.
class Writer {
 public:
  Writer(Chip chip, const Program& program)
      : chip_(chip),
        program_(program),
        launch_(launch_state(program)),
        parameter_bytes_(parameter_bytes(chip, launch_)) {}

  std::vector<uint8_t> write() {
    std::vector<uint8_t> text = program_.code;
    pad_with_nops(text);
    const std::vector<uint8_t> bank(parameter_offset(chip_) + parameter_bytes_);
    const uint64_t barriers = uint64_t{has(Opcode::bar)} << 20;
    file_.resize(sizeof(Elf64_Ehdr));
    add(kSymbolNames, SHT_STRTAB, 0, std::array<uint8_t, 6>{0, 'm', 'a', 'i', 'n', 0});
    add(kSymbols, SHT_SYMTAB, 0, symbols(text.size()), kSymbolNames, kKernelSymbol, 8).sh_entsize =
        sizeof(Elf64_Sym);
    add(kInfo, kInfoSection, 0, global_info(), kSymbols, 0, 4);
    add(kKernelInfo, kInfoSection, 0, kernel_info(), kSymbols, kText, 4);
    add(kBank, SHT_PROGBITS, SHF_ALLOC, bank, 0, kText, 4);
    add(kText, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR | barriers, text, kSymbols,
        launch_.registers << 24 | kKernelSymbol, 128);
    add(kShared, SHT_NOBITS, SHF_ALLOC | SHF_WRITE, {}, 0, kText, 16).sh_size =
        program_.shared_bytes;
    add_section_names();
    finish();
    return std::move(file_);
  }

 private:
  enum Section : uint16_t {
    kSectionNames = 1,
    kSymbolNames,
    kSymbols,
    kInfo,
    kKernelInfo,
    kBank,
    kText,
    kShared,
    kSections
  };
  static constexpr uint32_t kBankSymbol = 3;
  static constexpr uint32_t kKernelSymbol = 4;

  bool has(Opcode op) const { return !offsets_of(op).empty(); }

  std::vector<uint32_t> offsets_of(Opcode op) const {
    std::vector<uint32_t> offsets;
    const std::vector<Inst> code = decode_program(chip_, program_.code);
    for (uint32_t i = 0; i < code.size(); ++i)
      if (code[i].op == op) offsets.push_back(i * kInstBytes);
    return offsets;
  }

  // Instruction fetch runs ahead of the last instruction.
  void pad_with_nops(std::vector<uint8_t>& text) const {
    const std::vector<Inst> nops((align_up(text.size(), 128) + 128 - text.size()) / kInstBytes);
    const std::vector<uint8_t> padding = encode_program(chip_, nops);
    text.insert(text.end(), padding.begin(), padding.end());
  }

  static std::vector<uint8_t> symbols(uint64_t text_size) {
    constexpr uint8_t kIsEntry = 0x10;
    std::vector<uint8_t> table;
    append(table, Elf64_Sym{});
    for (Section section : {kText, kShared, kBank})
      append(table, Elf64_Sym{0, STT_SECTION, 0, section, 0, 0});
    append(table, Elf64_Sym{1, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), kIsEntry, kText, 0, text_size});
    return table;
  }

  std::vector<uint8_t> global_info() const {
    std::vector<uint8_t> info;
    add_attribute(info, kRegisterCount, {kKernelSymbol, launch_.registers});
    add_attribute(info, kMaxStackSize, {kKernelSymbol, 0});
    add_attribute(info, kMinStackSize, {kKernelSymbol, launch_.local_bytes});
    add_attribute(info, kFrameSize, {kKernelSymbol, launch_.local_bytes});
    return info;
  }

  std::vector<uint8_t> kernel_info() const {
    constexpr uint32_t kCuda12 = 120;
    constexpr uint32_t kInConstantBank = 0x1f000;
    std::vector<uint8_t> info;
    add_attribute(info, kApiVersion, {kCuda12});
    add_attribute(info, kParameterBank,
                  {kBankSymbol, parameter_bytes_ << 16 | parameter_offset(chip_)});
    append(info, AttributeHead{kHalf, kParameterBytes, static_cast<uint16_t>(parameter_bytes_)});
    add_attribute(info, kParameter, {0, 0, parameter_bytes_ << 18 | kInConstantBank});
    append(info, AttributeHead{kHalf, kMaxRegisters, 255});
    add_attribute(info, kExitOffsets, offsets_of(Opcode::exit));
    return info;
  }

  Elf64_Shdr& add(Section index, uint32_t type, uint64_t flags, Bytes bytes, uint32_t link = 0,
                  uint32_t info = 0, uint64_t alignment = 1) {
    file_.resize(align_up(file_.size(), alignment));
    sections_[index] = {0, type, flags, 0, file_.size(), bytes.size(), link, info, alignment, 0};
    file_.insert(file_.end(), bytes.begin(), bytes.end());
    return sections_[index];
  }

  void add_section_names() {
    constexpr std::string_view kNames[kSections] = {"",
                                                    ".shstrtab",
                                                    ".strtab",
                                                    ".symtab",
                                                    ".nv.info",
                                                    ".nv.info.main",
                                                    ".nv.constant0.main",
                                                    ".text.main",
                                                    ".nv.shared.main"};
    std::string names;
    for (std::string_view name : kNames) names.append(name).push_back('\0');
    add(kSectionNames, SHT_STRTAB, 0, as_bytes(names));
    for (unsigned i = 1; i < kSections; ++i)
      sections_[i].sh_name = sections_[i - 1].sh_name + kNames[i - 1].size() + 1;
  }

  void finish() {
    constexpr uint32_t kArchitectures[] = {75, 86, 90};
    constexpr uint32_t kUnifiedTextures64Bit = 0x500;
    const uint32_t architecture = kArchitectures[static_cast<int>(chip_)];
    file_.resize(align_up(file_.size(), 8));
    const uint64_t sections_at = file_.size();
    append(file_, sections_);
    const uint64_t segments_at = file_.size();
    const uint64_t segments_size = 4 * sizeof(Elf64_Phdr);
    const uint64_t loaded_at = sections_[kBank].sh_offset;
    const uint64_t loaded_size = sections_[kText].sh_offset + sections_[kText].sh_size - loaded_at;
    append(file_,
           Elf64_Phdr{PT_PHDR, PF_R | PF_X, segments_at, 0, 0, segments_size, segments_size, 8});
    append(file_, Elf64_Phdr{PT_LOAD, PF_R | PF_X, loaded_at, 0, 0, loaded_size, loaded_size, 8});
    append(file_, Elf64_Phdr{PT_LOAD, PF_R | PF_W, sections_[kShared].sh_offset, 0, 0, 0,
                             program_.shared_bytes, 8});
    append(file_,
           Elf64_Phdr{PT_LOAD, PF_R | PF_X, segments_at, 0, 0, segments_size, segments_size, 8});
    const Elf64_Ehdr header{
        {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, 0x33, 7},
        ET_EXEC,
        EM_CUDA,
        120,
        0,
        segments_at,
        sections_at,
        architecture << 16 | kUnifiedTextures64Bit | architecture,
        sizeof(Elf64_Ehdr),
        sizeof(Elf64_Phdr),
        4,
        sizeof(Elf64_Shdr),
        kSections,
        kSectionNames};
    std::memcpy(file_.data(), &header, sizeof header);
  }

  Chip chip_;
  const Program& program_;
  const LaunchState& launch_;
  uint32_t parameter_bytes_;
  std::array<Elf64_Shdr, kSections> sections_{};
  std::vector<uint8_t> file_;
};

}  // namespace

bool is_cubin(Bytes bytes) { return ElfFile::machine_of(bytes) == EM_CUDA; }

std::vector<CubinKernel> read_cubin(Bytes bytes) {
  if (!is_cubin(bytes)) fail_bad_input("this is no cubin");
  return Reader(bytes).kernels();
}

Program program_from_kernel(Chip chip, const CubinKernel& kernel, uint32_t pointers,
                            const std::array<uint32_t, 3>& workgroup_size) {
  auto launch = std::make_shared<LaunchState>();
  launch->registers = kernel.registers;
  launch->local_bytes = kernel.stack_bytes;
  launch->reads_unwritten_registers = true;
  const auto add = [&](Content content, uint32_t offset, uint32_t bytes) -> BankEntry& {
    return launch->constants.emplace_back(
        BankEntry{.content = content, .offset = offset, .bytes = bytes});
  };
  // The rest of what precedes the parameters is CUDA's own, and reads as zero.
  add(Content::workgroup_size, kWorkgroupSizeOffset, 12);
  add(Content::workgroup_count, kWorkgroupCountOffset, 12);
  add(Content::stack_pointer, kStackPointerOffset, 4);
  for (uint32_t i = 0; i < pointers; ++i)
    add(Content::buffer, parameter_offset(chip) + 8 * i, 8).descriptor = DescriptorId{0, i};
  add(Content::push_constants, parameter_offset(chip) + 8 * pointers, kMaxParameterBytes);
  if (!kernel.literals.empty())
    add(Content::constant_data, 0, kBankBytes).bank = kernel.literal_bank;

  Program program;
  program.simd_width = kWarpSize;
  program.code = kernel.code;
  program.constant_data = kernel.literals;
  program.workgroup_size = workgroup_size;
  program.shared_bytes = kernel.shared_bytes;
  program.scratch_bytes = kernel.stack_bytes * kWarpSize;
  program.launch = std::move(launch);
  return program;
}

std::vector<uint8_t> write_cubin(Chip chip, const Program& program) {
  if (program.stage != Stage::compute)
    fail_unsupported("a cubin of a {} shader", stage_name(program.stage));
  return Writer(chip, program).write();
}

}  // namespace caprock::nouveau
