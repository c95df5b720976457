#pragma once

#include "compiler/nir/analysis/loop/loop_values.h"
#include "compiler/nir/analysis/loop_analysis.h"

namespace caprock::nir::loops {

// Follows the uses of the induction variables, to fill in `indexed_accesses`, `force_unroll` and
// `counts_nested_loop`.
void find_counter_uses(const LoopValues& values, LoopInfo& info);

}  // namespace caprock::nir::loops
