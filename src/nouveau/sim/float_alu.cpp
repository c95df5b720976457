#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>

#include "nouveau/sim/warp.h"
#include "util/gpu_math.h"
#include "util/half.h"

namespace caprock::nouveau {
namespace {

constexpr uint32_t kSign = 0x80000000;
constexpr uint32_t kNan = 0x7fffffff;

float real(uint32_t bits) { return std::bit_cast<float>(bits); }
double real(uint64_t bits) { return std::bit_cast<double>(bits); }
uint32_t bits_of(float value) { return std::isnan(value) ? kNan : std::bit_cast<uint32_t>(value); }
uint64_t bits_of(double value) { return std::bit_cast<uint64_t>(value); }
uint32_t flushed(uint32_t bits) { return bits & 0x7f800000 ? bits : bits & kSign; }
float saturated(float value) { return value > 0 ? std::min(value, 1.0F) : 0.0F; }

// Gives the host an instruction's rounding. Operands and results pass through memory in between,
// so the compiler cannot move the arithmetic out.
class HostRounding {
 public:
  explicit HostRounding(Round round) : changed_(round != Round::rn) {
    constexpr int kModes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    if (changed_) std::fesetround(kModes[static_cast<int>(round)]);
  }
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding() {
    if (changed_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool changed_;
};

Rounding half_rounding(Round round) {
  constexpr Rounding kModes[] = {Rounding::nearest_even, Rounding::down, Rounding::up,
                                 Rounding::toward_zero};
  return kModes[static_cast<int>(round)];
}

double to_integral(double value, Round round) {
  switch (round) {
    case Round::rm: return std::floor(value);
    case Round::rp: return std::ceil(value);
    case Round::rz: return std::trunc(value);
    default: return std::nearbyint(value);
  }
}

bool holds(Compare compare, double a, double b) {
  const unsigned relation = a < b ? 1 : a == b ? 2 : a > b ? 4 : 8;
  return static_cast<unsigned>(compare) & relation;
}

uint32_t evaluate(MathFunction function, uint32_t x) {
  const double wide = real(uint64_t{x} << 32);
  switch (function) {
    case MathFunction::cos: return bits_of(gpu_math::cos_turns(real(x)));
    case MathFunction::sin: return bits_of(gpu_math::sin_turns(real(x)));
    case MathFunction::ex2: return bits_of(gpu_math::exp2(real(x)));
    case MathFunction::lg2: return bits_of(gpu_math::log2(real(x)));
    case MathFunction::rcp: return bits_of(gpu_math::rcp(real(x)));
    case MathFunction::rsq: return bits_of(gpu_math::rsq(real(x)));
    case MathFunction::sqrt: return bits_of(gpu_math::sqrt(real(x)));
    case MathFunction::tanh: return bits_of(std::tanh(real(x)));
    case MathFunction::rcp64h: return bits_of(gpu_math::rcp(wide)) >> 32;
    default: return bits_of(gpu_math::rsq(wide)) >> 32;
  }
}

// Whether ptxas's short division sequence could lose precision on this operand.
bool is_extreme(uint32_t bits) {
  const uint32_t exponent = bits >> 23 & 0xff;
  return exponent < 127 - 50 || exponent > 127 + 50;
}

uint64_t float_to_integer(const Step& step, double value) {
  const unsigned bits = 8U << step.result_log2;
  const unsigned magnitude = bits - step.is_signed;
  if (std::isnan(value)) return step.nan_to_zero || bits < 32 ? 0 : uint64_t{1} << (bits - 1);
  value = to_integral(value, step.round);
  if (value >= std::ldexp(1.0, static_cast<int>(magnitude))) return low_bits(magnitude);
  if (!step.is_signed) return value > 0 ? static_cast<uint64_t>(value) : 0;
  return static_cast<int64_t>(std::max(value, -std::ldexp(1.0, static_cast<int>(magnitude))));
}

// Takes a long double, which holds every 64-bit integer, so that it rounds once.
uint64_t to_result_float(const Step& step, long double value) {
  if (step.result_log2 == 1) return to_half(static_cast<double>(value), half_rounding(step.round));
  const HostRounding rounding(step.round);
  const volatile long double exact = value;
  if (step.result_log2 == 3) {
    const volatile auto rounded = static_cast<double>(exact);
    return bits_of(double{rounded});
  }
  const volatile auto rounded = static_cast<float>(exact);
  return step.ftz ? flushed(bits_of(float{rounded})) : bits_of(float{rounded});
}

float half_operand(const SlotOperand& operand, uint32_t word, unsigned half) {
  const unsigned place = operand.select < 2 ? half : operand.select - 2;
  const float value = operand.select == 1 ? real(word) : half_to_float(word >> 16 * place);
  const float magnitude = operand.abs ? std::abs(value) : value;
  return operand.neg ? -magnitude : magnitude;
}

}  // namespace

Lanes Warp::read_float(const SlotOperand& operand) {
  Lanes value = read(operand);
  const uint32_t kept = operand.abs ? ~kSign : ~0U;
  const uint32_t flipped = operand.neg ? kSign : 0;
  if (operand.abs || operand.neg)
    for (uint32_t& word : value.words) word = (word & kept) ^ flipped;
  if (step_->ftz || step_->fmz)
    for (uint32_t& word : value.words) word = flushed(word);
  return value;
}

WideLanes Warp::read_double(const SlotOperand& operand) {
  constexpr uint64_t kWideSign = uint64_t{1} << 63;
  WideLanes value = read_wide(operand);
  for (uint64_t& word : value.words)
    word = (operand.abs ? word & ~kWideSign : word) ^ (operand.neg ? kWideSign : 0);
  return value;
}

void Warp::run_float(const Step& step) {
  Lanes a = read_float(step.first);
  Lanes b = read_float(step.second);
  Lanes result = step.action == Opcode::ffma ? read_float(step.third) : Lanes{{}, kAllLanes};
  result.known &= a.known & b.known;
  for (unsigned lane = 0; lane < kWarpSize && (step.fmz || step.scale); ++lane) {
    if (step.fmz && (real(a[lane]) == 0 || real(b[lane]) == 0)) a[lane] = b[lane] = 0;
    a[lane] = bits_of(std::ldexp(real(a[lane]), step.scale));
  }
  const HostRounding rounding(step.round);
  if (step.action == Opcode::fadd)
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      result[lane] = bits_of(real(a[lane]) + real(b[lane]));
  else if (step.action == Opcode::fmul)
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      result[lane] = bits_of(real(a[lane]) * real(b[lane]));
  else
    for (unsigned lane : set_bits(enabled_))
      result[lane] = bits_of(std::fma(real(a[lane]), real(b[lane]), real(result[lane])));
  if (step.sat)
    for (uint32_t& word : result.words) word = bits_of(saturated(real(word)));
  if (step.ftz || step.fmz)
    for (uint32_t& word : result.words) word = flushed(word);
  write(step.d, result);
}

void Warp::run_double(const Step& step) {
  const WideLanes a = read_double(step.first);
  const WideLanes b = read_double(step.action == Opcode::dadd ? step.third : step.second);
  WideLanes result =
      step.action == Opcode::dfma ? read_double(step.third) : WideLanes{{}, kAllLanes};
  result.known &= a.known & b.known;
  const HostRounding rounding(step.round);
  for (unsigned lane : set_bits(enabled_)) {
    const double x = real(a[lane]);
    const double y = real(b[lane]);
    result[lane] = bits_of(step.action == Opcode::dadd   ? x + y
                           : step.action == Opcode::dmul ? x * y
                                                         : std::fma(x, y, real(result[lane])));
  }
  write(step.d, result);
}

void Warp::run_half(const Step& step) {
  const bool packs = step.action == Opcode::f2fp;
  const bool fused = step.action == Opcode::hfma2 || step.action == Opcode::hfma2_mma;
  const Lanes a = packs ? read_float(step.first) : read(step.first);
  const Lanes b = packs ? read_float(step.second) : read(step.second);
  const Lanes c = fused ? read(step.third) : Lanes::splat(0);
  Lanes result{{}, a.known & b.known & c.known};
  for (unsigned lane : set_bits(enabled_)) {
    for (unsigned half = 0; half < 2; ++half) {
      const double x = half_operand(step.first, a[lane], half);
      const double y = half_operand(step.second, b[lane], half);
      double value = step.action == Opcode::hadd2 ? x + y : x * y;
      if (fused) value += half_operand(step.third, c[lane], half);
      if (packs) value = real((half ? a : b)[lane]);
      if (step.sat) value = value > 0 ? std::min(value, 1.0) : 0.0;
      if (step.high) {
        result[lane] = bits_of(static_cast<float>(value));
        break;
      }
      result[lane] |= uint32_t{to_half(value, half_rounding(step.round))} << 16 * half;
    }
  }
  write(step.d, result);
}

void Warp::run_math(const Step& step) {
  Lanes value = read_float(step.second);
  for (unsigned lane : set_bits(enabled_)) value[lane] = evaluate(step.function, value[lane]);
  write(step.d, value);
}

void Warp::run_float_select(const Step& step) {
  const Lanes a = read_float(step.first);
  const Lanes b = read_float(step.second);
  const Flags first = read(step.ps[0]);
  Lanes result{
      {},
      first.known & (step.action == Opcode::fsel ? (a.known & first.set) | (b.known & ~first.set)
                                                 : a.known & b.known)};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const float x = real(a[lane]);
    const float y = real(b[lane]);
    if (step.action == Opcode::fsel)
      result[lane] = first[lane] ? a[lane] : b[lane];
    else if (x == y)
      result[lane] = first[lane] ? a[lane] | b[lane] : a[lane] & b[lane];
    else
      result[lane] = bits_of(std::isnan(y) || (first[lane] ? x < y : x > y) ? x : y);
  }
  write(step.d, result);
}

// DSETP.MIN and MAX say whether `a` is the one to take, and whether both are NaN.
void Warp::run_double_extreme(const Step& step, const WideLanes& a, const WideLanes& b) {
  Flags takes_a{0, a.known & b.known};
  Flags both_nan = takes_a;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const double x = real(a[lane]);
    const double y = real(b[lane]);
    const bool is_less = x == y ? std::signbit(x) : x < y;
    const bool wins = std::isnan(y) || (!std::isnan(x) && is_less == (step.compare == Compare::f));
    takes_a.set |= LaneMask{wins} << lane;
    both_nan.set |= LaneMask{std::isnan(x) && std::isnan(y)} << lane;
  }
  write_comparison(step, takes_a);
  write_predicate(step.pd[1], both_nan);
}

void Warp::run_float_compare(const Step& step) {
  Flags result;
  if (step.action == Opcode::dsetp) {
    const WideLanes a = read_double(step.first);
    const WideLanes b = read_double(step.second);
    result.known = a.known & b.known;
    if (step.compare == Compare::f || step.compare == Compare::t)
      return run_double_extreme(step, a, b);
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      result.set |= LaneMask{holds(step.compare, real(a[lane]), real(b[lane]))} << lane;
    return write_comparison(step, result);
  }
  const Lanes a = read_float(step.first);
  const Lanes b = read_float(step.second);
  result.known = a.known & b.known;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const bool answer = step.action == Opcode::fchk
                            ? is_extreme(a[lane]) || is_extreme(b[lane])
                            : holds(step.compare, real(a[lane]), real(b[lane]));
    result.set |= LaneMask{answer} << lane;
  }
  if (step.action == Opcode::fchk) return write_predicate(step.pd[0], result);
  write_comparison(step, result);
}

