// The types that instructions other than moves take.

#include <algorithm>

#include "intel/visa/conformity/fixes.h"

namespace caprock::visa::g4 {
namespace {

Type resized(Type type, unsigned bytes) { return integer_type(bytes, is_signed_int(type)); }

bool convert_source(Kernel& kernel, Inst& inst, unsigned index, Type type) {
  const Operand& source = inst.src(index);
  if (!source.is_immediate() || is_float(type) || is_float(source.type))
    return load_source(kernel, inst, index, type);
  kernel.set(inst, source_slot(index), immediate(type, source.integer()));
  return true;
}

// A comparison's result is all ones or all zeros, in the type that it compares.
bool fix_comparison_result(Kernel& kernel, Inst& inst, Type type) {
  const Operand& dst = inst.dst();
  if (dst.type == type ||
      (!dst.is_null() && dst.size() == type_bytes(type) && !is_float(dst.type) && !is_float(type)))
    return false;
  if (!dst.is_null() && dst.size() != type_bytes(type)) {
    kernel.set(inst, kDst, dst.retyped(integer_type(dst.size(), true)));
    return redirect_destination(kernel, inst, integer_type(type_bytes(type), true));
  }
  kernel.set(inst, kDst, dst.retyped(type));
  return true;
}

// All operands get one type: mixed modes have too many restrictions to be worth their while.
bool fix_floats(Kernel& kernel, Inst& inst) {
  const auto rank = [](Type type) {
    return type == Type::df ? 3 : type == Type::hf ? 1 : is_float(type) ? 2 : 0;
  };
  int widest = inst.op == Op::cmp ? 0 : rank(inst.dst().type);
  for (const Operand* source : inst.sources()) widest = std::max(widest, rank(source->type));
  const bool rounds = inst.op >= Op::frc && inst.op <= Op::rndz;
  if (widest == 3 && rounds) fail_to_conform(kernel, inst, "rounding a double");
  const Type type = widest == 3 ? Type::df : widest == 2 || rounds ? Type::f : Type::hf;
  for (unsigned i = 0; i < inst.sources().size(); ++i)
    if (inst.src(i).type != type) return load_source(kernel, inst, i, type);
  if (inst.op == Op::cmp) return fix_comparison_result(kernel, inst, type);
  return inst.dst().type != type && redirect_destination(kernel, inst, type);
}

// Logic and selects treat the two halves alike.
bool split_wide(Kernel& kernel, Inst& inst) {
  for (unsigned i = 0; i < inst.sources().size(); ++i) {
    const Operand& source = inst.src(i);
    if (source.size() < 8) return convert_source(kernel, inst, i, resized(source.type, 8));
    if (source.is_indirect() || !source.region.is_linear())
      return load_source(kernel, inst, i, source.type);
    if (source.modifier != Modifier::none && inst.op == Op::sel) {
      kernel.set(inst, source_slot(i),
                 Builder::before(kernel, inst).converted(source, source.type));
      return true;
    }
  }
  if (inst.dst().size() < 8 || !inst.dst().is_grf())
    return redirect_destination(kernel, inst, Type::uq);
  for (unsigned half = 0; half < 2; ++half) {
    Inst& part = Builder::before(kernel, inst).insert(kernel.clone(inst));
    for (const Slot slot : {kDst, kSrc0, kSrc1})
      if (inst.has(slot)) kernel.set(part, slot, inst.operands[slot]->piece(Type::ud, half));
  }
  Kernel::remove(inst);
  return true;
}

bool fix_wide_integers(Kernel& kernel, Inst& inst) {
  const intel::DeviceInfo& device = *kernel.platform.device;
  const bool is_native =
      device.has_64bit_int && (kernel.platform.has_byte_alu() || inst.op == Op::add ||
                               (inst.op >= Op::shr && inst.op <= Op::asr));
  const bool widens_product = inst.op == Op::mul && execution_bytes(inst) <= 4;
  if (is_native || widens_product) {
    for (unsigned i = 0; i < inst.sources().size(); ++i)
      if (inst.src(i).size() == 1)
        return convert_source(kernel, inst, i, resized(inst.src(i).type, 4));
    return inst.dst().size() == 1 &&
           redirect_destination(kernel, inst, resized(inst.dst().type, 4));
  }
  const bool is_bitwise = has_trait(inst.op, Trait::logic) || inst.op == Op::sel;
  if (!is_bitwise || inst.condition != CondMod::none || inst.saturate)
    fail_to_conform(kernel, inst, "64-bit integer arithmetic");
  return split_wide(kernel, inst);
}

// 0 where operands may differ in size.
unsigned required_bytes(const Inst& inst) {
  switch (inst.op) {
    case Op::bfrev:
    case Op::bfe:
    case Op::bfi1:
    case Op::bfi2:
    case Op::lzd:
    case Op::fbh:
    case Op::fbl:
    case Op::cbit:
    case Op::addc:
    case Op::subb:
    case Op::dp4a:
    case Op::mulh:
    case Op::madw:
    case Op::math: return 4;
    case Op::bfn: return std::max(inst.dst().size(), 2U);
    default: return 0;
  }
}

bool fix_integer_sources(Kernel& kernel, Inst& inst) {
  const unsigned required = required_bytes(inst);
  const bool counts_bits =
      inst.op == Op::bfrev || inst.op == Op::lzd || inst.op == Op::fbl || inst.op == Op::cbit;
  for (unsigned i = 0; i < inst.sources().size(); ++i) {
    const Operand& source = inst.src(i);
    if ((counts_bits || inst.op == Op::bfn) && is_signed_int(source.type) &&
        source.modifier == Modifier::none && (inst.op == Op::cbit || source.size() == required)) {
      kernel.set(inst, source_slot(i), source.retyped(unsigned_type(source.size())));
      return true;
    }
    if (required && source.size() != required && !(inst.op == Op::bfn && source.is_immediate()))
      return convert_source(kernel, inst, i, resized(source.type, required));
    if (source.size() == 1 &&
        (i > 0 || is_ternary(inst) || !kernel.platform.has_byte_alu() || inst.op == Op::mul))
      return convert_source(kernel, inst, i, resized(source.type, 2));
  }
  if ((counts_bits || inst.op == Op::bfn) && inst.dst().size() == required &&
      is_signed_int(inst.dst().type)) {
    kernel.set(inst, kDst, inst.dst().retyped(unsigned_type(required)));
    return true;
  }
  return false;
}

bool fix_integers(Kernel& kernel, Inst& inst) {
  const Operand& dst = inst.dst();
  const unsigned bytes = execution_bytes(inst);
  const bool is_signed = std::ranges::any_of(
      inst.sources(), [](const Operand* source) { return is_signed_int(source->type); });
  if (is_float(dst.type) && inst.op != Op::cmp)
    return redirect_destination(kernel, inst, integer_type(std::max(bytes, 4U), is_signed));
  if ((bytes == 8 || (dst.size() == 8 && inst.op != Op::cmp)) && fix_wide_integers(kernel, inst))
    return true;
  if (fix_integer_sources(kernel, inst)) return true;
  if (inst.op == Op::cmp)
    return fix_comparison_result(kernel, inst, integer_type(bytes, is_signed));

  const unsigned required = inst.op == Op::rol || inst.op == Op::ror
                                ? std::max(inst.src(0).size(), 2U)
                                : required_bytes(inst);
  if (required && dst.size() != required)
    return redirect_destination(kernel, inst, integer_type(required, is_signed));
  const bool is_too_narrow =
      is_ternary(inst) ? dst.size() < bytes : dst.size() == 1 && !kernel.platform.has_byte_alu();
  return is_too_narrow && redirect_destination(kernel, inst, integer_type(bytes, is_signed));
}

}  // namespace

bool fix_types(Kernel& kernel, Inst& inst) {
  const bool has_floats = std::ranges::any_of(
      inst.sources(), [](const Operand* source) { return is_float(source->type); });
  return has_floats ? fix_floats(kernel, inst) : fix_integers(kernel, inst);
}

}  // namespace caprock::visa::g4
