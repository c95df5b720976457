#pragma once

// Each pass returns whether it changed the shader. compile.cpp has their order.

#include <vector>

#include "intel/compiler/ir/shader.h"

namespace caprock::brw {

bool opt_dead_code_eliminate(Shader& shader);
bool opt_split_virtual_grfs(Shader& shader);
bool opt_register_coalesce(Shader& shader);
// Joins moves to neighbouring registers into one of twice the width.
bool opt_combine_moves(Shader& shader);
// Predicates jumps and short branches, and removes empty ones.
bool opt_control_flow(Shader& shader);
// Removes the jumps of dead quads that would skip too little to pay.
bool opt_remove_halts(Shader& shader);

bool lower_subgroup_ops(Shader& shader);
bool lower_simd_width(Shader& shader);
bool lower_logical_sends(Shader& shader);
bool lower_load_payload(Shader& shader);
bool lower_integer_multiplication(Shader& shader);
bool lower_regioning(Shader& shader);

bool schedule_instructions(Shader& shader);

struct AllocationOptions {
  std::vector<Inst*> frugal_order;  // To fall back on before spilling, unless empty.
  bool spill_all = false;
  bool name_values = false;  // For a dump; builds with validators always do.
};
// Ends in Phase::after_regalloc.
bool allocate_registers(Shader& shader, AllocationOptions options);

}  // namespace caprock::brw
