#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "intel/isa/inst.h"
#include "util/flags.h"

namespace caprock::visa::g4 {

// clang-format off
enum class Op : uint8_t {
  mov, sel, not_, and_, or_, xor_, shr, shl, asr, ror, rol, cmp, csel,
  bfrev, bfe, bfi1, bfi2, bfn, lzd, fbh, fbl, cbit,
  add, add3, addc, subb, avg, mul, mac, mach, macl, mad, madm, lrp, dp2, dp3, dp4, dp4a, pln,
  frc, rndu, rndd, rnde, rndz, math, dpas, dpasw,
  send,  // Sources: two payloads, then the descriptors where they are in the address register.
  jmpi, goto_, join, barrier_wait,
  fence_commit,  // Waits for a fence's response.
  relocation,    // A dword of a symbol's address, which the loader fills in.

  // Hardware conformity replaces these.
  pseudo_mad,  // src0 * src1 + src2
  mulh,
  madw,        // The low dwords of src0 * src1, then from the next register the high ones.
  pseudo_not, pseudo_and, pseudo_or, pseudo_xor,  // On flags, channel by channel.
  // These give no machine code.
  pseudo_kill, pseudo_use, lifetime_end, pseudo_fence,
  // Whole registers to and from scratch memory.
  spill, fill,
};
// clang-format on

enum class Trait : uint8_t {
  none = 0,
  saturates = 1,
  commutes = 2,     // The first two sources.
  modifiers = 4,    // Sources may be negated or absolute.
  logic = 8,        // Sources may be inverted.
  effects = 16,     // Stays though nothing reads its result.
  sets_flags = 32,  // Takes any condition modifier.
};
constexpr bool is_flag_enum(Trait) { return true; }

struct OpInfo {
  std::string_view name;
  uint8_t sources;
  intel::Opcode hardware;  // `illegal` where there is none.
  Trait traits = Trait::none;
};

const OpInfo& op_info(Op op);
std::optional<Op> find_op(std::string_view name);

inline bool has_trait(Op op, Trait trait) { return has_any(op_info(op).traits, trait); }
constexpr bool is_alu(Op op) { return op <= Op::math || (op >= Op::pseudo_mad && op <= Op::madw); }
constexpr bool is_dpas(Op op) { return op == Op::dpas || op == Op::dpasw; }
constexpr bool is_branch(Op op) { return op == Op::jmpi || op == Op::goto_; }
constexpr bool is_pseudo_logic(Op op) { return op >= Op::pseudo_not && op <= Op::pseudo_xor; }
constexpr bool is_lifetime_marker(Op op) { return op >= Op::pseudo_kill && op <= Op::lifetime_end; }

}  // namespace caprock::visa::g4
