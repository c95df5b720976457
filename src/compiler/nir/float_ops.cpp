#include "compiler/nir/float_ops.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

#include "util/bits.h"
#include "util/gpu_math.h"

namespace caprock::nir::float_ops {
namespace {

unsigned fraction_bits(unsigned bits) { return bits == 16 ? 10 : bits == 32 ? 23 : 52; }

float as_float(uint64_t a) { return std::bit_cast<float>(static_cast<uint32_t>(a)); }

bool is_plain_single(FloatFormat format) {
  return format.bits == 32 && !format.flush && format.rounding == Rounding::nearest_even;
}

uint64_t single_bits(float value) {
  return std::isnan(value) ? 0x7fc00000 : std::bit_cast<uint32_t>(value);
}

// Runs `operation` on doubles, rounding toward zero. The volatiles pin it between the two switches.
// For a narrower format the last bit then records inexactness (rounding to odd), which makes the
// second rounding give what a single one would.
template <class Operation>
uint64_t rounded_once(FloatFormat format, Operation operation, double a, double b, double c = 0) {
  if (format.bits == 64 && format.rounding == Rounding::nearest_even)
    return encode(format, operation(a, b, c));
  const volatile double x = a;
  const volatile double y = b;
  const volatile double z = c;
  std::fenv_t saved;
  std::feholdexcept(&saved);
  std::fesetround(FE_TOWARDZERO);
  const volatile double truncated = operation(x, y, z);
  const uint64_t odd = format.bits < 64 && std::fetestexcept(FE_INEXACT);
  std::fesetenv(&saved);
  const double result = truncated;
  return encode(format, std::bit_cast<double>(std::bit_cast<uint64_t>(result) | odd));
}

// A double has over twice the precision of the narrower formats, so rounding a sum, product or
// quotient to nearest twice is harmless.
template <class Operation>
uint64_t binary(FloatFormat format, uint64_t a, uint64_t b, Operation operation) {
  if (is_plain_single(format)) return single_bits(operation(as_float(a), as_float(b)));
  const double x = decode(format, a);
  const double y = decode(format, b);
  if (format.rounding == Rounding::nearest_even) return encode(format, operation(x, y));
  return rounded_once(
      format, [operation](double p, double q, double) { return operation(p, q); }, x, y);
}

uint64_t transcendental(FloatFormat format, uint64_t a, float (*narrow)(float),
                        double (*wide)(double)) {
  const double x = decode(format, a);
  format.rounding = Rounding::nearest_even;
  return encode(format, format.bits == 64 ? wide(x) : narrow(static_cast<float>(x)));
}

uint64_t from_magnitude(FloatFormat to, uint64_t magnitude, bool negative) {
  const bool nearest = to.rounding == Rounding::nearest_even;
  const int excess = 11 - std::countl_zero(magnitude);
  if (excess > 0 && !(to.bits == 64 && nearest)) {
    const uint64_t odd = nearest && (magnitude & low_bits(excess)) != 0;
    magnitude = (magnitude >> excess | odd) << excess;
  }
  const auto value = static_cast<double>(magnitude);
  return encode(to, negative ? -value : value);
}

}  // namespace

uint64_t flush(FloatFormat format, uint64_t a) {
  if (!format.flush) return a;
  const uint64_t magnitude = a & low_bits(format.bits - 1);
  return magnitude >> fraction_bits(format.bits) ? a : a ^ magnitude;
}

double decode(FloatFormat format, uint64_t a) {
  a = flush(format, a);
  if (format.bits == 32) return as_float(a);
  return format.bits == 16 ? half_to_float(a) : std::bit_cast<double>(a);
}

uint64_t encode(FloatFormat format, double value) {
  if (std::isnan(value))
    return low_bits(format.bits - 1) & ~low_bits(fraction_bits(format.bits) - 1);
  if (format.bits == 64) return flush(format, std::bit_cast<uint64_t>(value));
  if (format.bits == 16) return flush(format, to_half(value, format.rounding));
  const auto nearest = static_cast<float>(value);
  const bool too_far =
      format.rounding == Rounding::toward_zero && std::fabs(nearest) > std::fabs(value);
  return flush(format, std::bit_cast<uint32_t>(nearest) - too_far);
}

uint64_t equal(FloatFormat format, uint64_t a, uint64_t b) {
  return decode(format, a) == decode(format, b);
}

uint64_t less(FloatFormat format, uint64_t a, uint64_t b) {
  return decode(format, a) < decode(format, b);
}

uint64_t add(FloatFormat format, uint64_t a, uint64_t b) {
  return binary(format, a, b, [](auto x, auto y) { return x + y; });
}

uint64_t mul(FloatFormat format, uint64_t a, uint64_t b) {
  return binary(format, a, b, [](auto x, auto y) { return x * y; });
}

uint64_t div(FloatFormat format, uint64_t a, uint64_t b) {
  return binary(format, a, b, [](auto x, auto y) { return x / y; });
}

uint64_t fma(FloatFormat format, uint64_t a, uint64_t b, uint64_t c) {
  if (is_plain_single(format)) return single_bits(std::fma(as_float(a), as_float(b), as_float(c)));
  return rounded_once(
      format, [](double x, double y, double z) { return std::fma(x, y, z); }, decode(format, a),
      decode(format, b), decode(format, c));
}

uint64_t round(FloatFormat format, uint64_t a, Rounding direction) {
  const double x = decode(format, a);
  switch (direction) {
    case Rounding::toward_zero: return encode(format, std::trunc(x));
    case Rounding::up: return encode(format, std::ceil(x));
    case Rounding::down: return encode(format, std::floor(x));
    default: return encode(format, std::nearbyint(x));
  }
}

uint64_t scale(FloatFormat format, uint64_t a, uint64_t exponent32) {
  // The limit keeps the product of a narrow float within a double's range.
  const int limit = format.bits == 64 ? 4096 : 512;
  const int power = std::clamp(static_cast<int32_t>(exponent32), -limit, limit);
  return encode(format, std::ldexp(decode(format, a), power));
}

uint64_t significand(FloatFormat format, uint64_t a) {
  int power = 0;
  return encode(format, std::frexp(decode(format, a), &power));
}

uint64_t exponent(FloatFormat format, uint64_t a) {
  const double x = decode(format, a);
  int power = 0;
  if (std::isfinite(x)) std::frexp(x, &power);
  return static_cast<uint32_t>(power);
}

uint64_t rcp(FloatFormat format, uint64_t a) {
  return transcendental(format, a, gpu_math::rcp, [](double x) { return 1 / x; });
}

uint64_t rsq(FloatFormat format, uint64_t a) {
  return transcendental(format, a, gpu_math::rsq, [](double x) { return 1 / std::sqrt(x); });
}

uint64_t sqrt(FloatFormat format, uint64_t a) {
  return transcendental(format, a, gpu_math::sqrt, [](double x) { return std::sqrt(x); });
}

uint64_t exp2(FloatFormat format, uint64_t a) {
  return transcendental(format, a, gpu_math::exp2, [](double x) { return std::exp2(x); });
}

uint64_t log2(FloatFormat format, uint64_t a) {
  return transcendental(format, a, gpu_math::log2, [](double x) { return std::log2(x); });
}

uint64_t sin(FloatFormat format, uint64_t a) {
  return transcendental(format, a, gpu_math::sin, [](double x) { return std::sin(x); });
}

uint64_t cos(FloatFormat format, uint64_t a) {
  return transcendental(format, a, gpu_math::cos, [](double x) { return std::cos(x); });
}

uint64_t to_float(FloatFormat from, FloatFormat to, uint64_t a) {
  return encode(to, decode(from, a));
}

uint64_t to_float(FloatFormat from, FloatFormat to, uint64_t a, Rounding rounding) {
  to.rounding = rounding;
  return to_float(from, to, a);
}

uint64_t to_signed(FloatFormat from, unsigned to_bits, uint64_t a) {
  const double x = decode(from, a);
  const uint64_t lowest = uint64_t{1} << (to_bits - 1);
  if (std::isnan(x)) return 0;
  if (std::fabs(x) >= static_cast<double>(lowest)) return x < 0 ? lowest : lowest - 1;
  return static_cast<int64_t>(x) & low_bits(to_bits);
}

uint64_t to_unsigned(FloatFormat from, unsigned to_bits, uint64_t a) {
  const double x = decode(from, a);
  if (!(x > 0)) return 0;
  return x >= static_cast<double>(low_bits(to_bits)) ? low_bits(to_bits) : static_cast<uint64_t>(x);
}

uint64_t from_signed(unsigned from_bits, FloatFormat to, uint64_t a) {
  const bool negative = sign_extend(a, from_bits) < 0;
  return from_magnitude(to, negative ? -a & low_bits(from_bits) : a, negative);
}

uint64_t from_unsigned(unsigned /*from_bits*/, FloatFormat to, uint64_t a) {
  return from_magnitude(to, a, false);
}

}  // namespace caprock::nir::float_ops
