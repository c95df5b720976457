// Arithmetic, logic and selection.
#include <utility>

#include "intel/compiler/select/selection.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

using intel::MathFunction;
using nir::Op;

class AluSelector {
 public:
  AluSelector(Selection& s, const nir::Alu& alu) : s_(s), alu_(alu) {}

  bool select_move();
  bool select_float();
  bool select_integer();
  bool select_bits();

 private:
  nir::Scalar scalar(unsigned i) const { return alu_.src[i].scalar(); }
  Type float_type() const { return type_of(nir::BaseType::float_, alu_.bit_size); }
  Reg real(unsigned i) { return s_.arithmetic(scalar(i), float_type()); }
  Reg signed_int(unsigned i) { return s_.arithmetic(scalar(i), Type::d); }
  Reg plain(unsigned i, Type type = Type::ud) { return retype(s_.dword(scalar(i)), type); }

  Inst* result(const Builder& b, Opcode opcode, Type type, std::initializer_list<Reg> srcs) {
    Inst* inst = b.emit(opcode, b.vgrf(type), srcs);
    s_.define_result(alu_, b, inst);
    return inst;
  }
  Inst* unary(Opcode opcode, const Reg& a) {
    return result(s_.builder_for(alu_, {a}), opcode, a.type, {a});
  }

  // Only the second source can be an immediate.
  struct Pair {
    Reg a;
    Reg b;
  };
  Inst* binary(Opcode opcode, Pair srcs) {
    auto& [a, b] = srcs;
    if (a.is_imm() && alu_.info().commutative) std::swap(a, b);
    return result(s_.builder_for(alu_, {a, b}), opcode, a.type, {s_.in_register(a), b});
  }

  Builder whole_register(const Builder& b) const { return b.is_scalar() ? b.wide_scalar() : b; }

  Inst* ternary(Opcode opcode, std::array<Reg, 3> srcs) {
    for (Reg& src : srcs) src = s_.in_register(src);
    const Builder b = s_.builder_for(alu_, {srcs[0], srcs[1], srcs[2]});
    return result(s_.device().has_align16 ? whole_register(b) : b, opcode, srcs[0].type,
                  {srcs[0], srcs[1], srcs[2]});
  }

  bool math(MathFunction function, const Reg& a, const Reg& b = {}) {
    if (alu_.bit_size == 64) return false;
    const Reg first = s_.in_register(a);
    Inst* inst =
        b.exists() ? binary(Opcode::math, {first, s_.in_register(b)}) : unary(Opcode::math, first);
    inst->math = function;
    return true;
  }

  bool rounding(Opcode opcode) { return alu_.bit_size != 64 && unary(opcode, real(0)); }

  bool extremum(Pair srcs, CondMod keeps_first) {
    binary(Opcode::sel, srcs)->cond_mod = keeps_first;
    return true;
  }

  bool multiply_high(Type type) {
    Pair srcs{plain(0, type), plain(1, type)};
    if (srcs.a.is_imm()) std::swap(srcs.a, srcs.b);
    const Builder b = whole_register(s_.builder_for(alu_, {srcs.a, srcs.b}));
    return result(b, Opcode::mulh, type, {s_.in_register(srcs.a), srcs.b});
  }

  bool multiply_by_word(Type word) {
    const Reg a = s_.in_register(plain(0, Type::d));
    const Reg b = subscript(plain(1), word, 0);
    return result(s_.builder_for(alu_, {a, b}), Opcode::mul, Type::d, {a, b});
  }

  bool saturate();
  bool select();
  bool select_by_sign();
  bool is_used_as_float() const;

  Selection& s_;
  const nir::Alu& alu_;
};

bool AluSelector::saturate() {
  const nir::Def& source = *alu_.src[0].def;
  Inst* inst = s_.producer(source).inst;
  if (inst && source.has_one_use() && inst->dst.type == Type::f && !inst->writes_flag()) {
    inst->saturate = true;
    s_.define(alu_, 0, s_.value(scalar(0)));
  } else {
    unary(Opcode::mov, real(0))->saturate = true;
  }
  return true;
}

bool AluSelector::is_used_as_float() const {
  for (const nir::Src& use : alu_.uses()) {
    const nir::Alu* user = use.is_if() ? nullptr : use.parent_instr()->as<nir::Alu>();
    if (!user || user->info().input_types[&use - user->src].base != nir::BaseType::float_)
      return false;
  }
  return alu_.bit_size == 32;
}

