#include "nouveau/isa/codec.h"

#include <cstring>

#include "util/diagnostic.h"

namespace caprock::nouveau {

std::string_view chip_name(Chip chip) {
  constexpr std::string_view kNames[] = {"sm75", "sm86", "sm90"};
  return kNames[static_cast<int>(chip)];
}

std::vector<uint8_t> encode_program(Chip chip, std::span<const Inst> program) {
  std::vector<uint8_t> code(program.size() * kInstBytes);
  for (size_t i = 0; i < program.size(); ++i) {
    isaspec::Bits bits{};
    if (const isaspec::Failure field = encode_inst(chip, program[i], bits)) {
      fail_finding("offset {:#x}: field '{}' of {} has no encoding on {}", i * kInstBytes, field,
                   program[i].info().name, chip_name(chip));
    }
    std::memcpy(&code[i * kInstBytes], bits.data(), kInstBytes);
  }
  return code;
}

std::vector<Inst> decode_program(Chip chip, std::span<const uint8_t> code) {
  if (const size_t rest = code.size() % kInstBytes)
    fail_bad_input("offset {:#x}: the last instruction has {} of 16 bytes", code.size() - rest,
                   rest);
  std::vector<Inst> program;
  for (size_t offset = 0; offset < code.size(); offset += kInstBytes) {
    isaspec::Bits bits{};
    std::memcpy(bits.data(), &code[offset], kInstBytes);
    if (const isaspec::Failure field = decode_inst(chip, bits, program.emplace_back())) {
      fail_bad_input("offset {:#x}: {:016x}{:016x} is no {} instruction that Caprock knows ({})",
                     offset, bits[1], bits[0], chip_name(chip), field);
    }
  }
  return program;
}

}  // namespace caprock::nouveau
