#include "gallium/drivers/r600/isa/alu_eval.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <functional>
#include <limits>

#include "util/bits.h"
#include "util/gpu_math.h"
#include "util/half.h"

namespace caprock::r600 {
namespace {

// Makes an AluFunction of a lambda on one to three operands of type T.
template <class T, class Body>
AluFunction per_lane(Body) {
  return [](const uint32_t* a, [[maybe_unused]] const uint32_t* b,
            [[maybe_unused]] const uint32_t* c, uint32_t* result, unsigned lanes) {
    for (unsigned i = 0; i < lanes; ++i) {
      const auto x = std::bit_cast<T>(a[i]);
      if constexpr (std::is_invocable_v<Body, T>)
        result[i] = std::bit_cast<uint32_t>(Body{}(x));
      else if constexpr (std::is_invocable_v<Body, T, T>)
        result[i] = std::bit_cast<uint32_t>(Body{}(x, std::bit_cast<T>(b[i])));
      else
        result[i] =
            std::bit_cast<uint32_t>(Body{}(x, std::bit_cast<T>(b[i]), std::bit_cast<T>(c[i])));
    }
  };
}

template <class Body>
AluFunction on_floats(Body body) {
  return per_lane<float>(body);
}

template <class Body>
AluFunction on_words(Body body) {
  return per_lane<uint32_t>(body);
}

template <class Body>
AluFunction on_ints(Body body) {
  return per_lane<int32_t>(body);
}

// Direct3D 9's rule: zero times anything is zero.
float legacy_mul(float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }

// A number beats NaN, and -0 is below +0.
float min_number(float a, float b) {
  if (a == b) return std::signbit(a) ? a : b;
  return a < b || std::isnan(b) ? a : b;
}

float max_number(float a, float b) {
  if (a == b) return std::signbit(a) ? b : a;
  return a > b || std::isnan(b) ? a : b;
}

float infinity_to(float x, float magnitude) {
  return std::isinf(x) ? std::copysign(magnitude, x) : x;
}

template <class Int>
Int saturate(float whole) {
  using Limits = std::numeric_limits<Int>;
  if (std::isnan(whole)) return 0;
  return static_cast<Int>(std::clamp<double>(whole, Limits::min(), Limits::max()));
}

AluFunction float_function(AluOp op) {
  using enum AluOp;
  switch (op) {
    case add: return on_floats([](float a, float b) { return a + b; });
    case mul: return on_floats([](float a, float b) { return legacy_mul(a, b); });
    case mul_ieee: return on_floats([](float a, float b) { return a * b; });
    case max: return on_floats([](float a, float b) { return a >= b ? a : b; });
    case min: return on_floats([](float a, float b) { return a < b ? a : b; });
    case max_dx10: return on_floats([](float a, float b) { return max_number(a, b); });
    case min_dx10: return on_floats([](float a, float b) { return min_number(a, b); });
    case fract: return on_floats([](float a) { return a - std::floor(a); });
    case trunc: return on_floats([](float a) { return std::trunc(a); });
    case ceil: return on_floats([](float a) { return std::ceil(a); });
    case floor: return on_floats([](float a) { return std::floor(a); });
    case rndne: return on_floats([](float a) { return std::nearbyint(a); });
    case fma: return on_floats([](float a, float b, float c) { return std::fma(a, b, c); });
    case muladd_ieee: return on_floats([](float a, float b, float c) { return a * b + c; });
    case muladd: return on_floats([](float a, float b, float c) { return legacy_mul(a, b) + c; });
    case muladd_m2:
      return on_floats([](float a, float b, float c) { return (legacy_mul(a, b) + c) * 2; });
    case muladd_m4:
      return on_floats([](float a, float b, float c) { return (legacy_mul(a, b) + c) * 4; });
    case muladd_d2:
      return on_floats([](float a, float b, float c) { return (legacy_mul(a, b) + c) / 2; });
    default: return nullptr;
  }
}

AluFunction transcendental_function(AluOp op) {
  using enum AluOp;
  namespace math = gpu_math;
  switch (op) {
    case exp_ieee: return on_floats([](float a) { return math::exp2(a); });
    case log_ieee: return on_floats([](float a) { return math::log2(a); });
    case log_clamped: return on_floats([](float a) { return a == 0 ? -FLT_MAX : math::log2(a); });
    case recip_ieee: return on_floats([](float a) { return math::rcp(a); });
    case recip_clamped:
      return on_floats([](float a) { return infinity_to(math::rcp(a), FLT_MAX); });
    case recip_ff: return on_floats([](float a) { return infinity_to(math::rcp(a), 0); });
    case recipsqrt_ieee: return on_floats([](float a) { return math::rsq(a); });
    case recipsqrt_clamped:
      return on_floats([](float a) { return infinity_to(math::rsq(a), FLT_MAX); });
    case recipsqrt_ff: return on_floats([](float a) { return infinity_to(math::rsq(a), 0); });
    case sqrt_ieee: return on_floats([](float a) { return math::sqrt(a); });
    case sin: return on_floats([](float a) { return math::sin_turns(a); });
    case cos: return on_floats([](float a) { return math::cos_turns(a); });
    case recip_uint:
      return on_words([](uint32_t a) { return a < 2 ? ~0U : uint32_t((uint64_t{1} << 32) / a); });
    default: return nullptr;
  }
}

AluFunction conversion_function(Chip chip, AluOp op) {
  using enum AluOp;
  // Evergreen rounds to nearest, which is why compilers put a TRUNC first. Cayman truncates.
  if (chip == Chip::cypress && op == flt_to_int)
    return on_floats([](float a) { return saturate<int32_t>(std::nearbyint(a)); });
  if (chip == Chip::cypress && op == flt_to_uint)
    return on_floats([](float a) { return saturate<uint32_t>(std::nearbyint(a)); });
  switch (op) {
    case flt_to_int:
    case flt_to_int_trunc: return on_floats([](float a) { return saturate<int32_t>(a); });
    case flt_to_uint: return on_floats([](float a) { return saturate<uint32_t>(a); });
    case flt_to_int_floor:
      return on_floats([](float a) { return saturate<int32_t>(std::floor(a)); });
    case flt_to_int_rpi:
      return on_floats([](float a) { return saturate<int32_t>(std::floor(a + 0.5F)); });
    case int_to_flt: return on_ints([](int32_t a) { return static_cast<float>(a); });
    case uint_to_flt: return on_words([](uint32_t a) { return static_cast<float>(a); });
    case flt32_to_flt16: return on_floats([](float a) { return uint32_t{to_half(a)}; });
    case flt16_to_flt32: return on_words([](uint32_t a) { return half_to_float(a); });
    case ubyte0_flt: return on_words([](uint32_t a) { return static_cast<float>(a & 255); });
    case ubyte1_flt: return on_words([](uint32_t a) { return static_cast<float>(a >> 8 & 255); });
    case ubyte2_flt: return on_words([](uint32_t a) { return static_cast<float>(a >> 16 & 255); });
    case ubyte3_flt: return on_words([](uint32_t a) { return static_cast<float>(a >> 24); });
    default: return nullptr;
  }
}

uint32_t high_word(uint64_t product) { return product >> 32; }
uint64_t unsigned_product24(uint32_t a, uint32_t b) {
  return (a & low_bits(24)) * (b & low_bits(24));
}
uint64_t signed_product24(uint32_t a, uint32_t b) {
  return sign_extend(a, 24) * sign_extend(b, 24);
}

AluFunction integer_function(AluOp op) {
  using enum AluOp;
  using U = uint32_t;
  switch (op) {
    case add_int: return on_words([](U a, U b) { return a + b; });
    case sub_int: return on_words([](U a, U b) { return a - b; });
    case addc_uint: return on_words([](U a, U b) { return U{a + b < a}; });
    case subb_uint: return on_words([](U a, U b) { return U{a < b}; });
    case max_int: return on_ints([](int32_t a, int32_t b) { return std::max(a, b); });
    case min_int: return on_ints([](int32_t a, int32_t b) { return std::min(a, b); });
    case max_uint: return on_words([](U a, U b) { return std::max(a, b); });
    case min_uint: return on_words([](U a, U b) { return std::min(a, b); });
    case mullo_int:
    case mullo_uint: return on_words([](U a, U b) { return a * b; });
    case mulhi_int: return on_ints([](int32_t a, int32_t b) { return high_word(int64_t{a} * b); });
    case mulhi_uint: return on_words([](U a, U b) { return high_word(uint64_t{a} * b); });
    case mul_uint24: return on_words([](U a, U b) { return U(unsigned_product24(a, b)); });
    case mulhi_uint24:
      return on_words([](U a, U b) { return high_word(unsigned_product24(a, b)); });
    case muladd_uint24:
      return on_words([](U a, U b, U c) { return U(unsigned_product24(a, b)) + c; });
    case mul_int24: return on_words([](U a, U b) { return U(signed_product24(a, b)); });
    case mulhi_int24: return on_words([](U a, U b) { return high_word(signed_product24(a, b)); });
    case muladd_int24: return on_words([](U a, U b, U c) { return U(signed_product24(a, b)) + c; });
    default: return nullptr;
  }
}

uint32_t from_top(uint32_t bits) { return bits ? std::countl_zero(bits) : ~0U; }

uint32_t reverse_bits(uint32_t bits) {
  uint32_t reversed = 0;
  for (unsigned bit : set_bits(bits)) reversed |= kSignBit >> bit;
  return reversed;
}

uint32_t signed_field(int32_t bits, int32_t offset, int32_t width) {
  return width & 31 ? sign_extend(bits >> (offset & 31), width & 31) : 0;
}

uint32_t funnel_shift(uint32_t high, uint32_t low, unsigned count) {
  return (uint64_t{high} << 32 | low) >> count;
}

AluFunction bit_function(AluOp op) {
  using enum AluOp;
  using U = uint32_t;
  switch (op) {
    case mov: return on_words([](U a) { return a; });
    case and_int: return on_words([](U a, U b) { return a & b; });
    case or_int: return on_words([](U a, U b) { return a | b; });
    case xor_int: return on_words([](U a, U b) { return a ^ b; });
    case not_int: return on_words([](U a) { return ~a; });
    case lshl_int: return on_words([](U a, U b) { return a << (b & 31); });
    case lshr_int: return on_words([](U a, U b) { return a >> (b & 31); });
    case ashr_int: return on_ints([](int32_t a, int32_t b) { return a >> (b & 31); });
    case bfrev_int: return on_words([](U a) { return reverse_bits(a); });
    case bcnt_int: return on_words([](U a) { return std::popcount(a); });
    case ffbh_uint: return on_words([](U a) { return from_top(a); });
    case ffbh_int: return on_ints([](int32_t a) { return from_top(a < 0 ? ~a : a); });
    case ffbl_int: return on_words([](U a) { return a ? std::countr_zero(a) : -1; });
    case bfm_int: return on_words([](U a, U b) { return U(low_bits(a & 31) << (b & 31)); });
    case bfi_int: return on_words([](U mask, U a, U b) { return (a & mask) | (b & ~mask); });
    case bfe_uint:
      return on_words([](U a, U b, U c) { return U(a >> (b & 31) & low_bits(c & 31)); });
    case bfe_int:
      return on_ints([](int32_t a, int32_t b, int32_t c) { return signed_field(a, b, c); });
    case bit_align_int: return on_words([](U a, U b, U c) { return funnel_shift(a, b, c & 31); });
    case byte_align_int:
      return on_words([](U a, U b, U c) { return funnel_shift(a, b, 8 * (c & 3)); });
    default: return nullptr;
  }
}

template <class T, class Holds>
AluFunction comparison_function(AluFamily family) {
  using U = uint32_t;
  switch (family) {
    case AluFamily::set: return per_lane<T>([](T a, T b) { return Holds{}(a, b) ? ~0U : 0; });
    case AluFamily::set_float:
    case AluFamily::kill: return per_lane<T>([](T a, T b) { return Holds{}(a, b) ? 1.0F : 0.0F; });
    case AluFamily::pred: return per_lane<T>([](T a, T b) { return Holds{}(a, b) ? 0.0F : 1.0F; });
    default:
      return on_words([](U a, U b, U c) { return Holds{}(std::bit_cast<T>(a), T{}) ? b : c; });
  }
}

template <class T>
AluFunction comparison_function(const AluInfo& info) {
  switch (info.condition) {
    case Condition::e: return comparison_function<T, std::equal_to<T>>(info.family);
    case Condition::ne: return comparison_function<T, std::not_equal_to<T>>(info.family);
    case Condition::gt: return comparison_function<T, std::greater<T>>(info.family);
    default: return comparison_function<T, std::greater_equal<T>>(info.family);
  }
}

}  // namespace

AluFunction alu_function(Chip chip, AluOp op) {
  const AluInfo& info = alu_info(op);
  if (info.condition != Condition::none) {
    if (info.source_type == AluType::float_) return comparison_function<float>(info);
    if (info.source_type == AluType::int_) return comparison_function<int32_t>(info);
    return comparison_function<uint32_t>(info);
  }
  if (info.family != AluFamily::plain) return nullptr;
  for (auto* family : {float_function, integer_function, bit_function, transcendental_function})
    if (const AluFunction function = family(op)) return function;
  return conversion_function(chip, op);
}

uint32_t apply_result_modifiers(uint32_t bits, unsigned omod, bool clamp) {
  constexpr float kScales[] = {1, 2, 4, 0.5F};
  auto value = std::bit_cast<float>(bits);
  if (omod) value *= kScales[omod];
  if (clamp) value = value > 0 ? std::min(value, 1.0F) : 0;
  return std::bit_cast<uint32_t>(value);
}

}  // namespace caprock::r600
