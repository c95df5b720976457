#pragma once

// Each optimisation returns whether it changed the shader.

#include <cstdint>

#include "gallium/drivers/r600/sb/ir.h"

namespace caprock::r600::sb {

// Value numbering, with copy propagation, constant folding and identities.
bool number_values(Shader& shader);
// Also counts uses.
bool eliminate_dead_code(Shader& shader);
void count_uses(Shader& shader);
// Needs the use counts, and leaves copies and dead code behind.
bool peephole(Shader& shader);
bool convert_ifs(Shader& shader);
// Global code motion: out of loops, and into the branches that use a result.
bool move_code(Shader& shader);

// How hard the steps below try to keep few values alive, at the price of longer code.
struct Frugality {
  uint32_t gpr_limit = kFirstClauseTemp;
  uint32_t window = 0;  // If not 0, instructions move at most this far up.
};

// Adds the copies that phis and vector operands need, and forms webs and bundles.
void coalesce(Shader& shader, const Frugality& frugality);
// Packs groups, forms clauses, and gives each value its channel.
void schedule(Shader& shader, const Frugality& frugality);

struct SpillCounts {
  uint32_t values = 0;
  uint32_t stores = 0;
};

// Coalesces, schedules and assigns registers, and spills until they fit.
SpillCounts allocate(Shader& shader, uint32_t gpr_limit);

}  // namespace caprock::r600::sb
