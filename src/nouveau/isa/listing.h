#pragma once

// What the disassembler and the assembler share.

#include <array>
#include <string>
#include <string_view>

#include "nouveau/isa/inst.h"

namespace caprock::nouveau {

// By Source::select.
inline constexpr std::array<std::string_view, 4> kHalfSelectors = {"", "F32", "H0_H0", "H1_H1"};
inline constexpr std::array<std::string_view, 4> kByteSelectors = {"", "B1", "B2", "B3"};
inline constexpr std::array<std::string_view, 4> kWordSelectors = {"", "H1", "H1", "H1"};
inline const std::array<std::string_view, 4>& selectors_of(const Inst& inst) {
  if (inst.layout() == Layout::half) return kHalfSelectors;
  return inst.source_log2 == 0 ? kByteSelectors : kWordSelectors;
}

// What FSWZADD does in a lane, by two bits of its table.
inline constexpr std::array<std::string_view, 4> kQuadSigns = {"PP", "PN", "NP", "ZP"};

inline Number number_of(const Inst& inst) {
  return inst.source_log2 == 3 && inst.runs_as() != Opcode::i2f ? Number::f64 : inst.info().number;
}

// How a negated source is marked.
inline char negation_sign(const Inst& inst) {
  return inst.extended || inst.runs_as() == Opcode::flo || inst.runs_as() == Opcode::popc ? '~'
                                                                                          : '-';
}

// Which bit of Control::reuse stands for a source.
inline unsigned reuse_bit(const Inst& inst, Slot slot) {
  const bool third =
      slot == Slot::c || slot == Slot::c_if ||
      (slot == Slot::b_or_c && (inst.op == Opcode::fadd || inst.op == Opcode::dsetp));
  return slot == Slot::a ? 0 : third ? 2 : 1;
}

inline bool has_uniform_guard(const Inst& inst) {
  return inst.info().unit == Unit::uniform && inst.op != Opcode::voteu;
}

inline bool is_global_access(const Inst& inst) {
  return inst.info().unit == Unit::memory && inst.op != Opcode::ldl && inst.op != Opcode::stl;
}

// A listing says `hold` or `yield` where an instruction does otherwise.
constexpr bool usually_keeps_issuing(const Control& control) { return control.stall <= 2; }

// `stall 4, write 0, wait 1 2`.
std::string describe(const Control& control);

// What the assembler needs beside the text of `inst`, to give the same bits.
std::string hidden_bits(Chip chip, Inst inst);

}  // namespace caprock::nouveau