void Warp::run_quad_add(const Step& step) {
  const Lanes a = read_float(step.first);
  const Lanes c = read_float(step.third);
  Lanes result{{}, a.known & c.known};
  const HostRounding rounding(step.round);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const unsigned signs = step.lut >> (6 - 2 * (lane % 4)) & 3;
    const float x = signs == 3 ? 0 : signs == 2 ? -real(a[lane]) : real(a[lane]);
    const uint32_t sum = bits_of(x + (signs == 1 ? -real(c[lane]) : real(c[lane])));
    result[lane] = step.ftz ? flushed(sum) : sum;
  }
  write(step.d, result);
}

void Warp::run_conversion(const Step& step) {
  const SlotOperand& source = step.second;
  const unsigned bits = 8U << step.source_log2;
  WideLanes value = read_wide(source);
  for (unsigned lane : set_bits(enabled_)) {
    uint64_t word = value[lane] >> (bits < 32 ? bits * source.select : 0) & low_bits(bits);
    if (step.action == Opcode::i2f) {
      value[lane] =
          to_result_float(step, step.is_signed ? static_cast<long double>(sign_extend(word, bits))
                                               : static_cast<long double>(word));
      continue;
    }
    if (bits == 32 && step.ftz) word = flushed(word);
    double x = bits == 64   ? real(word)
               : bits == 32 ? real(static_cast<uint32_t>(word))
                            : half_to_float(word);
    if (source.abs) x = std::abs(x);
    if (source.neg) x = -x;
    if (step.action == Opcode::f2i)
      value[lane] = float_to_integer(step, x);
    else
      value[lane] =
          to_result_float(step, step.action == Opcode::frnd ? to_integral(x, step.round) : x);
  }
  write(step.d, value);
}

}  // namespace caprock::nouveau
