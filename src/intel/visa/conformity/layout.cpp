// Strides and offsets within registers.

#include <algorithm>

#include "intel/visa/conformity/fixes.h"

namespace caprock::visa::g4 {
namespace {

unsigned offset_in_register(const Kernel& kernel, const Operand& operand) {
  return operand.is_direct() ? operand.root_offset() % kernel.platform.grf_bytes() : 0;
}

// The accumulator's elements line up with the destination's.
bool fix_accumulator_alignment(Kernel& kernel, Inst& inst) {
  const Operand& dst = inst.dst();
  bool fits = true;
  if (inst.has(kAccDst) || is_dword_multiply(inst))
    fits = dst.is_grf() && dst.stride() == 1 && offset_in_register(kernel, dst) == 0;
  else if (inst.src(0).is_accumulator())
    fits = dst.is_null() ||
           (dst.is_grf() && dst.size() == inst.src(0).size() && dst.root_offset() % 16 == 0);
  if (fits) return false;
  if (dst.is_null()) {
    kernel.set(inst, kDst, Builder::before(kernel, inst).temporary(dst.type));
    return true;
  }
  return redirect_destination(kernel, inst, inst.op == Op::mov ? inst.src(0).type : dst.type);
}

// A result narrower than the execution type stays in its lane of that type.
bool fix_narrow_result(Kernel& kernel, Inst& inst) {
  const Operand& dst = inst.dst();
  const Operand& source = inst.src(0);
  const bool moves_constant = inst.op == Op::mov && source.is_immediate() && !inst.saturate &&
                              !is_float(source.type) && !is_float(dst.type);
  if (inst.is_raw_move() || moves_constant) return false;
  const bool converts_half = inst.op == Op::mov && is_float(dst.type) != is_float(source.type) &&
                             (dst.type == Type::hf || source.type == Type::hf);
  const unsigned lane_bytes = std::max(execution_bytes(inst), converts_half ? 4U : 0U);
  if (dst.size() >= lane_bytes) return false;
  if (offset_in_register(kernel, dst) % lane_bytes == 0 &&
      (inst.lanes.size == 1 || dst.pitch() == lane_bytes))
    return false;
  return redirect_destination(kernel, inst, dst.type, {lane_bytes / dst.size()});
}

bool fix_bfloat_result(Kernel& kernel, Inst& inst) {
  if (inst.lanes.size == 1) return false;
  const Operand& dst = inst.dst();
  const Operand& source = inst.src(0);
  if (dst.stride() != 1 || dst.root_offset() % (2 * kernel.platform.native_width()))
    return redirect_destination(kernel, inst, Type::bf);
  const bool fits =
      source.is_scalar() || (source.region.is_packed() && offset_in_register(kernel, source) == 0);
  return !fits && load_source(kernel, inst, 0, Type::f);
}

bool fix_ternary(Kernel& kernel, Inst& inst) {
  const Operand& dst = inst.dst();
  const bool needs_owords = (inst.op == Op::bfe || inst.op == Op::bfi2) && inst.lanes.size > 1;
  if (dst.is_null() || dst.stride() > 2 || dst.root_offset() % (needs_owords ? 16 : 8)) {
    if (!dst.is_null()) return redirect_destination(kernel, inst, dst.type);
    kernel.set(inst, kDst, Builder::before(kernel, inst).temporary(dst.type));
    return true;
  }
  for (unsigned i = 0; i < 3; ++i) {
    const Operand& source = inst.src(i);
    if (source.is_scalar()) continue;
    if (!source.region.is_linear() || source.stride() > 2 || source.root_offset() % 16)
      return load_source(kernel, inst, i, source.type);
  }
  return false;
}

// The math unit, and from Gfx12.5 the float and 64-bit pipes, leave each channel's bytes in place.
bool fix_same_layout(Kernel& kernel, Inst& inst) {
  const Operand& dst = inst.dst();
  const unsigned widest = std::max(execution_bytes(inst), dst.size());
  const bool applies =
      inst.op == Op::math || (kernel.platform.device->has_aligned_float_regions &&
                              (is_float(dst.type) || widest == 8 || is_dword_multiply(inst)));
  if (!applies || inst.lanes.size == 1) return false;
  const unsigned offset = offset_in_register(kernel, dst);
  for (unsigned i = 0; i < inst.sources().size(); ++i) {
    const Operand& source = inst.src(i);
    if (source.is_scalar()) continue;
    if (source.region.is_linear() && source.pitch() == dst.pitch() &&
        offset_in_register(kernel, source) == offset)
      continue;
    const unsigned pitch = std::max(
        widest, dst.type == Type::hf && inst.op == Op::mov && source.type != Type::hf ? 4U : 0U);
    if (dst.pitch() != pitch || offset % (is_ternary(inst) ? 16 : pitch))
      return redirect_destination(kernel, inst, dst.type, {pitch / dst.size()});
    return load_source(kernel, inst, i, source.type, {pitch / source.size(), offset});
  }
  return false;
}

}  // namespace

bool fix_layout(Kernel& kernel, Inst& inst) {
  if (inst.dst().type == Type::bf) return fix_bfloat_result(kernel, inst);
  return fix_accumulator_alignment(kernel, inst) || fix_narrow_result(kernel, inst) ||
         (is_ternary(inst) && fix_ternary(kernel, inst)) || fix_same_layout(kernel, inst);
}

bool fix_whole_registers(Kernel& kernel, Inst& inst) {
  const unsigned grf_bytes = kernel.platform.grf_bytes();
  const auto overlap = [](const Operand& a, const Operand& b) {
    return a.is_grf() && b.is_grf() && a.root() == b.root() && a.bounds.overlaps(b.bounds);
  };
  // A short payload is sent with what follows it, so a variable cannot be both of a split send's.
  const auto share_registers = [&](const Operand& a, const Operand& b) {
    return a.is_grf() && b.is_grf() && a.root() == b.root() &&
           a.bounds.left / grf_bytes <= b.bounds.right / grf_bytes &&
           b.bounds.left / grf_bytes <= a.bounds.right / grf_bytes;
  };
  const Operand dst = inst.dst();
  const bool is_send = inst.op == Op::send;
  for (unsigned i = 0; i < inst.sources().size(); ++i) {
    const Operand source = inst.src(i);
    if (!source.is_grf()) continue;
    const unsigned alignment = !is_send && i == 2 ? inst.systolic.row_bytes() : grf_bytes;
    const bool clashes =
        is_send ? (i == 1 && share_registers(source, inst.src(0))) ||
                      (kernel.platform.avoids_send_overlap && share_registers(source, dst))
                : overlap(source, dst) && (i > 0 || source.bounds != dst.bounds);
    if (source.root_offset() % alignment == 0 && !clashes) continue;
    // Past the end of the variable that was named, a payload holds nothing of the message's.
    const uint32_t named = source.offset < source.base->size ? source.base->size - source.offset
                                                             : source.bounds.size();
    const uint32_t bytes = is_send && named >= inst.lanes.size * 4U
                               ? std::min(named, source.bounds.size())
                               : source.bounds.size();
    const Operand copy = direct(kernel.add_temporary(File::grf, bytes), source.type);
    Builder::before(kernel, inst).copy_bytes(copy, source, bytes);
    kernel.set(inst, source_slot(i), copy);
    return true;
  }
  if (!dst.is_grf() || dst.root_offset() % grf_bytes == 0) return false;
  const uint32_t bytes = dst.bounds.size();
  const Operand result = direct(kernel.add_temporary(File::grf, bytes), dst.type);
  if (!inst.lanes.no_mask || inst.has(kPredicate))
    Builder::before(kernel, inst).copy_bytes(result, dst, bytes);
  Builder::after(kernel, inst).copy_bytes(dst, result, bytes);
  kernel.set(inst, kDst, result);
  return true;
}

}  // namespace caprock::visa::g4
