// Division, roots and rounding of doubles, for chips that only add, multiply and convert them.
// A 32-bit estimate of the significand's result is refined by Newton's method, each step of which
// doubles the correct bits.

#include <limits>

#include "compiler/nir/builder.h"
#include "compiler/nir/lower/each_instr.h"
#include "compiler/nir/lower/lower.h"

namespace caprock::nir {
namespace {

class DoubleArithmetic {
 public:
  explicit DoubleArithmetic(Builder& b) : b_(b) {}

  // Adding 2^52 leaves no room for a fraction.
  Def* round_even(Def* x) {
    Def* size = b_.fabs(x);
    Def* rounded = b_.fadd_imm(b_.fadd_imm(size, 0x1p52), -0x1p52);
    return b_.alu(Op::bcsel, {b_.flt(size, constant(0x1p52)), with_sign_of(rounded, x), x});
  }

  Def* floor(Def* x) {
    Def* nearest = round_even(x);
    return b_.alu(Op::bcsel, {b_.flt(x, nearest), b_.fadd_imm(nearest, -1), nearest});
  }

  Def* trunc(Def* x) { return with_sign_of(floor(b_.fabs(x)), x); }

  Def* divide(Def* dividend, Def* divisor) {
    const Parts top = take_apart(dividend);
    const Parts bottom = take_apart(divisor);
    Def* rough_inverse = b_.f2f64(b_.frcp(b_.f2f32(bottom.significand)));
    Def* inverse = rough_inverse;
    Def* negated = b_.fneg(bottom.significand);
    for (int step = 0; step < 2; ++step)
      inverse = b_.ffma(b_.ffma(negated, inverse, constant(1)), inverse, inverse);
    Def* quotient = b_.fmul(top.significand, inverse);
    quotient = b_.ffma(b_.ffma(negated, quotient, top.significand), inverse, quotient);
    return b_.alu(Op::bcsel, {b_.iand(top.is_ordinary, bottom.is_ordinary),
                              b_.ldexp(quotient, b_.isub(top.exponent, bottom.exponent)),
                              b_.fmul(top.significand, rough_inverse)});
  }

  Def* root(Def* x, bool inverted) {
    const Parts parts = take_apart(x);
    Def* odd = b_.ine_imm(b_.iand_imm(parts.exponent, 1), 0);
    Def* square = b_.bcsel(odd, b_.fadd(parts.significand, parts.significand), parts.significand);
    Def* half_exponent = b_.ishr_imm(parts.exponent, 1);
    Def* narrow = b_.f2f32(square);
    Def* inverse = b_.f2f64(b_.frsq(narrow));
    for (int step = 0; step < 2; ++step) {
      Def* error = b_.ffma(b_.fneg(b_.fmul(square, inverse)), inverse, constant(1));
      inverse = b_.ffma(b_.fmul_imm(error, 0.5), inverse, inverse);
    }
    Def* result = inverse;
    if (!inverted) {
      result = b_.fmul(square, inverse);
      Def* error = b_.ffma(b_.fneg(result), result, square);
      result = b_.ffma(b_.fmul_imm(error, 0.5), inverse, result);
    }
    return b_.alu(Op::bcsel, {parts.is_ordinary,
                              b_.ldexp(result, inverted ? b_.ineg(half_exponent) : half_exponent),
                              b_.f2f64(inverted ? b_.frsq(narrow) : b_.fsqrt(narrow))});
  }

  Def* constant(double value) { return b_.imm_float(value, 64); }

 private:
  // Zero, infinity and NaN are not ordinary. They are their own significand.
  struct Parts {
    Def* is_ordinary;
    Def* significand;
    Def* exponent;
  };

  Parts take_apart(Def* x) {
    Def* size = b_.fabs(x);
    Def* is_ordinary =
        b_.alu(Op::iand, {b_.flt(constant(0), size),
                          b_.flt(size, constant(std::numeric_limits<double>::infinity()))});
    Def* finite = b_.bcsel(is_ordinary, x, constant(1));
    return {is_ordinary, b_.bcsel(is_ordinary, b_.frexp_sig(finite), x), b_.frexp_exp(finite)};
  }

  Def* with_sign_of(Def* size, Def* x) { return b_.ior(size, b_.iand_imm(x, uint64_t{1} << 63)); }

  Builder& b_;
};

Def* expand(Alu& alu) {
  Builder b(alu);
  b.exact = true;
  DoubleArithmetic math(b);
  const auto operand = [&](unsigned i) {
    return b.swizzle(alu.src[i].def, alu.src[i].swizzle, alu.num_components);
  };
  switch (alu.op) {
    case Op::fround_even: return math.round_even(operand(0));
    case Op::ffloor: return math.floor(operand(0));
    case Op::ftrunc: return math.trunc(operand(0));
    case Op::frcp: return math.divide(math.constant(1), operand(0));
    case Op::fsqrt: return math.root(operand(0), false);
    case Op::frsq: return math.root(operand(0), true);
    case Op::fdiv: {
      Def* dividend = operand(0);
      return math.divide(dividend, operand(1));
    }
    default: return nullptr;
  }
}

}  // namespace

bool lower_doubles(Shader& shader, const CompilerOptions& options) {
  return rewrite_each<Alu>(shader, [&](Alu& alu) {
    Def* value = alu.bit_size == 64 && !options.alu_ops.has(alu.op, 64) ? expand(alu) : nullptr;
    if (value) alu.replace_with(value);
    return value != nullptr;
  });
}

}  // namespace caprock::nir
