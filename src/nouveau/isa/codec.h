#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nouveau/isa/inst.h"

namespace caprock::nouveau {

std::string_view chip_name(Chip chip);

// Throws a finding if a field does not fit.
std::vector<uint8_t> encode_program(Chip chip, std::span<const Inst> program);
// Throws bad input, with the offset, at the first bytes that are no instruction.
std::vector<Inst> decode_program(Chip chip, std::span<const uint8_t> code);

// In nvdisasm's syntax, without the semicolon.
std::string disassemble(Chip chip, const Inst& inst, uint32_t address);
// One line an instruction: its offset, its text, and its stall count and barriers as a comment.
std::string disassemble(Chip chip, std::span<const uint8_t> code);
// The inverse. Errors are bad input with a line and a column.
std::vector<uint8_t> assemble(Chip chip, std::string_view listing);

constexpr bool has_target(Opcode op) {
  return op == Opcode::bra || op == Opcode::call || op == Opcode::bssy;
}

inline int64_t branch_target(const Inst& inst, uint32_t address) {
  return address + kInstBytes + inst.offset;
}

}  // namespace caprock::nouveau
