#pragma once

// Whole programs to machine code and back.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "intel/dev/device_info.h"
#include "intel/isa/inst.h"

namespace caprock::intel {

enum class Compaction : uint8_t {
  // Each instruction exactly as given, compacted if marked so: the inverse of `decode`.
  as_marked,
  // These two first fill in what carries no meaning (unused operands, a jump's operands, the
  // spelling of a region, `sends` for Gfx9) as hardware and the compaction tables like it.
  never,
  where_possible,
};

// Throws a finding that names the instruction and the field which the device cannot encode.
// `offsets` receives each instruction's byte offset, then the program's size.
std::vector<uint8_t> assemble(const DeviceInfo& device, std::span<const Inst> program,
                              Compaction compaction = Compaction::where_possible,
                              std::vector<uint32_t>* offsets = nullptr);

// Whether a jump's distance counts from the next instruction, and not from itself.
constexpr bool jumps_from_next(Encoding encoding, Opcode opcode) {
  return encoding == Encoding::gfx9 && opcode == Opcode::jmpi;
}

// Whether the length of a send's second source is in `ex_desc`, and not in a0.
constexpr bool has_immediate_length(Encoding encoding, const Inst& send) {
  return !send.ex_desc_in_a0 || send.ex_bso ||
         (encoding == Encoding::xe2 && send.sfid == Sfid::ugm);
}

// The `jip` or `uip` of a decoded jump that does not land on an instruction.
inline constexpr int32_t kBadJumpTarget = -1;

struct DecodedProgram {
  std::vector<Inst> insts;
  std::vector<uint32_t> offsets;  // One for each instruction, then the size without padding.
};

// Zeros after the last instruction are padding. Other bytes that are no instruction are bad
// input, reported with their offset.
DecodedProgram decode(const DeviceInfo& device, std::span<const uint8_t> code);

// In the syntax of Intel's assembler, iga64, which reads it back.
std::string disassemble(const DeviceInfo& device, std::span<const uint8_t> code);

// One line. Labels are `L<byte offset>` given the program's offsets, and `#<index>` without.
std::string to_string(const DeviceInfo& device, const Inst& inst,
                      std::span<const uint32_t> offsets = {});

}  // namespace caprock::intel
