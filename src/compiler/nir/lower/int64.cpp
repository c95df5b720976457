// 64-bit integer arithmetic on pairs of 32-bit words. Each result is packed again and each operand
// unpacked, looking through packs, so 64-bit values remain only where an intrinsic or a double
// needs one.

#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/lower/each_instr.h"
#include "compiler/nir/lower/lower.h"
#include "util/diagnostic.h"

namespace caprock::nir {
namespace {

struct Pair {
  Def* low;
  Def* high;
};

Pair split(Builder& b, Scalar value) {
  value = chase_movs(value);
  if (const auto bits = const_value(value)) return {b.imm_int(*bits), b.imm_int(*bits >> 32)};
  if (value.def->kind == InstrKind::undef) return {b.undef(1, 32), b.undef(1, 32)};
  if (const Alu* pack = value.def->as<Alu>(); pack && pack->op == Op::pack_64_2x32_split)
    return {b.channel(pack->src[0].scalar(value.comp)), b.channel(pack->src[1].scalar(value.comp))};
  return {b.scalar_alu(Op::unpack_64_2x32_split_x, {value}),
          b.scalar_alu(Op::unpack_64_2x32_split_y, {value})};
}

class PairArithmetic {
 public:
  explicit PairArithmetic(Builder& b) : b_(b) {}

  Pair each(Op op, Pair x, Pair y) {
    return {b_.alu(op, {x.low, y.low}), b_.alu(op, {x.high, y.high})};
  }
  Pair select(Def* condition, Pair yes, Pair no) {
    return {b_.bcsel(condition, yes.low, no.low), b_.bcsel(condition, yes.high, no.high)};
  }
  Pair extend(Def* word, bool is_signed) {
    return {word, is_signed ? b_.ishr_imm(word, 31) : b_.imm_int(0)};
  }

  Pair add(Pair x, Pair y) {
    Def* low = b_.iadd(x.low, y.low);
    Def* carry = b_.uadd_carry(x.low, y.low);
    return {low, b_.iadd(b_.iadd(x.high, y.high), carry)};
  }

  Pair subtract(Pair x, Pair y) {
    Def* low = b_.isub(x.low, y.low);
    Def* borrow = b_.usub_borrow(x.low, y.low);
    return {low, b_.isub(b_.isub(x.high, y.high), borrow)};
  }

  Pair negate(Pair x) { return subtract(extend(b_.imm_int(0), false), x); }
  Def* is_negative(Pair x) { return b_.ilt(x.high, b_.imm_int(0)); }

  Pair multiply(Pair x, Pair y) {
    const Pair low = full_product(x.low, y.low);
    Def* crossed = b_.alu(Op::iadd, {b_.imul(x.low, y.high), b_.imul(x.high, y.low)});
    return {low.low, b_.iadd(low.high, crossed)};
  }

  Pair multiply_high(Pair x, Pair y, bool is_signed) {
    const Pair carry = extend(b_.umul_high(x.low, y.low), false);
    const Pair first = add(full_product(x.high, y.low), carry);
    const Pair first_low = extend(first.low, false);
    const Pair second = add(full_product(x.low, y.high), first_low);
    Pair high = full_product(x.high, y.high);
    high = add(high, extend(first.high, false));
    high = add(high, extend(second.high, false));
    if (!is_signed) return high;
    // A negative factor, read as unsigned, is 2^64 too large.
    for (const auto& [factor, other] : {std::pair(x, y), std::pair(y, x)}) {
      Def* sign = b_.ishr_imm(factor.high, 31);
      high = subtract(high, each(Op::iand, other, {sign, sign}));
    }
    return high;
  }

  // Word shifts take their count modulo 32, which both halves of each select rely on.
  Pair shift_left(Pair x, Def* count) {
    Def* low = b_.ishl(x.low, count);
    Def* carried = b_.alu(Op::ushr, {b_.ushr_imm(x.low, 1), b_.inot(count)});
    const Pair near{low, b_.ior(b_.ishl(x.high, count), carried)};
    const Pair far{b_.imm_int(0), low};
    return select(b_.ine_imm(b_.iand_imm(count, 32), 0), far, near);
  }

