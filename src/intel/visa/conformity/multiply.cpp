// Integer multipliers take 32 by 16 bits; wider products go through the accumulator.

#include <algorithm>
#include <bit>

#include "intel/visa/conformity/fixes.h"
#include "intel/visa/opt/constants.h"
#include "util/bits.h"

namespace caprock::visa::g4 {
namespace {

// Puts the narrower factor, or a constant one, second. Returns whether that has 16 bits.
bool order_factors(Kernel& kernel, Inst& inst) {
  for (unsigned i = 0; i < 2; ++i)
    if (const std::optional<Operand> narrow = narrowed(inst.src(i), 2))
      kernel.set(inst, source_slot(i), *narrow);
  const auto key = [](const Operand& source) {
    return std::pair(source.size(), !source.is_immediate());
  };
  if (key(inst.src(0)) < key(inst.src(1))) swap_sources(inst, 0, 1);
  return inst.src(1).size() == 2;
}

bool apply_modifier(Kernel& kernel, Inst& inst, unsigned index) {
  const Operand& source = inst.src(index);
  kernel.set(
      inst, source_slot(index),
      Builder::before(kernel, inst)
          .converted(source, integer_type(4, is_signed_int(source.type) || source.size() < 4)));
  return true;
}

bool lower_pseudo_mad(Kernel& kernel, Inst& inst) {
  const Type type = inst.dst().type;
  const std::optional<Operand> constant = fold(Op::mul, type, inst.src(0), inst.src(1));
  const bool has_wide_constant = !is_float(type) && inst.src(2).is_immediate();
  if (is_float(type) || (order_factors(kernel, inst) && inst.src(1).modifier == Modifier::none &&
                         !inst.src(0).is_immediate() && !has_wide_constant)) {
    swap_sources(inst, 0, 2);
    swap_sources(inst, 1, 2);
    inst.op = Op::mad;
    return true;
  }
  const Operand product =
      constant ? *constant
               : Builder::before(kernel, inst).compute(Op::mul, type, {inst.src(0), inst.src(1)});
  inst.op = Op::add;
  kernel.set(inst, kSrc0, inst.src(2));
  kernel.set(inst, kSrc1, product);
  inst.operands[kSrc2] = nullptr;
  return true;
}

// Both halves come from the accumulator's one product.
void emit_wide_product(const Builder& builder, const Operand& low, const Operand& high,
                       const Operand& a, const Operand& b) {
  Kernel& kernel = builder.kernel();
  const Lanes lanes = builder.lanes();
  const unsigned width = std::min<unsigned>(lanes.size, kernel.platform.native_width());
  for (unsigned channel = 0; channel < lanes.size; channel += width) {
    const Builder part = builder.with(lanes.part(channel, width));
    part.emit(Op::mulh, high.from_channel(channel),
              {a.from_channel(channel), b.from_channel(channel)});
    part.mov(low.from_channel(channel), direct(kernel.accumulator, low.type));
  }
}

bool lower_madw(Kernel& kernel, Inst& inst) {
  const Operand low = inst.dst();
  emit_wide_product(Builder::before(kernel, inst), low,
                    low.plus_bytes(align_up(4U * inst.lanes.size, kernel.platform.grf_bytes())),
                    inst.src(0), inst.src(1));
  Kernel::remove(inst);
  return true;
}

bool lower_wide_multiply(Kernel& kernel, Inst& inst) {
  const Builder builder = Builder::before(kernel, inst);
  const Operand product = builder.temporary(inst.dst().type);
  const Type half = integer_type(4, is_signed_int(inst.src(0).type));
  emit_wide_product(builder, product.piece(half, 0), product.piece(half, 1), inst.src(0),
                    inst.src(1));
  copy_predicate(kernel, inst, builder.mov(inst.dst(), product));
  Kernel::remove(inst);
  return true;
}

// Three instructions at any width, where the accumulator takes two for each register.
bool lower_by_halves(Kernel& kernel, Inst& inst) {
  const Operand& dst = inst.dst();
  const Operand a = inst.src(0);
  const Operand b = inst.src(1);
  const auto is_dst = [&](const Operand& source) {
    return source.is_indirect() || (source.is_grf() && source.root() == dst.root());
  };
  if (!dst.is_grf() || dst.stride() != 1 || inst.has(kPredicate) || is_dst(a) || is_dst(b))
    return redirect_destination(kernel, inst, dst.type);
  const Builder builder = Builder::before(kernel, inst);
  builder.emit(Op::mul, dst, {a, b.piece(Type::uw, 0)});
  const Operand upper = builder.compute(Op::mul, dst.type, {a, b.piece(Type::uw, 1)});
  builder.emit(Op::add, dst.piece(Type::uw, 1), {dst.piece(Type::uw, 1), upper.piece(Type::uw, 0)});
  Kernel::remove(inst);
  return true;
}

bool fix_dword_factors(Kernel& kernel, Inst& inst) {
  if (inst.src(0).is_immediate() && !inst.src(1).is_immediate()) swap_sources(inst, 0, 1);
  const Operand& second = inst.src(1);
  if (second.modifier != Modifier::none) return apply_modifier(kernel, inst, 1);
  if (!second.is_immediate() &&
      (!second.is_grf() || !second.region.is_linear() || second.stride() > 2))
    return load_source(kernel, inst, 1, second.type);
  return inst.dst().size() != 4 &&
         redirect_destination(kernel, inst, integer_type(4, is_signed_int(second.type)));
}

bool fix_integer_mul(Kernel& kernel, Inst& inst) {
  if (inst.dst().is_accumulator()) return false;
  if (inst.dst().size() == 8) return lower_wide_multiply(kernel, inst);
  const bool is_narrow = order_factors(kernel, inst);
  if (inst.src(0).size() < 4) return false;
  if (inst.saturate) fail_to_conform(kernel, inst, "saturating a 32-bit product");
  if (is_narrow) return inst.src(1).modifier != Modifier::none && apply_modifier(kernel, inst, 1);
  if (inst.src(1).is_immediate() && std::has_single_bit(inst.src(1).bits)) {
    inst.op = Op::shl;
    kernel.set(inst, kSrc1, immediate(Type::uw, std::countr_zero(inst.src(1).bits)));
    return true;
  }
  return fix_dword_factors(kernel, inst) ||
         (inst.lanes.size > kernel.platform.native_width() && lower_by_halves(kernel, inst));
}

}  // namespace

bool fix_multiply(Kernel& kernel, Inst& inst) {
  switch (inst.op) {
    case Op::pseudo_mad: return lower_pseudo_mad(kernel, inst);
    case Op::madw: return lower_madw(kernel, inst);
    case Op::mul: return !is_float(inst.dst().type) && fix_integer_mul(kernel, inst);
    case Op::mulh: return fix_dword_factors(kernel, inst);
    default: return false;
  }
}

bool expand_through_accumulator(Kernel& kernel, Inst& inst) {
  if (!is_dword_multiply(inst) || inst.has(kAccSrc) || (inst.op != Op::mul && inst.op != Op::mulh))
    return false;
  // The first source that is not a constant says whether the product is signed.
  const Type type = inst.src(0).type;
  const Operand accumulator = direct(kernel.accumulator, type);
  Builder::before(kernel, inst)
      .emit(Op::mul, accumulator, {inst.src(0), inst.src(1).piece(Type::uw, 0)});
  kernel.set(inst, kDst, inst.dst().retyped(type));
  kernel.set(inst, kSrc1, inst.src(1).retyped(type));
  kernel.set(inst, kAccSrc, accumulator);
  if (inst.op == Op::mulh) kernel.set(inst, kAccDst, accumulator);
  inst.op = inst.op == Op::mul ? Op::macl : Op::mach;
  return true;
}

}  // namespace caprock::visa::g4
