#include "compiler/nir/interp/range.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <numbers>

#include "util/half.h"

namespace caprock::nir::interp {
namespace {

constexpr double kDivisionUnits = 2.5;
constexpr double kInverseSqrtUnits = 2;

bool is_zero(Range a) { return a.low == 0 && a.high == 0; }

bool is_power_of_two(Range a) {
  return a.is_point() && a.low != 0 && std::bit_cast<uint64_t>(a.low) << 12 == 0;
}

Range product(Range a, Range b) {
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high};
}

float round_up(double distance) {
  return distance <= 0 ? 0 : std::max(static_cast<float>(distance * (1 + 0x1p-22)), FLT_TRUE_MIN);
}

}  // namespace

Range hull(Range a, Range b) {
  if (std::isnan(a.low) || std::isnan(b.low)) return Range::any();
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Arithmetic::Arithmetic(unsigned bits)
    : bits_(bits),
      // Bounds are doubles themselves, so doubles get a second unit for their rounding.
      unit_(bits == 16   ? 0x1p-10
            : bits == 32 ? FLT_EPSILON
                         : 2 * DBL_EPSILON),
      smallest_normal_(bits == 16   ? 0x1p-14
                       : bits == 32 ? FLT_MIN
                                    : DBL_MIN),
      largest_(bits == 16   ? 65504
               : bits == 32 ? FLT_MAX
                            : DBL_MAX) {}

double Arithmetic::decode(uint64_t value) const {
  if (bits_ == 32) return std::bit_cast<float>(static_cast<uint32_t>(value));
  return bits_ == 16 ? half_to_float(value) : std::bit_cast<double>(value);
}

bool Arithmetic::holds(double value) const {
  if (bits_ == 32) return static_cast<float>(value) == value;
  // A double that is no wider than a float came about without rounding.
  return bits_ == 16 ? half_to_float(to_half(value)) == value : static_cast<float>(value) == value;
}

// A sum that merely fits could round after all in another order. Integers cannot, nor can terms
// that use only half of the precision.
bool Arithmetic::sums_exactly(double a, double b) const {
  const int precision = 1 - std::ilogb(unit_);
  const double total = std::abs(a) + std::abs(b);
  if (!std::isfinite(total)) return false;
  const int top = std::ilogb(total) + 1;
  const auto multiples_of = [&](int exponent) {
    const double scale = std::ldexp(1.0, -exponent);
    return std::rint(a * scale) == a * scale && std::rint(b * scale) == b * scale;
  };
  return multiples_of(top <= precision ? std::min(top - precision / 2, 0) : top - precision / 2);
}

// A denormal may be flushed, or rounded by more than its relative share.
Range Arithmetic::allow_flush(Range a) const {
  const double step = smallest_normal_ * unit_;
  if (is_denormal(a.low)) a.low = a.low > 0 ? 0 : a.low - step;
  if (is_denormal(a.high)) a.high = a.high < 0 ? 0 : a.high + step;
  return a;
}

Range Arithmetic::range_of(uint64_t value, const Uncertainty& uncertainty) const {
  if (uncertainty.kind == Uncertainty::unknown) return Range::any();
  const double centre = decode(value);
  return allow_flush({centre - uncertainty.slack.below, centre + uncertainty.slack.above});
}

Uncertainty Arithmetic::uncertainty_of(uint64_t value, Range range) const {
  const double centre = decode(value);
  if (range.is_point() && range.low == centre)
    return {centre == 0 ? Uncertainty::rounded : Uncertainty::exact};
  if (!range.is_finite() || !std::isfinite(centre)) return kUnknown;
  return {Uncertainty::rounded, {round_up(centre - range.low), round_up(range.high - centre)}};
}

Range Arithmetic::widen(Range a, double units) const {
  a = {a.low - units * unit_ * std::abs(a.low), a.high + units * unit_ * std::abs(a.high)};
  // Devices may assume that nothing overflows.
  return a.is_finite() && a.magnitude() <= largest_ ? allow_flush(a) : Range::any();
}

Range Arithmetic::round(Range a) const { return widen(a, a.is_point() && holds(a.low) ? 0 : 1); }

Range Arithmetic::add(Range a, Range b) const {
  if (is_zero(a) || is_zero(b)) return widen(is_zero(a) ? b : a, 0);
  const Range sum{a.low + b.low, a.high + b.high};
  if (a.is_point() && b.is_point() && sums_exactly(a.low, b.low)) return widen(sum, 0);
  // Sums may be reassociated: cancellation does not shrink the error, and a large term may be
  // rounded again with each part of the other.
  const auto error = [&](double x, double y) { return 2 * unit_ * (std::abs(x) + std::abs(y)); };
  return widen({sum.low - error(a.low, b.low), sum.high + error(a.high, b.high)}, 0);
}

Range Arithmetic::mul(Range a, Range b) const {
  if (!a.is_finite() || !b.is_finite()) return Range::any();
  const Range result = product(a, b);
  return is_power_of_two(a) || is_power_of_two(b) ? widen(result, 0) : round(result);
}

Range Arithmetic::square(Range a) const {
  Range result = mul(a, a);
  if (result.low < 0) result.low = 0;
  return result;
}

Range Arithmetic::div(Range a, Range b) const {
  if (!a.is_finite() || !b.is_finite() || b.contains(0)) return Range::any();
  // The specification bounds the error only while the divisor's reciprocal is normal.
  if (b.magnitude() * smallest_normal_ > 1) return Range::any();
  return widen(product(a, {1 / b.high, 1 / b.low}), is_power_of_two(b) ? 0 : kDivisionUnits);
}

Range Arithmetic::sqrt(Range a) const {
  return widen({std::sqrt(a.low), std::sqrt(a.high)}, kInverseSqrtUnits + kDivisionUnits);
}

Range Arithmetic::rsq(Range a) const {
  return widen({1 / std::sqrt(a.high), 1 / std::sqrt(a.low)}, kInverseSqrtUnits);
}

Range Arithmetic::exp2(Range a) const {
  // Far enough down, every device gives zero.
  constexpr double kVanishing = -1100;
  if (a.high < kVanishing) return {0, 0};
  const auto at = [&](double x) {
    return widen({std::exp2(x), std::exp2(x)}, (bits_ == 16 ? 1 : 3) + 2 * std::abs(x));
  };
  return hull(a.low < kVanishing ? Range{0, 0} : at(a.low), at(a.high));
}

Range Arithmetic::log2(Range a) const {
  Range result = widen({std::log2(a.low), std::log2(a.high)}, 3);
  if (a.high >= 0.5 && a.low <= 2) {
    const double error = bits_ == 16 ? 0x1p-7 : 0x1p-21;
    result = {result.low - error, result.high + error};
  }
  return result;
}

Range Arithmetic::pow(Range base, Range exponent) const {
  if (base.low != 0) return exp2(mul(log2(base), exponent));
  if (!(exponent.low > 0)) return Range::any();
  if (base.high == 0) return {0, 0};
  return hull({0, 0}, exp2(mul(log2({base.high, base.high}), exponent)));
}

Range Arithmetic::sin(Range a) const {
  // The specification stops at pi. Beyond it, allow for reducing the argument in this precision.
  const double reduction = a.magnitude() > std::numbers::pi ? 2 * unit_ * a.magnitude() : 0;
  const double error = (bits_ == 16 ? 0x1p-7 : 0x1p-11) + reduction + (a.high - a.low) / 2;
  if (!(error < 0.25)) return Range::any();
  const double centre = std::sin((a.low + a.high) / 2);
  return {centre - error, centre + error};
}

Range Arithmetic::cos(Range a) const {
  return sin({std::numbers::pi / 2 - a.high, std::numbers::pi / 2 - a.low});
}

}  // namespace caprock::nir::interp