  Pair shift_right(Pair x, Def* count, bool is_signed) {
    Def* high = b_.alu(is_signed ? Op::ishr : Op::ushr, {x.high, count});
    Def* carried = b_.alu(Op::ishl, {b_.ishl_imm(x.high, 1), b_.inot(count)});
    const Pair near{b_.ior(b_.ushr(x.low, count), carried), high};
    const Pair far{high, extend(x.high, is_signed).high};
    return select(b_.ine_imm(b_.iand_imm(count, 32), 0), far, near);
  }

  Def* equal(Pair x, Pair y) {
    const Pair same = each(Op::ieq, x, y);
    return b_.iand(same.low, same.high);
  }

  Def* less(Pair x, Pair y, bool is_signed) {
    return b_.alu(Op::bcsel, {b_.ieq(x.high, y.high), b_.ult(x.low, y.low),
                              b_.alu(is_signed ? Op::ilt : Op::ult, {x.high, y.high})});
  }

  Def* highest_bit(Pair x) {
    return b_.alu(Op::bcsel, {b_.ine_imm(x.high, 0), b_.iadd_imm(b_.ufind_msb(x.high), 32),
                              b_.ufind_msb(x.low)});
  }

  Def* to_double(Pair x, bool is_signed) {
    Def* high = b_.fmul_imm(is_signed ? b_.i2f64(x.high) : b_.u2f64(x.high), 0x1p32);
    return b_.fadd(high, b_.u2f64(x.low));
  }

  // Keeps the top 32 bits, with the lowest set if any below them is, so that rounding happens once.
  Def* to_float(Pair x, bool is_signed) {
    if (is_signed) {
      Def* negative = is_negative(x);
      Def* magnitude = to_float(select(negative, negate(x), x), false);
      return b_.bcsel(negative, b_.fneg(magnitude), magnitude);
    }
    Def* dropped = b_.iadd_imm(b_.ufind_msb(x.high), 1);
    const Pair top = shift_right(x, dropped, false);
    Def* inexact = b_.b2i32(b_.ine(shift_left(top, dropped).low, x.low));
    Def* scale = b_.ishl_imm(b_.iadd_imm(dropped, 127), 23);
    return b_.fmul(b_.u2f32(b_.ior(top.low, inexact)), scale);
  }

  Pair from_float(Def* x, bool is_signed) {
    if (x->bit_size == 16) x = b_.f2f32(x);
    Def* whole = b_.ftrunc(b_.fabs(x));
    Def* high = b_.ftrunc(b_.fmul_imm(whole, 0x1p-32));
    const Pair magnitude{b_.f2u32(b_.fadd(whole, b_.fmul_imm(high, -0x1p32))), b_.f2u32(high)};
    if (!is_signed) return magnitude;
    Def* negative = b_.flt(x, b_.imm_float(0, x->bit_size));
    return select(negative, negate(magnitude), magnitude);
  }

 private:
  Pair full_product(Def* x, Def* y) { return {b_.imul(x, y), b_.umul_high(x, y)}; }

  Builder& b_;
};

class AluSplitter {
 public:
  explicit AluSplitter(Alu& alu) : alu_(alu), b_(alu), math_(b_) { b_.exact = true; }

  // Null for an opcode that stays as it is.
  Def* lower() {
    if (alu_.info().is_conversion) return convert();
    if (alu_.info().first_unsized_input < 0 || !is_wide(alu_.info().first_unsized_input))
      return nullptr;
    switch (alu_.op) {
      case Op::bcsel: {
        Def* condition = word(0);
        const Pair yes = operand(1);
        return pack(math_.select(condition, yes, operand(2)));
      }
      case Op::ishl:
      case Op::ishr:
      case Op::ushr: {
        const Pair x = operand(0);
        return pack(alu_.op == Op::ishl ? math_.shift_left(x, word(1))
                                        : math_.shift_right(x, word(1), alu_.op == Op::ishr));
      }
      default: break;
    }
    if (alu_.op == Op::mov || alu_.info().input_types[0].base == BaseType::float_) return nullptr;
    const Pair x = operand(0);
    return alu_.num_srcs == 1 ? unary(x) : binary(x, operand(1));
  }

 private:
  bool is_wide(unsigned i) const { return alu_.src[i].def->bit_size == 64; }
  Pair operand(unsigned i) { return split(b_, alu_.src[i].scalar()); }
  Def* word(unsigned i) { return b_.channel(alu_.src[i].scalar()); }
  Def* pack(Pair value) { return b_.pack_64_2x32_split(value.low, value.high); }

