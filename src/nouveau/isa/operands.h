#pragma once

// Which registers an instruction reads and writes.

#include <cstdint>
#include <string>

#include "nouveau/isa/inst.h"
#include "util/small_vector.h"

namespace caprock::nouveau {

enum class OperandKind : uint8_t {
  none,
  gpr,
  uniform,
  predicate,
  uniform_predicate,
  immediate,
  constant
};

struct SlotOperand {
  OperandKind kind = OperandKind::none;
  uint8_t index = 0;
  uint8_t count = 1;  // Of 32-bit words.
  bool neg = false;
  bool abs = false;
  uint8_t select = 0;
};

// For an address, its register `a`. The kind is none for a slot that this instruction leaves out.
SlotOperand operand_in(const Inst& inst, Slot slot);

// All register files in one numbering.
inline constexpr uint16_t kFirstUniform = 256;
inline constexpr uint16_t kFirstPredicate = 320;
inline constexpr uint16_t kFirstUniformPredicate = 328;
inline constexpr uint16_t kAllRegisters = 336;

std::string register_name(uint16_t flat);

struct RegisterAccess {
  enum class Role : uint8_t { write, read, guard };

  uint16_t first = 0;
  uint8_t count = 0;
  Role role = Role::read;
};
using RegisterAccesses = InlineVector<RegisterAccess, 10>;

// Without RZ, URZ and PT.
RegisterAccesses register_accesses(const Inst& inst);

// Why registers are misaligned or run past their file; null if they are in order.
const char* misplaced_registers(const Inst& inst);

// A vector of three registers is aligned like one of four.
constexpr unsigned vector_alignment(unsigned registers) { return registers > 2 ? 4 : registers; }

}  // namespace caprock::nouveau
