// Splits instructions that are wider than hardware can run.
#include <algorithm>

#include "intel/compiler/ir/logical.h"
#include "intel/compiler/lower/send.h"
#include "intel/compiler/passes.h"
#include "util/small_vector.h"

namespace caprock::brw {
namespace {

// Operand fetch and write-back reach two neighbouring registers.
unsigned max_width_for(const Reg& reg, unsigned width, unsigned grf) {
  if (!reg.is_register()) return width;
  while (width > 1 && reg.offset % grf + span_of(reg, width) > 2 * grf) width /= 2;
  return width;
}

unsigned max_alu_width(const intel::DeviceInfo& device, const Inst& inst) {
  unsigned width = std::min<unsigned>(inst.exec_size, 2 * device.min_simd_width);
  if (inst.opcode == Opcode::math)
    width = std::min(width, inst.math >= intel::MathFunction::int_div_both ? 8U : 16U);
  // The accumulator holds one register of 32-bit integers, and a0 has 16 addresses.
  if (inst.opcode == Opcode::mulh) width = std::min<unsigned>(width, device.min_simd_width);
  if (inst.opcode == Opcode::mov_indirect) return std::min(width, 16U);
  if (inst.opcode == Opcode::pln) return width;
  width = max_width_for(inst.dst, width, device.grf_bytes);
  for (const Reg& src : inst.srcs()) width = max_width_for(src, width, device.grf_bytes);
  return width;
}

unsigned max_width(const intel::DeviceInfo& device, const Inst& inst) {
  const unsigned narrow = device.min_simd_width;
  if (is_alu(inst.opcode) || inst.opcode == Opcode::mulh || inst.opcode == Opcode::mov_indirect)
    return max_alu_width(device, inst);
  if (is_memory(inst.opcode)) {
    const bool is_a64_atomic = !device.has_lsc && inst.opcode == Opcode::memory_atomic_logical &&
                               type_bytes(inst.src[mem::kAddress].type) == 8;
    return inst.src[mem::kMode] == imm_enum(mem::Mode::typed) || is_a64_atomic ? narrow
                                                                               : 2 * narrow;
  }
  switch (inst.opcode) {
    case Opcode::tex_logical:
    case Opcode::get_buffer_size:
      return inst.exec_size > narrow ? max_sampler_width(device, inst) : narrow;
    case Opcode::fb_write_logical: {
      const bool is_narrow = (inst.src[fb_write::kFlags].nr & fb_write::kDualSource) ||
                             inst.src[fb_write::kStencil].exists();
      return is_narrow ? narrow : 2 * narrow;
    }
    case Opcode::undef:
      return inst.size_written == span_of(inst.dst, inst.exec_size) ? 2 * narrow : 32;
    default: return 32;
  }
}

Reg source_of_piece(const Builder& whole, const Builder& piece, const Inst& inst, unsigned i,
                    unsigned first_lane) {
  const Reg& src = inst.src[i];
  if (!src.is_register() || (inst.opcode == Opcode::mov_indirect && i == 0)) return src;
  const unsigned count =
      is_memory(inst.opcode) && src.is_packed()
          ? size_read(inst, i, whole.device().grf_bytes) / span_of(src, inst.exec_size)
          : 1;
  if (count <= 1) return from_lane(src, first_lane);
  InlineVector<Reg, 4> parts;
  for (unsigned c = 0; c < std::min(count, 4U); ++c)
    parts.push_back(from_lane(whole.offset(src, c), first_lane));
  return piece.load_payload(parts);
}

void split(const Builder& whole, const Inst& inst) {
  const unsigned width = max_width(whole.device(), inst);
  const unsigned results = is_logical(inst.opcode) ? inst.size_written / (4 * inst.exec_size) : 1;
  InlineVector<Reg, 32> srcs;
  for (unsigned lane = 0; lane < inst.exec_size; lane += width) {
    // Without a mask or flags, the channel number means nothing, and small ones cannot be encoded.
    const bool is_anonymous = inst.no_mask && !inst.flags_read() && !inst.flags_written();
    const Builder piece = is_anonymous ? whole.exec_all(width) : whole.group(width, lane / width);
    srcs.clear();
    for (unsigned i = 0; i < inst.num_srcs; ++i)
      srcs.push_back(source_of_piece(whole, piece, inst, i, lane));

    Inst* part = piece.append_copy(inst);
    std::ranges::copy(srcs, part->src);
    part->exec_size = width;
    part->group = is_anonymous ? 0 : inst.group + lane;
    part->eot = inst.eot && lane + width == inst.exec_size;
    part->dst = results > 1 ? piece.vgrf(Type::ud, results) : from_lane(inst.dst, lane);
    if (inst.size_written) part->size_written = span_of(part->dst, width * results);
    for (unsigned c = 0; c < results && results > 1; ++c)
      piece.mov(from_lane(whole.offset(inst.dst, c), lane), piece.offset(part->dst, c));
  }
}

}  // namespace

bool lower_simd_width(Shader& shader) {
  return rewrite(
      shader, [&](const Inst& inst) { return inst.exec_size > max_width(shader.device, inst); },
      split);
}

}  // namespace caprock::brw
