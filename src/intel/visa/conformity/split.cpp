// Instructions with more channels than their operands or their unit allow.

#include <algorithm>

#include "intel/visa/conformity/fixes.h"

namespace caprock::visa::g4 {
namespace {

unsigned most_channels(const Kernel& kernel, const Inst& inst) {
  const unsigned native = kernel.platform.native_width();
  const Operand& dst = inst.dst();
  const bool is_slow_math =
      inst.op == Op::math &&
      (inst.math >= intel::MathFunction::int_div_both || dst.type == Type::hf);
  if (is_slow_math || is_dword_multiply(inst) || dst.type == Type::bf) return native;
  const unsigned most = 2 * kernel.platform.grf_bytes() /
                        std::max(execution_bytes(inst), dst.pitch() > 16 ? 0 : dst.pitch());
  return inst.src(0).region.is_vxh() ? std::min(most, 16U) : most;
}

// An operand has two registers at most, with half of its channels in each, and no row in both.
bool fits_registers(const Kernel& kernel, const Inst& inst, const Operand& operand) {
  const unsigned grf_bytes = kernel.platform.grf_bytes();
  const unsigned channels = inst.lanes.size;
  if (channels == 1 || operand.is_scalar() || operand.is_null()) return true;
  if (&operand == &inst.dst() && operand.stride() > 4) return false;
  if (operand.is_indirect())
    return operand.region.is_vxh() ||
           (operand.region.element(channels - 1) + 1) * operand.size() <= 2 * grf_bytes;
  const auto register_of = [&](unsigned channel) {
    return (operand.bounds.left + operand.region.element(channel) * operand.size()) / grf_bytes;
  };
  const uint32_t first = operand.bounds.left / grf_bytes;
  const uint32_t last = operand.bounds.right / grf_bytes;
  return first == last || (last == first + 1 && register_of(channels / 2 - 1) == first &&
                           register_of(channels / 2) == last);
}

// Whether the first half of the channels writes a part, of `granule` bytes, that the second reads.
bool overwrites_second_half(const Inst& inst, const Operand& source, unsigned granule) {
  const Operand& dst = inst.dst();
  if (source.is_indirect()) return dst.is_grf() && dst.root()->address_taken;
  if (!source.is_grf() || !dst.is_grf() || source.root() != dst.root()) return false;
  const unsigned half = inst.lanes.size / 2;
  const Bounds written{dst.bounds.left / granule,
                       (dst.bounds.left + (half - 1) * dst.pitch() + dst.size() - 1) / granule};
  return written.overlaps(
      {source.from_channel(half).root_offset() / granule, source.bounds.right / granule});
}

bool is_compressed(const Kernel& kernel, const Operand& operand) {
  const unsigned grf_bytes = kernel.platform.grf_bytes();
  return operand.is_grf() && operand.bounds.left / grf_bytes != operand.bounds.right / grf_bytes;
}

bool can_split(const Kernel& kernel, const Inst& inst) {
  const bool ignores_channels = inst.lanes.no_mask && !inst.has(kPredicate) && !inst.has(kCondMod);
  return ignores_channels ||
         inst.lanes.size / 2 >= (kernel.platform.device->has_nibble_control ? 4 : 8);
}

bool split(Kernel& kernel, Inst& inst) {
  const unsigned half = inst.lanes.size / 2;
  Inst& second = Builder::after(kernel, inst).insert(kernel.clone(inst));
  const bool has_flags = inst.has(kPredicate) || inst.has(kCondMod);
  second.lanes = inst.lanes.part(inst.lanes.no_mask && !has_flags ? 0 : half, half);
  inst.lanes.size = half;
  for (const Slot slot : {kDst, kSrc0, kSrc1, kSrc2})
    if (second.has(slot)) *second.operands[slot] = second.operands[slot]->from_channel(half);
  kernel.update_bounds(inst);
  kernel.update_bounds(second);
  return true;
}

// Too few channels to split under a mask: moves that ignore it, and can be split, do the awkward
// part.
bool stage_operand(Kernel& kernel, Inst& inst, Slot slot) {
  const Operand operand = *inst.operands[slot];
  const Builder before = Builder::before(kernel, inst).with(Lanes::unmasked(inst.lanes.size));
  const Operand staged = before.compute(Op::mov, operand.type, {operand.modified(Modifier::none)});
  if (slot == kDst) Builder::after(kernel, inst).with(before.lanes()).mov(operand, staged);
  kernel.set(inst, slot, staged.modified(operand.modifier));
  return true;
}

bool redirect_keeping_layout(Kernel& kernel, Inst& inst) {
  const Operand& dst = inst.dst();
  return redirect_destination(kernel, inst, dst.type,
                              {dst.stride(), dst.root_offset() % kernel.platform.grf_bytes()});
}

}  // namespace

bool fix_size(Kernel& kernel, Inst& inst) {
  if (inst.lanes.size == 1) return false;
  std::optional<Slot> misfit;
  for (const Slot slot : {kDst, kSrc0, kSrc1, kSrc2})
    if (inst.has(slot) && !fits_registers(kernel, inst, *inst.operands[slot])) misfit = slot;

  if (misfit || inst.lanes.size > most_channels(kernel, inst)) {
    if (!can_split(kernel, inst)) {
      if (!misfit) fail_to_conform(kernel, inst, "this region");
      return stage_operand(kernel, inst, *misfit);
    }
    const auto is_overwritten = [&](const Operand* source) {
      return overwrites_second_half(inst, *source, 1);
    };
    return std::ranges::any_of(inst.sources(), is_overwritten)
               ? redirect_keeping_layout(kernel, inst)
               : split(kernel, inst);
  }
  // The hardware runs an instruction on two registers as two halves.
  const auto is_overwritten = [&](const Operand* source) {
    return (is_compressed(kernel, inst.dst()) || is_compressed(kernel, *source)) &&
           overwrites_second_half(inst, *source, kernel.platform.grf_bytes());
  };
  return inst.op != Op::madm && std::ranges::any_of(inst.sources(), is_overwritten) &&
         redirect_keeping_layout(kernel, inst);
}

}  // namespace caprock::visa::g4
