#include <bit>

#include "intel/visa/from_nir/selector.h"

namespace caprock::visa {
namespace {

using nir::BaseType;
using NirOp = nir::Op;

// Empty unless it is a comparison.
std::string_view relation_of(NirOp op) {
  using enum NirOp;
  switch (op) {
    case ieq:
    case feq: return "eq";
    case ine:
    case fneu: return "ne";
    case ilt:
    case ult:
    case flt: return "lt";
    case ige:
    case uge:
    case fge: return "ge";
    default: return "";
  }
}

// The opcodes that vISA has with the same sources.
std::optional<Op> counterpart(NirOp op) {
  using enum NirOp;
  switch (op) {
    case fadd:
    case iadd: return Op::add;
    case fmul:
    case imul: return Op::mul;
    case imul_high:
    case umul_high: return Op::mulh;
    case ffma: return Op::mad;
    case fmin:
    case imin:
    case umin: return Op::min;
    case fmax:
    case imax:
    case umax: return Op::max;
    case udiv:
    case idiv: return Op::div;
    case umod:
    case irem: return Op::mod;
    case ftrunc: return Op::rndz;
    case fceil: return Op::rndu;
    case ffloor: return Op::rndd;
    case fround_even: return Op::rnde;
    case ffract: return Op::frc;
    case frcp: return Op::inv;
    case frsq: return Op::rsqrt;
    case fsqrt: return Op::sqrt;
    case fexp2: return Op::exp;
    case flog2: return Op::log;
    case fsin: return Op::sin;
    case fcos: return Op::cos;
    case inot: return Op::not_;
    case iand: return Op::and_;
    case ior: return Op::or_;
    case ixor: return Op::xor_;
    case ishl: return Op::shl;
    case ushr: return Op::shr;
    case ishr: return Op::asr;
    case urol: return Op::rol;
    case uror: return Op::ror;
    default: return std::nullopt;
  }
}

Type result_type(const nir::Alu& alu) {
  const unsigned bytes = alu.bit_size == 1 ? 4 : alu.bit_size / 8;
  const BaseType base = alu.info().output_type.base;
  if (base != BaseType::float_) return integer_type(bytes, base != BaseType::uint);
  return bytes == 2 ? Type::hf : bytes == 4 ? Type::f : Type::df;
}

}  // namespace

Operand Selector::input(const nir::Alu& alu, unsigned index) {
  return typed(alu.src[index].scalar(), alu.info().input_types[index].base);
}

// A constant takes no modifier.
Operand Selector::in_variable(const Operand& operand) {
  return operand.kind == OperandKind::immediate ? out_.compute(Op::mov, operand.type, {operand})
                                                : operand;
}

// A comparison in the same block is made again, into a predicate; the finalizer drops the first if
// nothing else wants it.
Selector::Condition Selector::condition(nir::Scalar boolean, const nir::Block* block) {
  bool inverse = false;
  const nir::Alu* alu = boolean.def->as<nir::Alu>();
  if (alu && alu->op == NirOp::inot && alu->block == block) {
    inverse = true;
    boolean = alu->src[0].scalar();
    alu = boolean.def->as<nir::Alu>();
  }
  const bool compares = alu && alu->block == block && !relation_of(alu->op).empty();
  const Operand a = compares ? input(*alu, 0) : value(boolean);
  const Operand b = compares ? input(*alu, 1) : dword(0);
  const bool is_uniform = is_scalar(a) && is_scalar(b);
  const Operand predicate = out_.special(VariableKind::predicate, out_.all().size);
  out_.emit(Op::cmp, is_uniform ? Lanes::unmasked(out_.all().size) : out_.all(), {predicate, a, b},
            compares ? relation_of(alu->op) : "ne");
  return {predicate, inverse, is_uniform};
}

std::optional<Operand> Selector::select_plain(const nir::Alu& alu, Type type) {
  if (const std::string_view relation = relation_of(alu.op); !relation.empty()) {
    const Operand result = out_.compute(Op::cmp, Type::d, {input(alu, 0), input(alu, 1)});
    out_.last().suffix = relation;
    return result;
  }
  const std::optional<Op> op = counterpart(alu.op);
  if (!op) return std::nullopt;
  if (alu.num_srcs == 1) return out_.compute(*op, type, {input(alu, 0)});
  if (alu.num_srcs == 2) return out_.compute(*op, type, {input(alu, 0), input(alu, 1)});
  return out_.compute(*op, type, {input(alu, 0), input(alu, 1), input(alu, 2)});
}

Operand Selector::select_conversion(const nir::Alu& alu, Type type) {
  const Operand from = input(alu, 0);
  if (alu.src[0].def->bit_size == 1) {
    const uint64_t one = type == Type::f    ? std::bit_cast<uint32_t>(1.0F)
                         : type == Type::hf ? 0x3c00
                                            : 1;
    return out_.compute(Op::and_, integer_type(type_bytes(type), true),
                        {from, immediate(Type::d, one)});
  }
  const bool has_own_rounding = alu.op == NirOp::f2f16_rtz || alu.op == NirOp::f2f16_rtne;
  const uint32_t usual = float_mode_ & kRoundTowardZero;
  const uint32_t rounding = !has_own_rounding            ? usual
                            : alu.op == NirOp::f2f16_rtz ? kRoundTowardZero
                                                         : 0;
  if (rounding != usual) set_float_mode(kRoundTowardZero, rounding);
  const Operand result = out_.compute(Op::mov, type, {from});
  if (rounding != usual) set_float_mode(kRoundTowardZero, usual);
  return result;
}

// Each half is converted to `type`.
Operand Selector::pack(Type type, const Operand& low, const Operand& high) {
  const Lanes lanes = is_scalar(low) && is_scalar(high) ? Lanes::scalar() : out_.all();
  const Operand result = out_.temporary(lanes, unsigned_type(2 * type_bytes(type)));
  out_.emit(Op::mov, lanes, {out_.view(result, type, 0), low});
  out_.emit(Op::mov, lanes, {out_.view(result, type, 1), high});
  return result;
}

Operand Selector::select_special(const nir::Alu& alu, Type type) {
  using enum NirOp;
  const auto bits = [&](unsigned index) { return value(alu.src[index].scalar()); };
  switch (alu.op) {
    case fneg:
    case ineg:
      return out_.compute(Op::mov, type,
                          {with_modifier(in_variable(input(alu, 0)), Modifier::negate)});
    case fabs:
    case iabs:
      return out_.compute(Op::mov, type,
                          {with_modifier(in_variable(input(alu, 0)), Modifier::abs)});
    case fsat: {
      const Operand result = out_.compute(Op::mov, type, {input(alu, 0)});
      out_.last().saturate = true;
      return result;
    }
    case bcsel: {
      const Operand a = bits(1);
      const Operand b = bits(2);
      const Condition test = condition(alu.src[0].scalar(), alu.block);
      const Operand result = out_.compute(Op::sel, a.type, {a, b}, !test.is_uniform);
      out_.last().predicate = test.predicate.variable;
      out_.last().predicate_inverse = test.inverse;
      return result;
    }
    case bitfield_reverse: return out_.compute(Op::bfrev, Type::ud, {bits(0)});
    case bit_count: return out_.compute(Op::cbit, Type::ud, {bits(0)});
    case find_lsb: return out_.compute(Op::fbl, Type::ud, {bits(0)});
    case uclz: return out_.compute(Op::lzd, Type::ud, {bits(0)});
    case ufind_msb: {
      const Operand zeros = out_.view(out_.compute(Op::lzd, Type::ud, {bits(0)}), Type::d);
      return out_.compute(Op::add, Type::d,
                          {with_modifier(zeros, Modifier::negate), immediate(Type::d, 31)});
    }
    case ubfe:
    case ibfe:
      return out_.compute(
          Op::bfe, type,
          {out_.view(bits(2), type), out_.view(bits(1), type), out_.view(bits(0), type)});
    case pack_64_2x32_split: return pack(Type::ud, bits(0), bits(1));
    case pack_32_2x16_split: return pack(Type::uw, bits(0), bits(1));
    case pack_half_2x16_split: return pack(Type::hf, input(alu, 0), input(alu, 1));
    case unpack_64_2x32_split_x:
    case unpack_32_2x16_split_x: return out_.view(bits(0), type, 0);
    case unpack_64_2x32_split_y:
    case unpack_32_2x16_split_y: return out_.view(bits(0), type, 1);
    case unpack_half_2x16_split_x:
      return out_.compute(Op::mov, Type::f, {out_.view(bits(0), Type::hf, 0)});
    case unpack_half_2x16_split_y:
      return out_.compute(Op::mov, Type::f, {out_.view(bits(0), Type::hf, 1)});
    default: break;
  }
  if (alu.op >= f2f16 && alu.op <= b2i64) return select_conversion(alu, type);
  fail_unsupported("{}-bit {} through vISA", alu.bit_size, alu.info().name);
}

void Selector::select_alu(const nir::Alu& alu) {
  if (alu.op == NirOp::mov || nir::is_vec(alu.op)) {
    for (unsigned comp = 0; comp < alu.num_components; ++comp)
      define(alu, comp,
             value(alu.op == NirOp::mov ? alu.src[0].scalar(comp) : alu.src[comp].scalar()));
    return;
  }
  const Type type = result_type(alu);
  const std::optional<Operand> plain = select_plain(alu, type);
  define(alu, 0, plain ? *plain : select_special(alu, type));
}

}  // namespace caprock::visa
