#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace caprock::visa::g4 {

// The finalizer's passes, in the order in which they first run.
enum class Pass : uint8_t {
  translate,
  process_goto,
  clean_message_header,
  rename_register,
  local_def_hoisting,
  local_copy_propagation,
  reassociate_const,
  local_inst_combine,
  csel_peephole,
  dead_code,
  lower_pseudo_logic,
  merge_instructions,
  load_thread_payload,
  hw_conformity,
  address_flag_allocation,
  schedule,
  reg_alloc,
  expand_spills,
  add_swsb_info,
};

// As IGC names them, where it has the pass.
std::string_view pass_name(Pass pass);
std::optional<Pass> find_pass(std::string_view name);

// These need def-use chains, and keep them.
constexpr bool keeps_chains(Pass pass) {
  return pass >= Pass::clean_message_header && pass <= Pass::dead_code;
}

}  // namespace caprock::visa::g4
