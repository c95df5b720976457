// Integer division as multiplication: by a magic number for a constant divisor (Granlund and
// Montgomery, "Division by invariant integers using multiplication"), else by a refined reciprocal.

#include <bit>

#include "compiler/nir/opt/alu_emitter.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

using Wide = __uint128_t;

// floor(n * multiplier / 2^(bits + shift)) is n / divisor. The multiplier may need bits + 1 bits.
struct Magic {
  Wide multiplier;
  unsigned shift;
};

// The smallest shift whose rounding error stays below one quotient step for dividends up to `most`.
// The divisor is at most half of 2^bits.
Magic find_magic(uint64_t divisor, uint64_t most, unsigned bits) {
  for (unsigned shift = 0;; ++shift) {
    const Wide power = Wide{1} << (bits + shift);
    const Wide multiplier = power / divisor + 1;
    if ((multiplier * divisor - power) * most < power) return {multiplier, shift};
  }
}

class Divider {
 public:
  Divider(AluEmitter& emitter, unsigned bits) : emitter_(emitter), bits_(bits) {}

  Scalar unsigned_by_constant(Scalar n, uint64_t divisor) {
    if (std::has_single_bit(divisor)) return shift(Op::ushr, n, std::countr_zero(divisor));
    if (divisor >> (bits_ - 1)) return op(Op::bcsel, op(Op::uge, n, imm(divisor)), imm(1), imm(0));
    const uint64_t most = emitter_.ranges.int_range(n).most;
    if (const auto quotient = by_low_product(n, divisor, most)) return *quotient;

    Magic magic = find_magic(divisor, most, bits_);
    if (const unsigned zeros = std::countr_zero(divisor); zeros && magic.multiplier >> bits_) {
      n = shift(Op::ushr, n, zeros);
      magic = find_magic(divisor >> zeros, most >> zeros, bits_);
    }
    const Scalar high = op(Op::umul_high, n, imm(magic.multiplier));
    if (!(magic.multiplier >> bits_)) return shift(Op::ushr, high, magic.shift);
    // n + high, halved without overflow.
    const Scalar half = op(Op::iadd, shift(Op::ushr, op(Op::isub, n, high), 1), high);
    return shift(Op::ushr, half, magic.shift - 1);
  }

  Scalar signed_by_constant(Scalar n, int64_t divisor) {
    const uint64_t magnitude = divisor < 0 ? -static_cast<uint64_t>(divisor) : divisor;
    Scalar quotient = n;
    if (!std::has_single_bit(magnitude)) {
      const Magic magic = find_magic(magnitude, uint64_t{1} << (bits_ - 1), bits_);
      Scalar high = op(Op::imul_high, n, imm(magic.multiplier));
      if (magic.multiplier >> (bits_ - 1)) high = op(Op::iadd, high, n);
      quotient = op(Op::iadd, shift(Op::ishr, high, magic.shift), shift(Op::ushr, n, bits_ - 1));
    } else if (const unsigned zeros = std::countr_zero(magnitude)) {
      const Scalar signs = zeros == 1 ? n : shift(Op::ishr, n, bits_ - 1);
      quotient = shift(Op::ishr, op(Op::iadd, n, shift(Op::ushr, signs, bits_ - zeros)), zeros);
    }
    return divisor < 0 ? op(Op::ineg, quotient) : quotient;
  }

  // The estimate is never too high, and after one Newton step the quotient is at most 2 too low.
  Scalar unsigned_32(Scalar n, Scalar d, bool wants_remainder) {
    const Scalar inverse = op(Op::frcp, op(Op::u2f32, d));
    Scalar scale = op(Op::f2u32, op(Op::fmul, inverse, emitter_.float_constant(0x1p32 - 0x1p10)));
    const Scalar error = op(Op::imul, op(Op::ineg, d), scale);
    scale = op(Op::iadd, scale, op(Op::umul_high, scale, error));
    Scalar quotient = op(Op::umul_high, n, scale);
    Scalar rest = remainder(n, d, quotient);
    for (unsigned step = 0; step < 2; ++step) {
      const Scalar low = op(Op::uge, rest, d);
      quotient = op(Op::bcsel, low, op(Op::iadd, quotient, imm(1)), quotient);
      rest = op(Op::bcsel, low, op(Op::isub, rest, d), rest);
    }
    return wants_remainder ? rest : quotient;
  }

