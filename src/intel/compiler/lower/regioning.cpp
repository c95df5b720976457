// Copies operands whose layout the instruction cannot read or write.
#include <algorithm>

#include "intel/compiler/ir/builder.h"
#include "intel/compiler/ir/logical.h"
#include "intel/compiler/passes.h"

namespace caprock::brw {
namespace {

unsigned execution_bytes(const Inst& inst) {
  unsigned bytes = 0;
  for (const Reg& src : inst.srcs()) bytes = std::max(bytes, type_bytes(src.type));
  return bytes;
}

// A result that is narrower than the operation keeps the operation's spacing.
bool has_bad_destination(const Inst& inst) {
  return inst.dst.is_register() && inst.exec_size > 1 &&
         inst.dst.lane_pitch() < execution_bytes(inst);
}

bool has_bad_source(const intel::DeviceInfo& device, const Inst& inst, unsigned i) {
  const Reg& src = inst.src[i];
  if (!src.is_register() || inst.opcode == Opcode::pln) return false;
  const bool is_align16 = device.has_align16 && is_three_source(inst.opcode);
  if (src.is_uniform() || inst.exec_size == 1) return is_align16 && type_bytes(src.type) == 8;
  if (is_align16 || inst.opcode == Opcode::math) return !src.is_packed();
  if (is_three_source(inst.opcode) && (src.width || src.stride > 2)) return true;

  const bool must_align =
      device.has_aligned_float_regions &&
      (is_float(inst.dst.type) || type_bytes(inst.dst.type) == 8 || execution_bytes(inst) == 8);
  return must_align && (src.width || src.lane_pitch() != inst.dst.lane_pitch() ||
                        src.offset % device.grf_bytes != inst.dst.offset % device.grf_bytes);
}

bool payloads_overlap(const Inst& inst) {
  const Reg& first = inst.src[send::kPayload0];
  const Reg& second = inst.src[send::kPayload1];
  return second.is_vgrf() && first.nr == second.nr &&
         first.offset < second.offset + inst.payload_bytes[1] &&
         second.offset < first.offset + inst.payload_bytes[0];
}

bool is_illegal(const intel::DeviceInfo& device, const Inst& inst) {
  if (inst.opcode == Opcode::send) return payloads_overlap(inst);
  if (!is_alu(inst.opcode)) return false;
  for (unsigned i = 0; i < inst.num_srcs; ++i)
    if (has_bad_source(device, inst, i)) return true;
  return has_bad_destination(inst);
}

Reg temporary(const Builder& bld, Type type, unsigned pitch, unsigned offset) {
  const unsigned grf = bld.device().grf_bytes;
  const Reg reg = retype(bld.registers(div_round_up(offset + bld.width() * pitch, grf)), type);
  return byte_offset(with_stride(reg, pitch / type_bytes(type)), offset);
}

// Integer moves of at most 32 bits take any region.
void copy_bits(const Builder& bld, const Reg& to, const Reg& from) {
  const Type part = unsigned_type(std::min(4U, type_bytes(from.type)));
  for (unsigned i = 0; i < type_bytes(from.type) / type_bytes(part); ++i)
    bld.mov(subscript(to, part, i), subscript(without_modifiers(from), part, i));
}

void separate_payloads(const Builder& bld, Inst& inst) {
  const unsigned grf = bld.device().grf_bytes;
  Reg& first = inst.src[send::kPayload0];
  const Reg copy = bld.registers(inst.payload_bytes[0] / grf);
  for (unsigned at = 0; at < inst.payload_bytes[0]; at += grf)
    bld.one_register().mov(byte_offset(copy, at), byte_offset(retype(first, Type::ud), at));
  first = copy;
  bld.append(&inst);
}

void legalize(const Builder& bld, Inst& inst) {
  if (inst.opcode == Opcode::send) return separate_payloads(bld, inst);
  const Reg result = inst.dst;
  const bool redirects = has_bad_destination(inst);
  if (redirects) {
    inst.dst = temporary(bld, result.type, execution_bytes(inst), 0);
    inst.size_written = span_of(inst.dst, inst.exec_size);
  }
  for (unsigned i = 0; i < inst.num_srcs; ++i) {
    if (!has_bad_source(bld.device(), inst, i)) continue;
    Reg& src = inst.src[i];
    Reg copy = temporary(bld, src.type, std::max(inst.dst.lane_pitch(), type_bytes(src.type)),
                         inst.dst.offset % bld.device().grf_bytes);
    copy_bits(bld, copy, src);
    copy.negate = src.negate;
    copy.abs = src.abs;
    src = copy;
  }
  bld.append(&inst);
  if (redirects) copy_bits(bld, result, inst.dst);
}

}  // namespace

bool lower_regioning(Shader& shader) {
  return rewrite(
      shader, [&](const Inst& inst) { return is_illegal(shader.device, inst); }, legalize);
}

}  // namespace caprock::brw
