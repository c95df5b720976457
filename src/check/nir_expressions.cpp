// Operands stand in braces, which C++ evaluates in order, so a seed means the same to any compiler.
#include "check/nir_expressions.h"

#include <array>
#include <bit>

namespace caprock::check {
namespace {

using nir::Def;
using nir::Op;

constexpr unsigned kMaxDepth = 3;

// By width, from 8 bits.
using Conversions = std::array<Op, 4>;
constexpr Conversions kSignExtend = {Op::i2i8, Op::i2i16, Op::i2i32, Op::i2i64};
constexpr Conversions kZeroExtend = {Op::u2u8, Op::u2u16, Op::u2u32, Op::u2u64};
constexpr Conversions kTruthToInteger = {Op::b2i8, Op::b2i16, Op::b2i32, Op::b2i64};
constexpr Conversions kRealToSigned = {Op::f2i8, Op::f2i16, Op::f2i32, Op::f2i64};
constexpr Conversions kRealToUnsigned = {Op::f2u8, Op::f2u16, Op::f2u32, Op::f2u64};
constexpr Conversions kSignedToReal = {Op::mov, Op::i2f16, Op::i2f32, Op::i2f64};
constexpr Conversions kUnsignedToReal = {Op::mov, Op::u2f16, Op::u2f32, Op::u2f64};
constexpr Conversions kTruthToReal = {Op::mov, Op::b2f16, Op::b2f32, Op::b2f64};
constexpr Conversions kRealToReal = {Op::mov, Op::f2f16, Op::f2f32, Op::f2f64};

Op to_width(const Conversions& ops, unsigned bits) { return ops[std::countr_zero(bits) - 3]; }

}  // namespace

bool RandomExpressions::ends_here() { return random_.below(kMaxDepth + 1) <= depth_; }

Def* RandomExpressions::reused(unsigned bits) {
  if (in_scope.empty() || !random_.one_in(3)) return nullptr;
  Def* value = in_scope[in_scope.size() - 1 - random_.below(std::min<size_t>(in_scope.size(), 12))];
  return value->bit_size == bits ? value : nullptr;
}

Def* RandomExpressions::resize(Def* value, unsigned bits, bool is_signed) {
  if (value->bit_size == bits) return value;
  return b_.alu(to_width(is_signed ? kSignExtend : kZeroExtend, bits), {value});
}

Def* RandomExpressions::constant(unsigned bits) {
  const uint64_t power = uint64_t{1} << random_.below(bits);
  const uint64_t top = uint64_t{1} << (bits - 1);
  return b_.imm_int(
      random_.pick<uint64_t>({0, 1, ~uint64_t{0}, random_.below(17), random_.below(17),
                              -random_.below(17), power, power - 1, -power, top, top - 1, 0xff,
                              0xffff, random_.bits(), random_.below(1 << 17)}),
      bits);
}

Def* RandomExpressions::below(uint32_t limit) {
  if (random_.one_in(3)) return b_.imm_int(random_.below(limit));
  Def* value = integer();
  if (std::has_single_bit(limit)) return b_.iand_imm(value, limit - 1);
  return b_.alu(Op::umod, {value, b_.imm_int(limit)});
}

Def* RandomExpressions::integer(unsigned bits) {
  if (Def* earlier = reused(bits)) return earlier;
  const bool is_leaf = ends_here();
  ++depth_;
  Def* value = is_leaf ? leaves_.integer_leaf(bits) : integer_operation(bits);
  --depth_;
  in_scope.push_back(value);
  return value;
}

Def* RandomExpressions::integer_operation(unsigned bits) {
  using enum Op;
  switch (random_.below(20)) {
    case 0: return b_.alu(random_.pick({ineg, inot, inot, iabs, isign}), {integer(bits)});
    case 1: return b_.alu(random_.pick({imin, imax, umin, umax}), {integer(bits), operand(bits)});
    case 2:
    case 3: return shift(bits);
    case 4: return random_.one_in(2) ? division(bits) : shift(bits);
    case 5:
    case 6: return b_.alu(bcsel, {truth(), operand(bits), operand(bits)});
    case 7: return b_.alu(to_width(kTruthToInteger, bits), {truth()});
    case 8: {
      Def* value = real(real_width());
      return random_.one_in(3) ? b_.alu(to_width(kRealToUnsigned, bits), {b_.fabs(value)})
                               : b_.alu(to_width(kRealToSigned, bits), {value});
    }
    case 9:
    case 10: {
      Def* value = integer(integer_width());
      return resize(value, bits, random_.one_in(2));
    }
    case 11:
      return b_.alu(random_.pick({imul_high, umul_high, uadd_carry, usub_borrow, imul, imul}),
                    {integer(bits), operand(bits)});
    case 12:
    case 13:
      if (bits == 64) return b_.alu(pack_64_2x32_split, {operand(32), integer()});
      return resize(word_operation(), bits);
    default:
      return b_.alu(random_.pick({iadd, iadd, isub, imul, iand, ior, ixor, ixor}),
                    {integer(bits), operand(bits)});
  }
}

Def* RandomExpressions::division(unsigned bits) {
  using enum Op;
  Def* dividend = integer(bits);
  const bool is_constant = random_.one_in(2);
  if (random_.one_in(2)) {
    Def* any = is_constant ? constant(bits) : integer(bits);
    Def* divisor = b_.alu(umax, {any, b_.imm_int(1, bits)});
    return b_.alu(random_.pick({udiv, umod}), {dividend, divisor});
  }
  // From 2 to half the range, and either sign.
  Def* any = is_constant ? constant(bits) : integer(bits);
  Def* divisor = b_.iadd_imm(b_.ushr_imm(any, random_.between(2, bits - 1)), 2);
  if (random_.one_in(2)) divisor = b_.ineg(divisor);
  return b_.alu(random_.pick({idiv, irem, imod}), {dividend, divisor});
}

Def* RandomExpressions::shift(unsigned bits) {
  return b_.alu(random_.pick({Op::ishl, Op::ishr, Op::ushr}),
                {integer(bits), random_.one_in(3) ? below(bits) : b_.imm_int(random_.below(bits))});
}

// Those that exist only at 32 bits.
Def* RandomExpressions::word_operation() {
  using enum Op;
  switch (random_.below(7)) {
    case 0:
      return b_.alu(random_.pick({bit_count, find_lsb, ufind_msb, ifind_msb, bitfield_reverse}),
                    {integer()});
    case 1:
      return b_.alu(random_.pick({ubitfield_extract, ibitfield_extract}),
                    {integer(), below(16), below(17)});
    case 2: return b_.alu(bitfield_insert, {integer(), operand(32), below(17), below(16)});
    case 3: return b_.iand_imm(b_.ushr_imm(integer(), 8), 0xff);
    case 4: {
      // The bits of a zero depend on its sign.
      Def* pair = b_.alu(vec2, {real(), real()});
      return b_.alu(pack_half_2x16, {b_.fadd_imm(pair, 512)});
    }
    default: {
      Def* whole = vector();
      return b_.channel(whole, random_.below(4));
    }
  }
}

Def* RandomExpressions::real(unsigned bits) {
  if (ends_here()) {
    Def* leaf = leaves_.real_leaf();
    return bits == 32 ? leaf : b_.alu(to_width(kRealToReal, bits), {leaf});
  }
  ++depth_;
  Def* value = real_operation(bits);
  --depth_;
  return value;
}

Def* RandomExpressions::real_operation(unsigned bits) {
  using enum Op;
  const auto rounded = [&](Def* value, double scale) {
    return b_.alu(random_.pick({ffloor, fceil, ftrunc, fround_even}), {b_.fmul_imm(value, scale)});
  };
  const auto term = [&] {
    return random_.one_in(3) ? b_.imm_float(random_.between(-4, 4), bits) : real(bits);
  };
  switch (random_.below(12)) {
    case 0:
      return b_.alu(to_width(kUnsignedToReal, bits), {b_.iand_imm(integer(integer_width()), 31)});
    case 1: {
      Def* value = integer(integer_width());
      return b_.alu(to_width(kSignedToReal, bits), {b_.ishr_imm(value, value->bit_size - 6)});
    }
    case 2: return b_.alu(to_width(kTruthToReal, bits), {truth()});
    case 3:
    case 4: return b_.alu(random_.pick({fneg, fneg, fabs, fabs, fsign, fsat}), {real(bits)});
    case 5: return b_.alu(random_.pick({fmin, fmax}), {real(bits), term()});
    case 6: return rounded(b_.alu(random_.pick({fadd, fsub}), {real(bits), term()}), 0.5);
    case 7: return rounded(b_.alu(fadd, {b_.alu(fmul, {real(bits), term()}), term()}), 1.0 / 64);
    case 8: return b_.alu(bcsel, {truth(), term(), term()});
    case 9: return b_.fmul_imm(b_.ffract(b_.fmul_imm(real(bits), 0.125)), 8);
    case 10: return b_.fmul_imm(b_.fsat(b_.fmul_imm(real(bits), 0.0625)), 16);
    default: {
      Def* value = real(real_width());
      return value->bit_size == bits ? value : b_.alu(to_width(kRealToReal, bits), {value});
    }
  }
}

Def* RandomExpressions::truth() {
  if (Def* earlier = reused(1)) return earlier;
  if (ends_here() && (depth_ > kMaxDepth || random_.one_in(3))) return leaves_.truth_leaf();
  ++depth_;
  Def* value = truth_operation();
  --depth_;
  in_scope.push_back(value);
  return value;
}

Def* RandomExpressions::truth_operation() {
  using enum Op;
  const unsigned bits = integer_width();
  switch (random_.below(12)) {
    case 0: return b_.inot(truth());
    case 1:
    case 2: return b_.alu(random_.pick({iand, ior, ixor, iand, ior, ieq}), {truth(), truth()});
    case 3: return b_.alu(bcsel, {truth(), truth(), truth()});
    case 4:
    case 5: {
      const unsigned width = real_width();
      return b_.alu(random_.pick({flt, fge, feq, fneu}),
                    {real(width), random_.one_in(3) ? b_.imm_float(0, width) : real(width)});
    }
    case 6:
    case 7: {
      Def* value = integer(bits);
      Def* masked = b_.iand_imm(value, random_.pick({1, 2, 3, 6, 0x10, 0x80}));
      return b_.alu(random_.pick({ieq, ine}), {masked, b_.imm_int(0, bits)});
    }
    case 8: return b_.alu(random_.pick({ieq, ine}), {integer(bits), operand(bits)});
    default: return b_.alu(random_.pick({ilt, ige, ult, uge}), {operand(bits), integer(bits)});
  }
}

Def* RandomExpressions::vector() {
  const bool is_leaf = ends_here();
  ++depth_;
  Def* value = is_leaf ? leaves_.vector_leaf() : vector_operation();
  --depth_;
  return value;
}

Def* RandomExpressions::vector_operation() {
  using enum Op;
  switch (random_.below(5)) {
    case 0: return b_.alu(vec4, {integer(), operand(32), operand(32), integer()});
    case 1: return b_.alu(random_.pick({iadd, ixor, umin}), {vector(), vector()});
    case 2: return b_.alu(random_.pick({iadd, ixor}), {vector(), operand(32)});
    case 3: return b_.alu(bcsel, {truth(), vector(), vector()});
    default: {
      Def* whole = vector();
      return b_.swizzle(whole, {random_.bits() & 0x3333}, 4);
    }
  }
}

}  // namespace caprock::check