  Scalar unsigned_bit_by_bit(Scalar n, Scalar d, bool wants_remainder) {
    Scalar quotient = imm(0);
    for (unsigned bit = bits_; bit-- > 0;) {
      const Scalar fits = op(Op::uge, shift(Op::ushr, n, bit), d);
      n = op(Op::bcsel, fits, op(Op::isub, n, shift(Op::ishl, d, bit)), n);
      quotient = op(Op::bcsel, fits, op(Op::ior, quotient, imm(uint64_t{1} << bit)), quotient);
    }
    return wants_remainder ? n : quotient;
  }

  Scalar signed_by_magnitudes(Op unsigned_op, Scalar n, Scalar d) {
    const Scalar magnitude = op(unsigned_op, op(Op::iabs, n), op(Op::iabs, d));
    const Scalar sign = unsigned_op == Op::udiv ? op(Op::ixor, n, d) : n;
    return op(Op::bcsel, op(Op::ilt, sign, imm(0)), op(Op::ineg, magnitude), magnitude);
  }

  Scalar remainder(Scalar n, Scalar d, Scalar quotient) {
    return op(Op::isub, n, op(Op::imul, quotient, d));
  }

  Scalar modulus(Scalar n, Scalar d) {
    const Scalar rest = op(Op::irem, n, d);
    const Scalar opposite = op(Op::ilt, op(Op::ixor, rest, d), imm(0));
    const Scalar wraps = op(Op::iand, opposite, op(Op::ine, rest, imm(0)));
    return op(Op::bcsel, wraps, op(Op::iadd, rest, d), rest);
  }

 private:
  // A small dividend needs no high half.
  std::optional<Scalar> by_low_product(Scalar n, uint64_t divisor, uint64_t most) {
    const Magic magic = find_magic(divisor, most, 0);
    if (magic.shift >= bits_ || magic.multiplier * most > low_bits(bits_)) return std::nullopt;
    return shift(Op::ushr, op(Op::imul, n, imm(magic.multiplier)), magic.shift);
  }

  template <class... Srcs>
  Scalar op(Op code, Srcs... srcs) {
    return emitter_.emit(code, {srcs...});
  }
  Scalar imm(Wide value) { return emitter_.constant(static_cast<uint64_t>(value), bits_); }
  Scalar shift(Op code, Scalar value, unsigned count) {
    return count ? op(code, value, emitter_.constant(count)) : value;
  }

  AluEmitter& emitter_;
  unsigned bits_;
};

Scalar widened_division(AluEmitter& emitter, Op op, Scalar dividend, Scalar divisor) {
  const Op widen = op == Op::udiv || op == Op::umod ? Op::u2u32 : Op::i2i32;
  const Scalar wide =
      emitter.emit(op, {emitter.emit(widen, {dividend}), emitter.emit(widen, {divisor})});
  return emitter.emit(dividend.def->bit_size == 8 ? Op::u2u8 : Op::u2u16, {wide});
}

}  // namespace

std::optional<Scalar> lower_division(AluEmitter& emitter, Op op, Scalar dividend, Scalar divisor) {
  const unsigned bits = dividend.def->bit_size;
  const uint64_t constant = const_value(divisor).value_or(0);
  if (!constant && emitter.target_has(op, bits)) return std::nullopt;
  if (bits < 32) return widened_division(emitter, op, dividend, divisor);

  Divider divider(emitter, bits);
  if (op == Op::imod) return divider.modulus(dividend, divisor);
  const bool is_signed = op == Op::idiv || op == Op::irem;
  const bool wants_remainder = op == Op::umod || op == Op::irem;
  if (constant) {
    const Scalar quotient = is_signed
                                ? divider.signed_by_constant(dividend, sign_extend(constant, bits))
                                : divider.unsigned_by_constant(dividend, constant);
    return wants_remainder ? divider.remainder(dividend, divisor, quotient) : quotient;
  }
  if (is_signed)
    return divider.signed_by_magnitudes(wants_remainder ? Op::umod : Op::udiv, dividend, divisor);
  return bits == 32 ? divider.unsigned_32(dividend, divisor, wants_remainder)
                    : divider.unsigned_bit_by_bit(dividend, divisor, wants_remainder);
}

}  // namespace caprock::nir
