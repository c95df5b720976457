#pragma once

// Each fix mends one kind of fault and returns true, or finds none. It may replace the instruction
// or add others around it; all of them are then looked at again.

#include <string_view>

#include "intel/visa/g4/builder.h"

namespace caprock::visa::g4 {

// In the order in which they are tried on an ALU instruction.
bool fix_move(Kernel& kernel, Inst& inst);
bool fix_types(Kernel& kernel, Inst& inst);
bool fix_multiply(Kernel& kernel, Inst& inst);
bool fix_sources(Kernel& kernel, Inst& inst);
bool fix_layout(Kernel& kernel, Inst& inst);
bool fix_size(Kernel& kernel, Inst& inst);
bool expand_through_accumulator(Kernel& kernel, Inst& inst);

// Sends and dpas.
bool fix_whole_registers(Kernel& kernel, Inst& inst);

// Where a temporary's elements lie.
struct Layout {
  unsigned stride = 1;
  unsigned offset = 0;
};

// Both return true, to end a fix with. A scalar source stays one, and its modifier stays on the
// instruction where that can take it.
bool load_source(Kernel& kernel, Inst& inst, unsigned index, Type type, Layout layout = {});
bool redirect_destination(Kernel& kernel, Inst& inst, Type type, Layout layout = {});

void swap_sources(Inst& inst, unsigned a, unsigned b);
bool is_ternary(const Inst& inst);
// 32 by 32 bits, which takes the accumulator.
bool is_dword_multiply(const Inst& inst);
[[noreturn]] void fail_to_conform(const Kernel& kernel, const Inst& inst, std::string_view what);

}  // namespace caprock::visa::g4
