#pragma once

#include <cstdint>
#include <span>

#include "intel/compiler/ir/opcode.h"
#include "intel/compiler/ir/reg.h"
#include "util/flags.h"

namespace caprock::brw {

// Accesses to one kind keep their order, unless both only read.
enum class Memory : uint8_t { none = 0, global = 1, shared = 2, scratch = 4, output = 8, all = 15 };
constexpr bool is_flag_enum(Memory) { return true; }

struct Inst {
  static constexpr uint32_t kNoSlot = UINT32_MAX;

  std::span<Reg> srcs() const { return {src, num_srcs}; }

  // A predicate of `sel` chooses a source; any other leaves lanes unwritten.
  bool may_skip_lanes() const { return predicate != Predicate::none && opcode != Opcode::sel; }
  bool writes_flag() const {
    return cond_mod != CondMod::none && opcode != Opcode::sel && opcode != Opcode::csel;
  }
  // Moves bits unchanged.
  bool is_raw_move() const {
    return opcode == Opcode::mov && !saturate && !src[0].has_modifier() &&
           predicate == Predicate::none && cond_mod == CondMod::none &&
           (dst.type == src[0].type ||
            (type_bytes(dst.type) == type_bytes(src[0].type) && !is_float(dst.type) &&
             !is_float(src[0].type) && !is_vector_imm(src[0].type)));
  }

  // A bit for each byte of the flag registers.
  uint32_t flags_read() const;
  uint32_t flags_written() const;
  bool reads_accumulator() const;
  bool writes_accumulator() const { return acc_write || dst.is(Arf::accumulator); }

  Opcode opcode = Opcode::mov;
  uint8_t exec_size = 1;
  uint8_t group = 0;  // The first channel.
  uint8_t num_srcs = 0;
  Predicate predicate = Predicate::none;
  CondMod cond_mod = CondMod::none;
  uint8_t flag = 0;  // Subgroup operations may overwrite it.
  intel::MathFunction math = intel::MathFunction::none;

  bool predicate_inverse : 1 = false;
  bool saturate : 1 = false;
  bool no_mask : 1 = false;
  bool acc_write : 1 = false;  // Beside its destination.
  bool eot : 1 = false;
  bool has_side_effects : 1 = false;
  bool waits_for_pixels : 1 = false;  // sendc
  Memory memory = Memory::none;

  intel::Sfid sfid = intel::Sfid::null;
  uint8_t header_size = 0;
  uint16_t payload_bytes[2] = {};
  uint16_t size_written = 0;  // Bytes from the destination's first to its last.

  uint32_t line = 0;              // In the shader's source or, once parsed, in the IR's text.
  uint32_t spill_slot = kNoSlot;  // The scratch offset of a spill or fill.
  Reg dst;
  Reg* src = nullptr;
};

// Bytes from the first that `lanes` lanes of an operand touch to the last.
inline unsigned span_of(const Reg& reg, unsigned lanes) {
  return lane_offset(reg, lanes - 1) + type_bytes(reg.type);
}

unsigned size_read_special(const Inst& inst, unsigned i, unsigned grf_bytes);

inline unsigned size_read(const Inst& inst, unsigned i, unsigned grf_bytes) {
  if (is_alu(inst.opcode) && inst.opcode != Opcode::pln)
    return span_of(inst.src[i], inst.exec_size);
  return size_read_special(inst, i, grf_bytes);
}

// Whether the destination is whole registers of 32-bit lanes, each written only under its own mask.
// By convention a narrower element at the start of such a lane leaves the rest of it undefined.
bool writes_lanewise(const Inst& inst, unsigned grf_bytes);

}  // namespace caprock::brw
