#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/nir/analysis/range.h"

namespace caprock::nir {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kSmallestNormal = std::numeric_limits<float>::min();

bool below(double a, double b) { return a < b || (a == b && std::signbit(a) && !std::signbit(b)); }
float lesser(float a, float b) { return below(b, a) ? b : a; }
float greater(float a, float b) { return below(a, b) ? b : a; }

// The nearest float that is not above `value`, even if `value` is flushed.
float round_down(double value) {
  const auto nearest = static_cast<float>(value);
  const float bound = nearest > value ? std::nextafter(nearest, -kInfinity) : nearest;
  return bound > 0 && bound < kSmallestNormal ? 0 : bound;
}

float round_up(double value) { return -round_down(-value); }

bool has_zero(FloatRange a) { return a.low <= 0 && a.high >= 0; }
bool has_infinity(FloatRange a) { return std::isinf(a.low) || std::isinf(a.high); }

FloatRange exactly(float value) {
  if (std::isnan(value)) return {};
  return {round_down(value), round_up(value), true, value == std::trunc(value)};
}

FloatRange either(FloatRange a, FloatRange b) {
  return {lesser(a.low, b.low), greater(a.high, b.high), a.number && b.number, a.whole && b.whole};
}

FloatRange negated(FloatRange a) { return {-a.high, -a.low, a.number, a.whole}; }

FloatRange absolute(FloatRange a) {
  return {greater(0, greater(a.low, -a.high)), greater(std::fabs(a.low), std::fabs(a.high)),
          a.number, a.whole};
}

FloatRange sum(FloatRange a, FloatRange b) {
  const double low = double{a.low} + b.low;
  const double high = double{a.high} + b.high;
  const bool cancels_infinity = std::isnan(a.low + b.high) || std::isnan(a.high + b.low);
  FloatRange total{std::isnan(low) ? -kInfinity : round_down(low),
                   std::isnan(high) ? kInfinity : round_up(high),
                   a.number && b.number && !cancels_infinity, a.whole && b.whole};
  // Flushing an operand can turn a sum that is below zero into +0.
  if (total.high == 0) total.high = 0;
  return total;
}

FloatRange product(FloatRange a, FloatRange b) {
  const bool zero_times_infinity =
      (has_zero(a) && has_infinity(b)) || (has_zero(b) && has_infinity(a));
  FloatRange result{kInfinity, -kInfinity, a.number && b.number && !zero_times_infinity,
                    a.whole && b.whole};
  for (const double x : {a.low, a.high}) {
    for (const double y : {b.low, b.high}) {
      const double corner = std::isnan(x * y) ? std::copysign(0.0, x) * std::copysign(1, y) : x * y;
      result.low = lesser(result.low, round_down(corner));
      result.high = greater(result.high, round_up(corner));
    }
  }
  return result;
}

// Where one operand is NaN the other is the result, whatever its size.
FloatRange maximum(FloatRange a, FloatRange b) {
  FloatRange result = either(a, b);
  if (a.number) result.low = greater(result.low, a.low);
  if (b.number) result.low = greater(result.low, b.low);
  result.number = a.number || b.number;
  return result;
}

FloatRange minimum(FloatRange a, FloatRange b) { return negated(maximum(negated(a), negated(b))); }

FloatRange rounded(FloatRange a) { return {std::floor(a.low), std::ceil(a.high), a.number, true}; }

// Hardware approximates these functions, so only the sign is known.
FloatRange root_or_reciprocal(FloatRange a) {
  return std::signbit(a.low) ? FloatRange{} : FloatRange{0, kInfinity, a.number, false};
}

FloatRange from_integer(uint64_t most) {
  return {0, round_up(static_cast<double>(most)), true, true};
}

}  // namespace

FloatRange RangeAnalysis::float_range(Scalar value) {
  value = chase_movs(value);
  const Def& def = *value.def;
  if (def.bit_size != 32) return {};
  if (const auto bits = const_value(value))
    return exactly(std::bit_cast<float>(static_cast<uint32_t>(*bits)));
  if (def.num_components > 1 || def.kind == InstrKind::intrinsic) return {};
  if (const uint32_t slot = slots_of(def).float_range) return float_ranges_[slot - 1];
  if (depth_ == kMaxDepth || function_.shader->info.float_controls.rounding_rtz) return {};

  FloatRange range;
  ++depth_;
  if (const auto* alu = def.as<Alu>()) {
    range = float_range_of(*alu);
  } else if (const auto* phi = def.as<Phi>(); phi && merges_forward(*phi) && phi->num_srcs) {
    range = float_range({phi->src[0].def});
    for (const Src& src : phi->srcs()) range = either(range, float_range({src.def}));
  }
  --depth_;
  float_ranges_.push_back(range);
  slots_of(def).float_range = float_ranges_.size();
  return range;
}

FloatRange RangeAnalysis::float_range_of(const Alu& alu) {
  const auto src = [&](unsigned i) { return float_range(alu.src[i].scalar()); };
  const auto factors = [&] {
    if (alu.src[0].scalar() != alu.src[1].scalar()) return product(src(0), src(1));
    return product(absolute(src(0)), absolute(src(0)));
  };
  const auto integer = [&] { return int_range(alu.src[0].scalar()).most; };

  switch (alu.op) {
    case Op::fneg: return negated(src(0));
    case Op::fabs: return absolute(src(0));
    case Op::fadd: return sum(src(0), src(1));
    case Op::fmul: return factors();
    case Op::ffma: return sum(factors(), src(2));
    case Op::fmin: return minimum(src(0), src(1));
    case Op::fmax: return maximum(src(0), src(1));
    case Op::fsat: return {0, 1, true, false};
    case Op::bcsel: return either(src(1), src(2));
    case Op::ffloor:
    case Op::fceil:
    case Op::ftrunc:
    case Op::fround_even: return rounded(src(0));
    case Op::ffract: return {-0.0F, 1, src(0).number && !has_infinity(src(0)), false};
    case Op::fsign: return {-1, 1, src(0).number, true};
    case Op::fsqrt:
    case Op::frsq:
    case Op::frcp: return root_or_reciprocal(src(0));
    case Op::fexp2: return {0, kInfinity, src(0).number, false};
    case Op::b2f32: return from_integer(1);
    case Op::u2f32: return integer() >> 53 ? from_integer(UINT64_MAX) : from_integer(integer());
    case Op::i2f32: {
      const uint64_t sign_bit = uint64_t{1} << (alu.src[0].def->bit_size - 1);
      if (integer() < std::min<uint64_t>(sign_bit, UINT32_MAX)) return from_integer(integer());
      return either(from_integer(sign_bit), negated(from_integer(sign_bit)));
    }
    default: return {};
  }
}

}  // namespace caprock::nir
