#pragma once

// The passes before hardware conformity. Each returns whether it changed the kernel.

#include "intel/visa/g4/ir.h"

namespace caprock::visa::g4 {

// Makes jumps of the gotos that move all channels, and gives the others their joins.
bool process_gotos(Kernel& kernel);

// These need def-use chains, and keep them.

// A message takes an earlier one's header where its own would be the same.
bool clean_message_headers(Kernel& kernel);
// A value that its block overwrites gets a variable of its own.
bool rename_registers(Kernel& kernel);
// An instruction whose result is only moved writes to the move's destination.
bool hoist_definitions(Kernel& kernel);
bool propagate_copies(Kernel& kernel);
// (x + a) + b is x + (a + b).
bool reassociate_constants(Kernel& kernel);
// Forms add3, bfn and condition modifiers, and folds constants.
bool combine_instructions(Kernel& kernel);
// A comparison with zero and its one select become a csel.
bool form_conditional_selects(Kernel& kernel);
bool remove_dead_code(Kernel& kernel);

// Needs the chains, and spoils them.
bool lower_pseudo_logic(Kernel& kernel);

// Neighbours that do the same to adjacent elements become one wider instruction.
bool merge_instructions(Kernel& kernel);

// Fetches the inputs that the kernel reads, where hardware leaves them in memory. With inline data,
// the first register of the cross-thread inputs arrives in r1 instead.
bool load_thread_payload(Kernel& kernel, bool has_inline_data);

}  // namespace caprock::visa::g4
