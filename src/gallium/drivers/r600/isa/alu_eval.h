#pragma once

// What ALU instructions compute. The simulator and sb's constant folding both use it.

#include <cstdint>

#include "gallium/drivers/r600/isa/chip.h"
#include "gallium/drivers/r600/isa/opcodes.h"

namespace caprock::r600 {

inline constexpr uint32_t kSignBit = 0x80000000;
inline constexpr uint32_t kFloatOne = 0x3f800000;

using AluFunction = void (*)(const uint32_t* a, const uint32_t* b, const uint32_t* c,
                             uint32_t* result, unsigned lanes);

// Null for an instruction that needs other slots or state. PRED_SET gives 0.0 where its condition
// holds, and KILL gives 1.0.
AluFunction alu_function(Chip chip, AluOp op);

// Source modifiers work on the sign bit, whatever the instruction.
constexpr uint32_t apply_source_modifiers(uint32_t bits, bool abs, bool neg) {
  return (abs ? bits & ~kSignBit : bits) ^ (neg ? kSignBit : 0);
}

uint32_t apply_result_modifiers(uint32_t bits, unsigned omod, bool clamp);

}  // namespace caprock::r600
