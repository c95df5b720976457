#pragma once

#include <cstdint>

#include "compiler/nir/compiler_options.h"
#include "compiler/nir/nir.h"
#include "util/flags.h"

// The optimiser's passes. Each returns whether it changed the function.
namespace caprock::nir {

struct OptSettings {
  const CompilerOptions& options;
  bool exact = false;   // No inexact rewrite and no fusing, anywhere.
  bool robust = false;  // Each access of a buffer is checked against its size.
};

// What `simplify` does beside making ALU instructions and phis scalar and propagating copies.
enum class Steps : uint16_t {
  none = 0,
  fold = 1 << 0,
  algebraic = 1 << 1,
  cse = 1 << 2,
  phis = 1 << 3,        // Removes those that merge one value.
  dead_cf = 1 << 4,     // Removes branches that are never taken, and unreachable code.
  use_counts = 1 << 5,  // The code is scalar and live, so rules may ask for a single use.
  lower = 1 << 6,       // Leaves only opcodes that the target has.
  late = 1 << 7,        // The late rules stand in for the main ones.
  native = 1 << 8,      // Widths that the target lacks are gone, and no rule brings them back.
  all_main = fold | algebraic | cse | phis | dead_cf,
};
constexpr bool is_flag_enum(Steps) { return true; }

// One walk in source order, in which each instruction sees its operands in their final form.
// Instructions with an index below `settled` are as such a walk left them, which saves some work.
bool simplify(Function& function, const OptSettings& settings, Steps steps, uint32_t settled = 0);

// Removes instructions, ifs and loops on which no side effect depends.
bool eliminate_dead_code(Function& function);

// Replaces ifs with cheap branches by selects, and `if (c) terminate` by terminate_if.
bool flatten_ifs(Function& function, const OptSettings& settings);

// Puts ifs and loops in normal form, and merges ifs that are nested or adjacent.
bool simplify_branches(Function& function);

// Turns a local array that branches fill with different constants into an array of all those
// tables, and a variable that says which is in use.
bool stack_constant_arrays(Function& function);

// Reuses loaded and stored values, and removes stores that are overwritten unread.
bool forward_memory(Function& function, const OptSettings& settings);

// Merges loads, or stores, of neighbouring addresses.
bool vectorize_memory(Function& function, const OptSettings& settings);

// Drops the unread components at either end of a load.
bool shrink_loads(Function& function);

bool hoist_loop_invariants(Function& function);

// Moves instructions into the branch that needs them, and cheap ones next to their first use.
bool sink_instructions(Function& function);

// These two work where the weight that is live, as Pressure counts it, is above `limit`. The first
// computes values again near their uses, if each takes at most `max_cost` instructions.
inline constexpr unsigned kMaxRematerializeCost = 8;
bool rematerialize(Function& function, uint32_t limit, unsigned max_cost);
bool schedule_for_pressure(Function& function, uint32_t limit);

// Makes an ffma of each product that only sums use.
bool fuse_multiply_adds(Function& function, const OptSettings& settings);

}  // namespace caprock::nir
