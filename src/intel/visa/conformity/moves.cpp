// Conversions that hardware lacks, and moves that are simpler as another type.

#include "intel/visa/conformity/fixes.h"

namespace caprock::visa::g4 {
namespace {

bool retype(Kernel& kernel, Inst& inst, Type dst_type, const Operand& source) {
  kernel.set(inst, kDst, inst.dst().retyped(dst_type));
  kernel.set(inst, kSrc0, source);
  return true;
}

// As two moves of dwords. A narrower source is extended.
bool split_wide_move(Kernel& kernel, Inst& inst) {
  const Operand dst = inst.dst();
  const Operand source = inst.src(0);
  const Builder builder = Builder::before(kernel, inst);
  const auto emit = [&](Inst& part) { copy_predicate(kernel, inst, part); };
  const Operand low = dst.piece(Type::ud, 0);
  const Operand high = dst.piece(Type::ud, 1);
  if (source.size() < 8) {
    emit(builder.mov(low, source));
    emit(is_signed_int(source.type)
             ? builder.emit(Op::asr, high, {low.retyped(Type::d), immediate(Type::w, 31)})
             : builder.mov(high, immediate(Type::uw, 0)));
  } else if (inst.lanes.no_mask && !inst.has(kPredicate) && inst.lanes.size <= 8 && dst.is_grf() &&
             source.is_grf() && dst.is_dense && source.bounds.size() == dst.bounds.size()) {
    builder.with(Lanes::unmasked(2 * inst.lanes.size))
        .mov(dst.retyped(Type::ud), source.retyped(Type::ud).with_region({}));
  } else {
    if (!source.is_constant() && !source.region.is_linear() && source.region.hstride > 2)
      fail_to_conform(kernel, inst, "this 64-bit region");
    emit(builder.mov(low, source.piece(Type::ud, 0)));
    emit(builder.mov(high, source.piece(Type::ud, 1)));
  }
  Kernel::remove(inst);
  return true;
}

bool fix_wide_move(Kernel& kernel, Inst& inst) {
  const Operand& dst = inst.dst();
  const Operand& source = inst.src(0);
  const intel::DeviceInfo& device = *kernel.platform.device;
  const auto is_wide_integer = [](const Operand& operand) {
    return operand.size() == 8 && !is_float(operand.type);
  };
  if (inst.is_raw_move()) {
    const unsigned grf_bytes = device.grf_bytes;
    const bool keeps_layout =
        !dst.is_indirect() && !source.is_indirect() &&
        (source.is_scalar() || (dst.is_direct() && source.region == dst.region &&
                                source.root_offset() % grf_bytes == dst.root_offset() % grf_bytes));
    return (!device.has_64bit_int || !keeps_layout) && split_wide_move(kernel, inst);
  }
  if (!device.has_64bit_int && (is_wide_integer(dst) || is_wide_integer(source))) {
    if (is_float(source.type) || source.size() == 8 || source.modifier != Modifier::none ||
        inst.saturate || dst.is_indirect())
      fail_to_conform(kernel, inst, "64-bit integer arithmetic");
    return split_wide_move(kernel, inst);
  }
  // Bytes and half floats go by way of 32 bits.
  const auto between = [](Type type) {
    return is_float(type) ? Type::f : integer_type(4, is_signed_int(type));
  };
  if (source.size() == 1 || source.type == Type::hf)
    return load_source(kernel, inst, 0, between(source.type));
  return (dst.size() == 1 || dst.type == Type::hf) &&
         redirect_destination(kernel, inst, between(dst.type));
}

// A bfloat16 is the upper half of a float.
bool fix_bfloat_move(Kernel& kernel, Inst& inst) {
  const Operand source = inst.src(0);
  if (inst.dst().type == Type::bf) {
    if (inst.saturate && source.type == Type::f) {
      redirect_destination(kernel, inst, Type::f);
      inst.next->saturate = false;
      return true;
    }
    return source.type != Type::f && load_source(kernel, inst, 0, Type::f);
  }
  if (inst.dst().type != Type::f || inst.saturate || source.modifier != Modifier::none)
    return load_source(kernel, inst, 0, Type::f);
  if (source.is_immediate())
    return retype(kernel, inst, Type::ud, immediate(Type::ud, source.bits << 16));
  inst.op = Op::shl;
  kernel.set(inst, kSrc1, immediate(Type::uw, 16));
  return retype(kernel, inst, Type::ud, source.retyped(Type::uw));
}

bool fix_integer_move(Kernel& kernel, Inst& inst) {
  const Operand& dst = inst.dst();
  const Operand& source = inst.src(0);
  if (source.is_immediate()) {
    if (source.size() <= std::max(dst.size(), 2U)) return false;
    return retype(kernel, inst, dst.type,
                  immediate(integer_type(std::max(dst.size(), 2U), is_signed_int(dst.type)),
                            immediate(dst.type, source.bits).integer()));
  }
  // Narrowing keeps the low bytes, and a plain move is free to pack them.
  const bool narrows = source.is_grf() && dst.size() < source.size() && source.region.is_linear() &&
                       source.pitch() / dst.size() <= 32;
  return narrows && retype(kernel, inst, dst.type, source.piece(dst.type, 0));
}

}  // namespace

bool fix_move(Kernel& kernel, Inst& inst) {
  const Operand& dst = inst.dst();
  const Operand& source = inst.src(0);
  if (intel::is_vector_imm(source.type)) {
    const bool fits = dst.is_grf() && dst.size() == source.size() && dst.stride() == 1 &&
                      dst.root_offset() % 16 == 0 && is_float(dst.type) == is_float(source.type);
    return !fits &&
           redirect_destination(
               kernel, inst,
               source.type == Type::vf ? Type::f : integer_type(2, source.type == Type::v));
  }
  if (inst.is_raw_move() && is_float(dst.type) && !source.is_accumulator() &&
      !dst.is_accumulator()) {
    const Type bits = unsigned_type(dst.size());
    return retype(kernel, inst, bits, source.retyped(bits));
  }
  if (dst.type == Type::bf || source.type == Type::bf) return fix_bfloat_move(kernel, inst);
  const bool is_plain_integer = !is_float(dst.type) && !is_float(source.type) && !inst.saturate &&
                                source.modifier == Modifier::none && !inst.has(kCondMod);
  if (is_plain_integer && fix_integer_move(kernel, inst)) return true;
  return (dst.size() == 8 || source.size() == 8) && fix_wide_move(kernel, inst);
}

}  // namespace caprock::visa::g4
