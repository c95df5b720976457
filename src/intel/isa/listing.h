#pragma once

// From a listing to machine code, and what that takes from the other parts of the codec.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/isaspec/runtime.h"
#include "intel/dev/device_info.h"
#include "intel/isa/inst.h"
#include "util/lexer.h"

namespace caprock::intel {

// Reads what `disassemble` writes. An instruction that is marked as compacted and no longer fits
// gets its full size. Errors are bad input with a line and a column.
std::vector<uint8_t> assemble_listing(const DeviceInfo& device, std::string_view listing);

// What the assembler needs beside the text of `inst`, to give the same bits.
std::string hidden_bits(const DeviceInfo& device, Inst inst);

// One instruction. `targets` receives the labels of its JIP and UIP.
Inst read_inst(Encoding encoding, Lexer& lexer, std::array<Token, 2>& targets);

// Fills in what carries no meaning, as Compaction describes it.
void tidy(Encoding encoding, Inst& inst, Form form);
// The operand whose fields are all zero.
constexpr Operand blank_operand(Encoding encoding) {
  return {RegFile::arf, encoding == Encoding::gfx9 ? Type::ud : Type::ub};
}

// In both, `jip` and `uip` are distances in bytes. Decoding expands `bits` if `inst.compacted`.
isaspec::Failure encode_uncompacted(Encoding encoding, const Inst& inst, isaspec::Bits& bits);
isaspec::Failure decode_inst(Encoding encoding, isaspec::Bits bits, Inst& inst);

// By Pipe and by SbidMode.
inline constexpr std::array<std::string_view, 6> kPipeLetters = {"", "F", "I", "L", "M", "A"};
inline constexpr std::array<std::string_view, 4> kTokenModes = {"", "", ".dst", ".src"};

struct ArfName {
  Arf kind;
  std::string_view name;
  bool is_numbered = true;
  bool has_dwords = false;  // Its sub-registers have one size, whatever the type.
};

inline constexpr ArfName kArfNames[] = {
    {Arf::null, "null", false},
    {Arf::address, "a"},
    {Arf::accumulator, "acc"},
    {Arf::flag, "f"},
    {Arf::channel_enable, "ce", false},
    {Arf::message, "msg"},
    {Arf::state, "sr", true, true},
    {Arf::control, "cr", true, true},
    {Arf::notification, "n", true, true},
    {Arf::ip, "ip", false},
    {Arf::thread_dependency, "tdr"},
    {Arf::timestamp, "tm", true, true},
};

// Null for a general register, or a reserved number.
constexpr const ArfName* arf_name(const Operand& operand) {
  for (const ArfName& name : kArfNames)
    if (operand.is(name.kind)) return &name;
  return nullptr;
}

// The bytes that a listing's sub-register numbers count.
constexpr unsigned subregister_unit(const Operand& operand) {
  const ArfName* name = arf_name(operand);
  return name && name->has_dwords ? 4 : type_bytes(operand.type);
}

}  // namespace caprock::intel