  [[noreturn]] void fail() const {
    fail_unsupported("{} of 64-bit integers is not supported on this target", alu_.info().name);
  }

  Def* unary(Pair x) {
    switch (alu_.op) {
      case Op::ineg: return pack(math_.negate(x));
      case Op::inot: return pack({b_.inot(x.low), b_.inot(x.high)});
      case Op::bit_count: return b_.alu(Op::iadd, {b_.bit_count(x.low), b_.bit_count(x.high)});
      case Op::ufind_msb: return math_.highest_bit(x);
      default: fail();
    }
  }

  Def* binary(Pair x, Pair y) {
    const bool is_signed = alu_.info().input_types[0].base == BaseType::int_;
    switch (alu_.op) {
      case Op::iadd: return pack(math_.add(x, y));
      case Op::isub: return pack(math_.subtract(x, y));
      case Op::imul: return pack(math_.multiply(x, y));
      case Op::imul_high:
      case Op::umul_high: return pack(math_.multiply_high(x, y, is_signed));
      case Op::iand:
      case Op::ior:
      case Op::ixor: return pack(math_.each(alu_.op, x, y));
      case Op::imin:
      case Op::umin: return pack(math_.select(math_.less(x, y, is_signed), x, y));
      case Op::imax:
      case Op::umax: return pack(math_.select(math_.less(x, y, is_signed), y, x));
      case Op::ieq: return math_.equal(x, y);
      case Op::ine: return b_.inot(math_.equal(x, y));
      case Op::ilt:
      case Op::ult: return math_.less(x, y, is_signed);
      case Op::ige:
      case Op::uge: return b_.inot(math_.less(x, y, is_signed));
      default: fail();
    }
  }

  Def* resized(Def* value, BaseType base, uint8_t bit_size) {
    if (value->bit_size == bit_size) return value;
    return b_.alu(conversion_op({base, value->bit_size}, {base, bit_size}), {value});
  }

  Def* convert() {
    const BaseType from = alu_.info().input_types[0].base;
    const BaseType to = alu_.info().output_type.base;
    const bool is_signed = from == BaseType::int_;
    if (from != BaseType::float_ && is_wide(0)) {
      const Pair x = operand(0);
      if (to != BaseType::float_)
        return alu_.bit_size == 64 ? pack(x) : resized(x.low, to, alu_.bit_size);
      return alu_.bit_size == 64 ? math_.to_double(x, is_signed)
                                 : resized(math_.to_float(x, is_signed), to, alu_.bit_size);
    }
    if (to == BaseType::float_ || alu_.bit_size != 64) return nullptr;
    if (from == BaseType::float_) return pack(math_.from_float(word(0), to == BaseType::int_));
    return pack(math_.extend(
        from == BaseType::bool_ ? b_.b2i32(word(0)) : resized(word(0), from, 32), is_signed));
  }

  Alu& alu_;
  Builder b_;
  PairArithmetic math_;
};

}  // namespace

bool lower_int64(Shader& shader, const CompilerOptions& options) {
  if (options.has_int64) return false;
  // Phis come first, so that their users see a pack; their sources last, when those are packs.
  std::vector<std::pair<Phi*, Pair>> phis;
  for (Phi* phi : collect_each<Phi>(
           shader, [](Phi& phi) { return phi.bit_size == 64 && phi.num_components == 1; })) {
    Builder b(Cursor::after_phis(*phi->block));
    const Pair halves{b.phi(*phi->block, 1, 32), b.phi(*phi->block, 1, 32)};
    phi->replace_uses(b.pack_64_2x32_split(halves.low, halves.high));
    phis.emplace_back(phi, halves);
  }
  const bool progress = rewrite_each<Alu>(shader, [](Alu& alu) {
    Def* value = alu.num_components == 1 ? AluSplitter(alu).lower() : nullptr;
    if (value) alu.replace_with(value);
    return value != nullptr;
  });
  for (const auto& [phi, halves] : phis) {
    for (const Src& src : phi->srcs()) {
      Builder b(Cursor::before_jump(*src.pred));
      const Pair value = split(b, {src.def});
      halves.low->as<Phi>()->add_src(b.arena(), src.pred, value.low);
      halves.high->as<Phi>()->add_src(b.arena(), src.pred, value.high);
    }
    phi->remove();
  }
  return progress || !phis.empty();
}

}  // namespace caprock::nir