// csel compares with zero and chooses, in one type, and needs no flag.
bool AluSelector::select_by_sign() {
  const auto* test = alu_.src[0].def->as<nir::Alu>();
  if (!test || !s_.is_lazy(*test) || !test->has_one_use() || !is_comparison(test->op) ||
      test->src[0].def->bit_size != 32 || alu_.bit_size != 32)
    return false;
  const nir::BaseType base = test->info().input_types[0].base;
  // As a float it would flush an integer that looks like a denormal.
  if (base == nir::BaseType::float_ ? !is_used_as_float()
                                    : base == nir::BaseType::uint || s_.device().has_align16)
    return false;
  const bool zero_first = nir::const_value(test->src[0].scalar()) == 0U;
  if (!zero_first && nir::const_value(test->src[1].scalar()) != 0U) return false;
  for (unsigned i : {1, 2})
    if (const auto bits = nir::const_value(scalar(i)); bits && !s_.literal(*bits)) return false;

  const Type type = type_of(base, 32);
  ternary(Opcode::csel, {s_.arithmetic(scalar(1), type), s_.arithmetic(scalar(2), type),
                         s_.compared(test->src[zero_first].scalar(), type)})
      ->cond_mod = comparison_condition(test->op, zero_first);
  return true;
}

bool AluSelector::select() {
  if (select_by_sign()) return true;
  const bool as_float = is_used_as_float();
  for (unsigned half = 0; half < (alu_.bit_size == 64 ? 2 : 1); ++half) {
    Reg a = as_float ? real(1) : s_.dword(scalar(1), half);
    Reg b = as_float ? real(2) : s_.dword(scalar(2), half);
    const bool swap = a.is_imm() && !b.is_imm();
    if (swap) std::swap(a, b);
    a = s_.in_register(a);
    Condition condition = s_.condition(scalar(0));
    condition.inverse ^= swap;
    Inst* inst = predicated(s_.bld.emit(Opcode::sel, s_.bld.vgrf(a.type), {a, b}), condition);
    if (as_float)
      s_.define_result(alu_, s_.bld, inst);
    else
      s_.define(alu_, 0, inst->dst, half);
  }
  return true;
}

bool AluSelector::select_move() {
  if (alu_.op == Op::bcsel) return select();
  if (alu_.op != Op::mov && !nir::is_vec(alu_.op)) return false;
  for (unsigned comp = 0; comp < alu_.num_components; ++comp) {
    const nir::Scalar from = alu_.op == Op::mov ? alu_.src[0].scalar(comp) : scalar(comp);
    for (unsigned half = 0; half < (alu_.bit_size == 64 ? 2 : 1); ++half)
      s_.define(alu_, comp, s_.value(from, half), half);
  }
  return true;
}

bool AluSelector::select_float() {
  switch (alu_.op) {
    case Op::fneg: return unary(Opcode::mov, negate(real(0)));
    case Op::fabs: {
      Reg magnitude = without_modifiers(s_.in_register(real(0)));
      magnitude.abs = true;
      return unary(Opcode::mov, magnitude);
    }
    case Op::fsat: return saturate();
    case Op::fadd: return binary(Opcode::add, {real(0), real(1)});
    case Op::fmul: return binary(Opcode::mul, {real(0), real(1)});
    case Op::ffma: return ternary(Opcode::mad, {real(2), real(1), real(0)});
    case Op::fmin: return extremum({real(0), real(1)}, CondMod::l);
    case Op::fmax: return extremum({real(0), real(1)}, CondMod::ge);
    case Op::ftrunc: return rounding(Opcode::rndz);
    case Op::fceil: return rounding(Opcode::rndu);
    case Op::ffloor: return rounding(Opcode::rndd);
    case Op::fround_even: return rounding(Opcode::rnde);
    case Op::ffract: return rounding(Opcode::frc);
    case Op::frcp: return math(MathFunction::inv, real(0));
    case Op::frsq: return math(MathFunction::rsq, real(0));
    case Op::fsqrt: return math(MathFunction::sqrt, real(0));
    case Op::fexp2: return math(MathFunction::exp, real(0));
    case Op::flog2: return math(MathFunction::log, real(0));
    case Op::fsin: return math(MathFunction::sin, real(0));
    case Op::fcos: return math(MathFunction::cos, real(0));
    case Op::fpow: {
      const Reg base = real(0);
      return math(MathFunction::pow, base, real(1));
    }
    default: return false;
  }
}

