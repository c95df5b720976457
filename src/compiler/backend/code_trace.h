#pragma once

// Register pressure as machine code shows it, whichever allocator made that code.

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/program/trace.h"

namespace caprock::backend {

// A unit is the least part of a register that an instruction writes on its own.
struct UnitAccesses {
  std::vector<uint16_t> reads;
  std::vector<uint16_t> writes;
  bool writes_conditionally = false;
};

struct TracedRegisters {
  uint32_t count = 0;  // Units beyond these registers are passed over.
  uint32_t units_per_register = 1;
  bool hold_inputs = false;  // Otherwise none is live before something has written it.
};

// Fills in `live_registers` and `available_registers`, given the accesses of each of `trace.code`.
void count_live_registers(std::span<const UnitAccesses> accesses, const TracedRegisters& registers,
                          CompileTrace& trace);

}  // namespace caprock::backend
