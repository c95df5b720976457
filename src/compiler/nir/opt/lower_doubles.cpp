// Division and square roots of doubles, from the 32-bit estimate by Newton's method. The last step
// corrects by the exact residual, which rounds correctly unless the result is denormal.

#include "compiler/nir/opt/alu_emitter.h"

namespace caprock::nir {
namespace {

class Refiner {
 public:
  explicit Refiner(AluEmitter& emitter) : emitter_(emitter) {}

  Scalar divide(Scalar a, Scalar b) {
    const Scalar n = op(Op::frexp_sig, a);
    const Scalar d = op(Op::frexp_sig, b);
    const Scalar minus_d = op(Op::fneg, d);
    Scalar inverse = estimate(Op::frcp, d);
    for (unsigned step = 0; step < 3; ++step)
      inverse = op(Op::ffma, op(Op::ffma, minus_d, inverse, imm(1)), inverse, inverse);
    Scalar quotient = op(Op::fmul, n, inverse);
    quotient = op(Op::ffma, op(Op::ffma, minus_d, quotient, n), inverse, quotient);
    const Scalar exponent_of_a = op(Op::frexp_exp, a);
    quotient = op(Op::ldexp, quotient, op(Op::isub, exponent_of_a, op(Op::frexp_exp, b)));

    // With a zero, an infinity or NaN, all that matters of the other operand is its sign.
    const Scalar b_is_ordinary = is_ordinary(b);
    const Scalar special = op(Op::fmul, a, estimate(Op::frcp, op(Op::bcsel, b_is_ordinary, d, b)));
    return op(Op::bcsel, op(Op::iand, is_ordinary(a), b_is_ordinary), quotient, special);
  }

  Scalar square_root(Scalar a) {
    const Scalar one = emitter_.constant(1);
    const Scalar exponent = op(Op::frexp_exp, a);
    const Scalar significand = op(Op::frexp_sig, a);
    const Scalar m = op(Op::ldexp, significand, op(Op::iand, exponent, one));
    const Scalar inverse = estimate(Op::frsq, m);
    Scalar root = op(Op::fmul, m, inverse);
    Scalar half_inverse = op(Op::fmul, inverse, imm(0.5));
    for (unsigned step = 0; step < 2; ++step) {
      const Scalar error = op(Op::ffma, op(Op::fneg, root), half_inverse, imm(0.5));
      root = op(Op::ffma, root, error, root);
      half_inverse = op(Op::ffma, half_inverse, error, half_inverse);
    }
    root = op(Op::ffma, op(Op::ffma, op(Op::fneg, root), root, m), half_inverse, root);
    root = op(Op::ldexp, root, op(Op::ishr, exponent, one));
    const Scalar special = estimate(Op::fsqrt, a);
    return op(Op::bcsel, is_ordinary(a), root, special);
  }

  Scalar imm(double value) { return emitter_.float_constant(value, 64); }

 private:
  template <class... Srcs>
  Scalar op(Op code, Srcs... srcs) {
    return emitter_.emit(code, {srcs...});
  }
  Scalar estimate(Op code, Scalar a) { return op(Op::f2f64, op(code, op(Op::f2f32, a))); }
  Scalar is_ordinary(Scalar a) {
    const Scalar finite = op(Op::fisfinite, a);
    return op(Op::iand, finite, op(Op::fneu, a, imm(0)));
  }

  AluEmitter& emitter_;
};

}  // namespace

std::optional<Scalar> lower_double(AluEmitter& emitter, Op op, std::span<const Scalar> srcs) {
  if (op != Op::fdiv && op != Op::frcp && op != Op::fsqrt && op != Op::frsq) return std::nullopt;
  const bool was_exact = emitter.exact;
  emitter.exact = true;
  Refiner refiner(emitter);
  Scalar result = op == Op::fsqrt || op == Op::frsq ? refiner.square_root(srcs[0]) : srcs.back();
  if (op != Op::fsqrt) result = refiner.divide(op == Op::fdiv ? srcs[0] : refiner.imm(1), result);
  emitter.exact = was_exact;
  return result;
}

}  // namespace caprock::nir