bool AluSelector::select_integer() {
  switch (alu_.op) {
    case Op::ineg: return unary(Opcode::mov, negate(signed_int(0)));
    case Op::iabs: {
      Reg magnitude = s_.in_register(plain(0, Type::d));
      magnitude.abs = true;
      return unary(Opcode::mov, magnitude);
    }
    case Op::iadd: return binary(Opcode::add, {signed_int(0), signed_int(1)});
    case Op::iadd3: return ternary(Opcode::add3, {signed_int(0), signed_int(1), signed_int(2)});
    case Op::iadd_sat:
    case Op::uadd_sat: {
      const Type type = alu_.op == Op::iadd_sat ? Type::d : Type::ud;
      return binary(Opcode::add, {plain(0, type), plain(1, type)})->saturate = true;
    }
    case Op::imul: return binary(Opcode::mul, {plain(0, Type::d), plain(1, Type::d)});
    case Op::imul_32x16: return multiply_by_word(Type::w);
    case Op::umul_32x16: return multiply_by_word(Type::uw);
    case Op::imul_high: return multiply_high(Type::d);
    case Op::umul_high: return multiply_high(Type::ud);
    case Op::udiv: return math(MathFunction::int_quotient, plain(0), plain(1));
    case Op::umod: return math(MathFunction::int_remainder, plain(0), plain(1));
    case Op::idiv: return math(MathFunction::int_quotient, plain(0, Type::d), plain(1, Type::d));
    case Op::irem: return math(MathFunction::int_remainder, plain(0, Type::d), plain(1, Type::d));
    case Op::imin: return extremum({plain(0, Type::d), plain(1, Type::d)}, CondMod::l);
    case Op::imax: return extremum({plain(0, Type::d), plain(1, Type::d)}, CondMod::ge);
    case Op::umin: return extremum({plain(0), plain(1)}, CondMod::l);
    case Op::umax: return extremum({plain(0), plain(1)}, CondMod::ge);
    case Op::udot_4x8_uadd:
    case Op::udot_4x8_uadd_sat:
      ternary(Opcode::dp4a, {plain(2), plain(0), plain(1)})->saturate =
          alu_.op != Op::udot_4x8_uadd;
      return true;
    case Op::sdot_4x8_iadd:
    case Op::sdot_4x8_iadd_sat:
      ternary(Opcode::dp4a, {plain(2, Type::d), plain(0, Type::d), plain(1, Type::d)})->saturate =
          alu_.op != Op::sdot_4x8_iadd;
      return true;
    case Op::sudot_4x8_iadd:
    case Op::sudot_4x8_iadd_sat:
      ternary(Opcode::dp4a, {plain(2, Type::d), plain(0, Type::d), plain(1)})->saturate =
          alu_.op != Op::sudot_4x8_iadd;
      return true;
    default: return false;
  }
}

bool AluSelector::select_bits() {
  switch (alu_.op) {
    case Op::inot: return unary(Opcode::not_, s_.in_register(plain(0)));
    case Op::iand: return binary(Opcode::and_, {s_.logic(scalar(0)), s_.logic(scalar(1))});
    case Op::ior: return binary(Opcode::or_, {s_.logic(scalar(0)), s_.logic(scalar(1))});
    case Op::ixor: return binary(Opcode::xor_, {s_.logic(scalar(0)), s_.logic(scalar(1))});
    case Op::ishl: return binary(Opcode::shl, {plain(0), plain(1)});
    case Op::ushr: return binary(Opcode::shr, {plain(0), plain(1)});
    case Op::ishr: return binary(Opcode::asr, {plain(0, Type::d), plain(1)});
    case Op::urol: return binary(Opcode::rol, {plain(0), plain(1)});
    case Op::uror: return binary(Opcode::ror, {plain(0), plain(1)});
    case Op::bitfield_reverse: return unary(Opcode::bfrev, plain(0));
    case Op::bit_count: return unary(Opcode::cbit, plain(0));
    case Op::find_lsb: return unary(Opcode::fbl, plain(0));
    case Op::uclz: return unary(Opcode::lzd, plain(0));
    case Op::ufind_msb_rev: return unary(Opcode::fbh, plain(0));
    case Op::ifind_msb_rev: return unary(Opcode::fbh, plain(0, Type::d));
    case Op::ufind_msb: {
      const Reg bits = plain(0);
      const Builder b = s_.builder_for(alu_, {bits});
      const Reg zeros = retype(b.alu(Opcode::lzd, Type::ud, {bits}), Type::d);
      return result(b, Opcode::add, Type::d, {negate(zeros), imm_d(31)});
    }
    case Op::ubfe: return ternary(Opcode::bfe, {plain(2), plain(1), plain(0)});
    case Op::ibfe:
      return ternary(Opcode::bfe, {plain(2, Type::d), plain(1, Type::d), plain(0, Type::d)});
    case Op::bfm: return binary(Opcode::bfi1, {plain(0), plain(1)});
    case Op::bfi: return ternary(Opcode::bfi2, {plain(0), plain(1), plain(2)});
    default: return false;
  }
}

}  // namespace

void select_alu(Selection& s, const nir::Alu& alu) {
  if (s.is_lazy(alu)) return;
  if (is_comparison(alu.op)) return s.define(alu, 0, s.compute_boolean(alu));
  AluSelector selector(s, alu);
  if (selector.select_move() || selector.select_float() || select_conversion(s, alu)) return;
  const bool has_width = alu.bit_size == 32 || alu.bit_size == 1;
  if (has_width && (selector.select_integer() || selector.select_bits())) return;
  fail_unsupported("{}-bit {} on {}", alu.bit_size, alu.info().name, s.device().name);
}

}  // namespace caprock::brw
