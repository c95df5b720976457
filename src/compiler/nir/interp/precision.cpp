// Which results Vulkan allows for each float opcode, given the ranges of its operands.

#include "compiler/nir/interp/precision.h"

#include <algorithm>
#include <optional>

#include "compiler/nir/constant_eval.h"
#include "compiler/nir/float_ops.h"
#include "compiler/nir/interp/range.h"

namespace caprock::nir::interp {
namespace {

constexpr unsigned kMaxFloatOperands = 8;

// One lane of one evaluation.
struct Operands {
  unsigned count = 0;
  std::array<unsigned, kMaxFloatOperands> float_bits{};  // 0 for integers.
  std::array<uint64_t, kMaxFloatOperands> values{};
  std::array<Range, kMaxFloatOperands> ranges{};
  std::span<const Reg> registers;

  bool all_points() const {
    for (unsigned i = 0; i < count; ++i)
      if (float_bits[i] && !ranges[i].is_point()) return false;
    return true;
  }
};

Range rising(double (*function)(double), Range a) { return {function(a.low), function(a.high)}; }

Range remainder(const Arithmetic& math, double (*whole)(double), Range a, Range b) {
  const Range quotient = rising(whole, math.div(a, b));
  return quotient.is_point() ? math.sub(a, math.mul(b, quotient)) : Range::any();
}

Range product_of(const Arithmetic& math, const Operands& in, unsigned i, unsigned j) {
  return in.registers[i] == in.registers[j] ? math.square(in.ranges[i])
                                            : math.mul(in.ranges[i], in.ranges[j]);
}

std::optional<Range> arithmetic_range(Op op, const Arithmetic& math, const Operands& in) {
  const Range a = in.ranges[0];
  const Range b = in.ranges[1];
  const Range c = in.ranges[2];
  switch (op) {
    case Op::fadd: return math.add(a, b);
    case Op::fsub: return math.sub(a, b);
    case Op::fmul: return product_of(math, in, 0, 1);
    case Op::ffma: return math.add(product_of(math, in, 0, 1), c);
    case Op::fdiv:
    case Op::fdiv_rounded: return math.div(a, b);
    case Op::frcp: return math.div({1, 1}, a);
    case Op::fmod: return remainder(math, std::floor, a, b);
    case Op::frem: return remainder(math, std::trunc, a, b);
    case Op::ffract: return remainder(math, std::floor, a, {1, 1});
    case Op::flrp:
      return hull(math.add(math.mul(a, math.sub({1, 1}, c)), math.mul(b, c)),
                  math.add(a, math.mul(c, math.sub(b, a))));
    case Op::fdot2:
    case Op::fdot3:
    case Op::fdot4: {
      Range sum{0, 0};
      for (unsigned i = 0; i < in.count / 2; ++i)
        sum = math.add(sum, product_of(math, in, i, i + in.count / 2));
      return sum;
    }
    case Op::fsqrt: return math.sqrt(a);
    case Op::frsq: return math.rsq(a);
    case Op::fexp2: return math.exp2(a);
    case Op::flog2: return math.log2(a);
    case Op::fpow: return math.pow(a, b);
    case Op::fsin: return math.sin(a);
    case Op::fcos: return math.cos(a);
    case Op::ldexp: {
      const double scale = std::ldexp(1.0, static_cast<int32_t>(in.values[1]));
      return math.mul(a, {scale, scale});
    }
    default: return std::nullopt;
  }
}

// Opcodes that add no error of their own.
std::optional<Range> selection_range(Op op, const Operands& in) {
  const Range a = in.ranges[0];
  const Range b = in.ranges[1];
  switch (op) {
    case Op::fneg: return -a;
    case Op::fabs: return Range{std::max({a.low, -a.high, 0.0}), a.magnitude()};
    case Op::fmin: return Range{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::fmax: return Range{std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::fsat: return rising([](double x) { return std::clamp(x, 0.0, 1.0); }, a);
    case Op::ffloor: return rising(std::floor, a);
    case Op::fceil: return rising(std::ceil, a);
    case Op::ftrunc: return rising(std::trunc, a);
    case Op::fround_even: return rising(std::nearbyint, a);
    default: return std::nullopt;
  }
}

std::optional<Range> conversion_range(const Step& step, const Arithmetic& math, const Operands& in,
                                      double result) {
  const auto from = [&](double value) { return math.round({value, value}); };
  switch (step.op) {
    case Op::f2f16:
    case Op::f2f32:
    case Op::f2f64:
      return in.float_bits[0] <= op_info(step.op).output_type.bit_size ? in.ranges[0]
                                                                       : math.round(in.ranges[0]);
    case Op::f2f16_rtne:
    case Op::f2f16_rtz: return in.ranges[0].is_point() ? from(result) : math.round(in.ranges[0]);
    case Op::i2f16:
    case Op::i2f32:
    case Op::i2f64: return from(static_cast<double>(sign_extend(in.values[0], step.bit_size)));
    case Op::u2f16:
    case Op::u2f32:
    case Op::u2f64: return from(static_cast<double>(in.values[0]));
    case Op::unpack_snorm_2x16:
    case Op::unpack_snorm_4x8:
    case Op::unpack_unorm_2x16:
    case Op::unpack_unorm_4x8: return math.widen({result, result}, 3);
    default: return std::nullopt;
  }
}

// A comparison is the same all over two ranges if they are apart, or only touch on the side that
// it does not care about.
bool comparison_is_settled(Op op, const Operands& in) {
  for (unsigned i = 0; i < in.count / 2; ++i) {
    const Range a = in.ranges[i];
    const Range b = in.ranges[i + in.count / 2];
    const bool ordering = op == Op::flt || op == Op::fge || op == Op::fltu || op == Op::fgeu;
    const bool settled = a.high < b.low || (ordering ? a.low >= b.high : a.low > b.high) ||
                         (a.is_point() && b.is_point()) || op == Op::funord || op == Op::ford;
    if (!settled) return false;
  }
  return true;
}

// For opcodes that never turn back as their operands rise: conversions, packing, fsign.
bool is_same_at_both_ends(const Step& step, const Operands& in, unsigned component, uint64_t result,
                          FloatControls controls) {
  for (const double Range::*end : {&Range::low, &Range::high}) {
    std::array<uint64_t, kMaxFloatOperands> values = in.values;
    std::array<uint64_t, kMaxFloatOperands> results{};
    std::array<const uint64_t*, kMaxFloatOperands> src{};
    std::array<uint64_t*, kMaxFloatOperands> dst{};
    for (unsigned i = 0; i < kMaxFloatOperands; ++i) {
      if (in.float_bits[i]) values[i] = float_ops::encode({in.float_bits[i]}, in.ranges[i].*end);
      src[i] = &values[i];
      dst[i] = &results[i];
    }
    if (lane_function(step.op)(dst.data(), src.data(), 1, step.bit_size, controls) ||
        results[component] != result)
      return false;
  }
  return true;
}

class Bounder {
 public:
  Bounder(Wave& wave, const Step& step, std::span<const Reg> sources)
      : wave_(wave),
        step_(step),
        info_(op_info(step.op)),
        controls_(wave.code.shader->info.float_controls),
        result_bits_(float_width(info_.output_type)),
        math_(result_bits_),
        operand_math_(float_width(info_.input_types[0])) {
    in_.registers = sources;
    for (unsigned i = 0; i < info_.num_inputs; ++i)
      for (unsigned c = 0; c < std::max<unsigned>(info_.input_sizes[i], 1); ++c)
        in_.float_bits[in_.count++] = float_width(info_.input_types[i]);
  }

  Uncertainty bound(unsigned lane, unsigned component, uint64_t result) {
    bool all_exact = true;
    for (unsigned i = 0; i < in_.count; ++i) {
      const Uncertainty known = wave_.uncertainty(in_.registers[i], lane);
      in_.values[i] = wave_.values(in_.registers[i])[lane];
      all_exact &= known.kind == Uncertainty::exact;
      if (!in_.float_bits[i]) {
        if (known.kind != Uncertainty::exact) return kUnknown;
        continue;
      }
      in_.ranges[i] = operand_math_.range_of(in_.values[i], known);
      if (known.kind == Uncertainty::exact && !in_.ranges[i].is_point())
        wave_.watch->denormal_origins |= wave_.status(in_.registers[i]).copy_of;
      if (std::isnan(in_.ranges[i].low)) return kUnknown;
    }
    if (wave_.watch->exact && all_exact) return bound_exactly(result);
    return bound_by_ranges(component, result);
  }

 private:
  unsigned float_width(AluType type) const {
    if (type.base != BaseType::float_) return 0;
    return type.bit_size ? type.bit_size : step_.bit_size;
  }

  // Devices differ in the NaNs that they make, and in whether they flush 32-bit denormals.
  Uncertainty bound_exactly(uint64_t result) const {
    if (in_.float_bits[0] == 32 && !in_.all_points()) return kUnknown;
    if (!result_bits_) return {};
    const double value = math_.decode(result);
    if (std::isnan(value)) return kUnknown;
    if (result_bits_ == 32 && math_.is_denormal(value))
      return math_.uncertainty_of(result, math_.range_of(result, {}));
    return {};
  }

  Uncertainty bound_by_ranges(unsigned component, uint64_t result) const {
    if (result_bits_) {
      std::optional<Range> range = arithmetic_range(step_.op, math_, in_);
      if (!range) range = selection_range(step_.op, in_);
      if (!range) range = conversion_range(step_, math_, in_, math_.decode(result));
      if (range) return math_.uncertainty_of(result, *range);
    }
    const bool compares =
        in_.count > 1 && (info_.output_type.base == BaseType::bool_ || result_bits_);
    const bool settled =
        in_.all_points() ||
        (compares ? !result_bits_ && comparison_is_settled(step_.op, in_)
                  : is_same_at_both_ends(step_, in_, component, result, controls_));
    if (!settled) return kUnknown;
    return result_bits_ ? math_.uncertainty_of(result, math_.range_of(result, {})) : Uncertainty{};
  }

  Wave& wave_;
  const Step& step_;
  const OpInfo& info_;
  FloatControls controls_;
  unsigned result_bits_;
  Arithmetic math_;
  Arithmetic operand_math_;
  Operands in_;
};

}  // namespace

bool involves_floats(const OpInfo& info) {
  return info.output_type.base == BaseType::float_ || info.input_types[0].base == BaseType::float_;
}

void bound_float_result(Wave& wave, const Step& step, Reg dst, std::span<const Reg> sources,
                        LaneMask lanes) {
  Bounder bounder(wave, step, sources);
  for (unsigned c = 0; c < std::max<unsigned>(op_info(step.op).output_size, 1); ++c)
    for (const unsigned lane : set_bits(lanes)) {
      const Uncertainty result = bounder.bound(lane, c, wave.values(dst + c)[lane]);
      if (result.kind != Uncertainty::exact) wave.set_uncertainty(dst + c, lane, result);
    }
}

}  // namespace caprock::nir::interp
