#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "intel/isa/inst.h"

namespace caprock::brw {

// clang-format off
enum class Opcode : uint8_t {
  // Hardware's own. Sources are in its order: mad gives src0 + src1 * src2.
  mov, sel, not_, and_, or_, xor_, shr, shl, asr, ror, rol, cmp,
  bfrev, bfi1, lzd, fbh, fbl, cbit, add, addc, subb, mul, mac, mach, pln,
  frc, rndu, rndd, rnde, rndz, math,
  csel, bfe, bfi2, add3, mad, lrp, dp4a,
  if_, else_, endif, do_, while_, break_, continue_, halt,

  halt_target,       // Where halted lanes come back.
  undef,             // Starts the life of its destination, and emits nothing.
  scheduling_fence,  // Orders memory accesses and waits for its sources.
  barrier_wait,
  mulh,          // The upper half of a 32 by 32-bit product.
  mov_indirect,  // Each lane reads src0 at the byte offset src1, within src2 bytes.
  load_payload,  // Lays its sources side by side; the first `header_size` take a register each.
  send,          // Descriptor, extended descriptor and two payloads.
  send_gather,   // The two descriptors, then the payload register by register.

  // Logical messages. logical.h names their sources.
  fb_write_logical, tex_logical, get_buffer_size,
  memory_load_logical, memory_store_logical, memory_atomic_logical,
  varying_pull_constant_load_logical, interpolate_at_logical, trace_ray_logical, urb_write_logical,

  // Subgroup operations.
  reduce, inclusive_scan, exclusive_scan,  // (value, ReduceOp, cluster size)
  vote_any, vote_all, vote_equal, ballot,
  quad_swap,  // (value, what to xor the lane with)
  read_from_live_channel, read_from_channel, shuffle,
};
// clang-format on

inline constexpr unsigned kNumOpcodes = static_cast<unsigned>(Opcode::shuffle) + 1;

struct OpcodeInfo {
  static constexpr uint8_t kVariable = 0xff;

  std::string_view name;
  uint8_t num_srcs;
  intel::Opcode hardware = intel::Opcode::illegal;
};

const OpcodeInfo& info_of(Opcode opcode);
std::optional<Opcode> opcode_from_name(std::string_view name);

constexpr bool is_alu(Opcode op) { return op <= Opcode::dp4a; }
constexpr bool is_three_source(Opcode op) { return op >= Opcode::csel && op <= Opcode::dp4a; }
constexpr bool is_logic(Opcode op) { return op >= Opcode::not_ && op <= Opcode::xor_; }
constexpr bool is_control_flow(Opcode op) { return op >= Opcode::if_ && op <= Opcode::halt_target; }
constexpr bool is_send(Opcode op) { return op == Opcode::send || op == Opcode::send_gather; }
constexpr bool is_logical(Opcode op) {
  return op >= Opcode::fb_write_logical && op <= Opcode::urb_write_logical;
}
constexpr bool is_memory(Opcode op) {
  return op >= Opcode::memory_load_logical && op <= Opcode::memory_atomic_logical;
}
constexpr bool is_subgroup(Opcode op) { return op >= Opcode::reduce; }
constexpr bool starts_block(Opcode op) {
  return op == Opcode::endif || op == Opcode::do_ || op == Opcode::halt_target;
}
constexpr bool ends_block(Opcode op) { return is_control_flow(op) && !starts_block(op); }

}  // namespace caprock::brw
