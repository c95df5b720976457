#pragma once

#include "nouveau/codegen/ir/ir.h"

namespace caprock::nouveau {

inline constexpr int kAllFit = -1;

// Reorders the sources, where that keeps the meaning, so that an immediate or constant stands where
// the encoding has room. Returns the index of a source that must still become a register.
int arrange_sources(Instruction& instruction);

// Those that the machine applies to this source for free.
Modifier allowed_modifiers(const Instruction& instruction, unsigned source);

// The operand as `type`, after `applied`. An immediate takes it into its bits.
Operand with_modifiers(Operand operand, Modifier applied, DataType type);

// The three inputs' columns in the table of a lop3.
inline constexpr uint8_t kLutInputs[] = {0xf0, 0xcc, 0xaa};
inline constexpr uint8_t kLutSelect = 0xca;  // The first chooses between the other two.
// For `not`, `and`, `or`, `xor` and `lop3`, without their sources' modifiers.
uint8_t lut_of(const Instruction& instruction);

inline bool is_logic(Op op) { return (op >= Op::not_ && op <= Op::xor_) || op == Op::lop3; }

}  // namespace caprock::nouveau
