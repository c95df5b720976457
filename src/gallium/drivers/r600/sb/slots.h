#pragma once

// How the IR's ALU instructions occupy a group, and the machine instructions that they become.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "gallium/drivers/r600/isa/bytecode.h"
#include "gallium/drivers/r600/sb/ir.h"

namespace caprock::r600::sb {

struct SlotUse {
  static constexpr uint8_t kNoResult = UINT8_MAX;

  AluOp op = AluOp::nop;
  uint8_t slot = 0;
  uint8_t result = kNoResult;
  InlineVector<uint8_t, 3> sources;  // Numbers of the instruction's operands.
};

// For an instruction whose first slot is `slot`, and whose first result is in `chan`.
InlineVector<SlotUse, 4> slots_of(Chip chip, const Instr& instr, unsigned slot, unsigned chan);

// The selector of a constant that takes no literal slot, and whether it must be negated.
struct InlineConstant {
  uint16_t sel;
  bool neg;
};
std::optional<InlineConstant> inline_constant(uint32_t bits, const Instr& user);

// The lines of constants that a clause locks.
class KcacheLines {
 public:
  // Fails, and changes nothing, if the lines would need more sets than a clause has.
  bool add(const Operand& constant);
  std::array<KcacheLock, kKcacheSets> locks() const;

 private:
  unsigned count_sets(std::array<KcacheLock, kKcacheSets>* locks) const;

  InlineVector<uint16_t, 2 * kKcacheSets + 1> lines_;  // Bank and line, sorted.
};

// The instruction after the last of the clause that `first` begins, or null.
Instr* clause_end(const Instr& first);

using Group = InlineVector<const Instr*, 2 * kMaxSlots>;
// The group that `cursor` begins, which then moves past it.
Group next_group(Instr*& cursor);

// The slot in which the next group finds a result.
unsigned forwarding_slot(const Shader& shader, const Instr& instr, unsigned result);

// Returns why the instructions make no group, or nothing.
std::string assemble_group(const Shader& shader, const Group& instrs,
                           const std::array<KcacheLock, kKcacheSets>& locks, AluGroup& group);

}  // namespace caprock::r600::sb
