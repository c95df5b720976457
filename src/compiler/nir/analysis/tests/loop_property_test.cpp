// The analysis against running the loop. The running is plain C++ that shares nothing with it.

#include <bit>
#include <cfenv>
#include <cmath>
#include <random>
#include <string>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "compiler/nir/analysis/tests/counted_loop.h"
#include "util/bits.h"
#include "util/half.h"

namespace caprock::nir::test {
namespace {

constexpr Op kIntCompares[] = {Op::ieq, Op::ine, Op::ilt, Op::ige, Op::ult, Op::uge};
constexpr Op kIntOps[] = {Op::iadd, Op::isub, Op::imul, Op::ishl, Op::ishr, Op::ushr};
constexpr Op kFloatCompares[] = {Op::feq,  Op::fneu, Op::flt,  Op::fge,
                                 Op::fltu, Op::fgeu, Op::fneo, Op::fequ};
constexpr Op kFloatOps[] = {Op::fadd, Op::fadd, Op::fsub, Op::fmul};

class Machine {
 public:
  explicit Machine(const LoopShape& shape, bool flush = false, bool truncate = false)
      : shape_(shape), flush_(flush), truncate_(truncate) {}

  uint64_t step(uint64_t x, uint64_t step) const {
    const unsigned count = step % shape_.bits;
    const uint64_t mask = low_bits(shape_.bits);
    switch (shape_.op) {
      case Op::iadd: return (x + step) & mask;
      case Op::isub: return (x - step) & mask;
      case Op::imul: return (x * step) & mask;
      case Op::ishl: return (x << count) & mask;
      case Op::ishr: return (sign_extend(x, shape_.bits) >> count) & mask;
      case Op::ushr: return x >> count;
      default: return float_step(number(x), number(step));
    }
  }

  bool breaks(uint64_t x, uint64_t limit) const {
    const bool holds = shape_.limit_first ? compare(limit, x) : compare(x, limit);
    return (holds != shape_.negated) != shape_.break_in_else;
  }

  // Empty if the loop has not ended after `most` trips.
  std::optional<uint64_t> run(const LoopConstants& constants, uint64_t most) const {
    uint64_t x = shape_.step_first ? step(constants.start, constants.step) : constants.start;
    for (uint64_t trips = 0; trips <= most; ++trips) {
      if (breaks(x, constants.limit)) return trips;
      const uint64_t next = step(x, constants.step);
      if (next == x) break;
      x = next;
    }
    return std::nullopt;
  }

  uint64_t bits_of(double value) const {
    if (shape_.bits == 64) return std::bit_cast<uint64_t>(value);
    if (shape_.bits == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
    return to_half(value, truncate_ ? Rounding::toward_zero : Rounding::nearest_even);
  }

  double least_normal() const {
    return std::ldexp(1, shape_.bits == 16 ? -14 : shape_.bits == 32 ? -126 : -1022);
  }

 private:
  double number(uint64_t bits) const {
    const double value = shape_.bits == 64   ? std::bit_cast<double>(bits)
                         : shape_.bits == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                             : half_to_float(bits);
    return flush_ && std::fabs(value) < least_normal() ? std::copysign(0.0, value) : value;
  }

  // A double has more than twice the digits of a float, so rounding twice gives the same.
  uint64_t float_step(double x, double step) const {
    if (truncate_) std::fesetround(FE_TOWARDZERO);
    const volatile double a = x;
    const volatile double exact = shape_.op == Op::fadd   ? a + step
                                  : shape_.op == Op::fsub ? a - step
                                                          : a * step;
    const volatile uint64_t rounded = bits_of(exact);
    if (truncate_) std::fesetround(FE_TONEAREST);
    return bits_of(number(rounded));
  }

  bool compare(uint64_t a, uint64_t b) const {
    switch (shape_.compare) {
      case Op::ieq: return a == b;
      case Op::ine: return a != b;
      case Op::ult: return a < b;
      case Op::uge: return a >= b;
      case Op::ilt: return sign_extend(a, shape_.bits) < sign_extend(b, shape_.bits);
      case Op::ige: return sign_extend(a, shape_.bits) >= sign_extend(b, shape_.bits);
      case Op::feq: return number(a) == number(b);
      case Op::fneu: return number(a) != number(b);
      case Op::flt: return number(a) < number(b);
      case Op::fge: return number(a) >= number(b);
      case Op::fltu: return !(number(a) >= number(b));
      case Op::fgeu: return !(number(a) < number(b));
      case Op::fneo: return std::islessgreater(number(a), number(b));
      default: return !std::islessgreater(number(a), number(b));
    }
  }

  LoopShape shape_;
  bool flush_;
  bool truncate_;
};

// Empty if the answer agrees with a run of up to `most` trips, and is as sharp as promised.
std::string fault_of(const LoopShape& shape, const LoopInfo& info, std::optional<uint64_t> ran,
                     uint64_t most) {
  if (ran ? info.infinite || info.max_trip_count.value_or(*ran) < *ran ||
                (info.exact_trip_count_known && info.max_trip_count != ran)
          : info.max_trip_count.value_or(UINT64_MAX) <= most)
    return "wrong";
  const bool may_be_open = (shape.op == Op::imul || shape.op == Op::fmul) && ran.value_or(65) > 64;
  return info.exact_trip_count_known || info.infinite || may_be_open ? "" : "not exact";
}

void check(CountedLoop& loop, const LoopShape& shape, const LoopConstants& constants,
           std::optional<uint64_t> ran, uint64_t most) {
  const LoopInfo info = loop.analyze(constants);
  const std::string fault = fault_of(shape, info, ran, most);
  if (fault.empty()) return;
  FAIL() << fmt::format(
      "{}: {} bits, {} {}, form {:d}{:d}{:d}{:d}, start {:#x} limit {:#x} step {:#x}: "
      "ran {}, analysed {}",
      fault, shape.bits, op_info(shape.compare).name, op_info(shape.op).name, shape.limit_first,
      shape.negated, shape.break_in_else, shape.step_first, constants.start, constants.limit,
      constants.step, static_cast<int64_t>(ran.value_or(-1)),
      static_cast<int64_t>(info.max_trip_count.value_or(-1)));
}

LoopShape random_shape(std::mt19937_64& random, std::span<const Op> compares,
                       std::span<const Op> ops, unsigned bits) {
  const uint64_t choice = random();
  return {compares[choice % compares.size()],
          ops[(choice >> 8) % ops.size()],
          bits,
          (choice >> 20 & 1) != 0,
          (choice >> 21 & 1) != 0,
          (choice >> 22 & 1) != 0,
          (choice >> 23 & 1) != 0};
}

uint64_t random_integer(std::mt19937_64& random, unsigned bits) {
  const uint64_t kind = random() % 4;
  const uint64_t small = random() % 9 - 4;
  const uint64_t any = random();
  const uint64_t value = kind == 0   ? small
                         : kind == 1 ? (uint64_t{1} << any % bits) + small
                         : kind == 2 ? any >> any % 64
                                     : any;
  return value & low_bits(bits);
}

uint64_t random_float(std::mt19937_64& random, const Machine& machine, unsigned bits) {
  constexpr double kSpecial[] = {0,      1,      0.1,   0.5,  1.5,      3,  2048,
                                 0x1p24, 0x1p53, 65504, 3e38, INFINITY, NAN};
  const uint64_t kind = random() % 4;
  const double sign = random() % 3 ? 1 : -1;
  const uint64_t any = random();
  if (kind == 0) return any & low_bits(bits);
  if (kind == 1) return machine.bits_of(sign * kSpecial[any % std::size(kSpecial)]);
  const double near_one = std::ldexp(static_cast<double>(any % 4096), -static_cast<int>(any >> 60));
  return machine.bits_of(sign * near_one *
                         (kind == 2 && any >> 20 & 1 ? machine.least_normal() / 8 : 1));
}

// Half of the limits lie on the counter's path, or right beside it.
uint64_t limit_on_path(std::mt19937_64& random, const Machine& machine,
                       const LoopConstants& constants, unsigned bits) {
  if (random() % 2) return constants.limit;
  uint64_t x = constants.start;
  const uint64_t reach = random() % 2 ? 40 : 2000;
  for (uint64_t steps = random() % reach; steps; --steps) x = machine.step(x, constants.step);
  return (x + (random() % 2 ? 0 : random() % 3 - 1)) & low_bits(bits);
}

void sample_integers(unsigned count, uint64_t most) {
  std::mt19937_64 random(4);
  for (unsigned i = 0; i < count && !testing::Test::HasFailure(); ++i) {
    const LoopShape shape = random_shape(random, kIntCompares, kIntOps, 8 << i % 4);
    const Machine machine(shape);
    LoopConstants constants{random_integer(random, shape.bits), random_integer(random, shape.bits),
                            random_integer(random, shape.bits)};
    if (op_info(shape.op).input_types[1].bit_size) constants.step &= UINT32_MAX;
    constants.limit = limit_on_path(random, machine, constants, shape.bits);
    CountedLoop loop(shape);
    check(loop, shape, constants, machine.run(constants, most), most);

    // A count too long to run must at least be a trip on which the exit is taken.
    const std::optional<uint64_t> trips = loop.analyze(constants).max_trip_count;
    if (!trips || (shape.op != Op::iadd && shape.op != Op::isub)) continue;
    const uint64_t last =
        machine.step(constants.start, constants.step * (*trips + shape.step_first));
    EXPECT_TRUE(machine.breaks(last, constants.limit)) << i;
  }
}

void sample_floats(unsigned count, uint64_t most) {
  std::mt19937_64 random(5);
  for (unsigned i = 0; i < count && !testing::Test::HasFailure(); ++i) {
    const LoopShape shape = random_shape(random, kFloatCompares, kFloatOps, 16 << i % 3);
    const bool flush = random() % 4 == 0;
    const bool truncate = random() % 4 == 0;
    const Machine machine(shape, flush, truncate);
    LoopConstants constants{random_float(random, machine, shape.bits),
                            random_float(random, machine, shape.bits),
                            random_float(random, machine, shape.bits)};
    constants.limit = limit_on_path(random, machine, constants, shape.bits);
    CountedLoop loop(shape);
    loop.shader().info.float_controls.denorm_flush_to_zero = flush ? shape.bits : 0;
    loop.shader().info.float_controls.rounding_rtz = truncate ? shape.bits : 0;
    SCOPED_TRACE(fmt::format("flush {}, truncate {}", flush, truncate));
    check(loop, shape, constants, machine.run(constants, most), most);
  }
}

TEST(LoopProperty, IntegersOfEveryWidth) { sample_integers(20000, 3000); }
TEST(LoopProperty, FloatsInEveryMode) { sample_floats(10000, 3000); }

TEST(LoopPropertyLong, MoreIntegers) { sample_integers(200000, 70000); }
TEST(LoopPropertyLong, MoreFloats) { sample_floats(100000, 70000); }

void sweep(Op compare, Op op) {
  // A shift takes its count modulo 8.
  const uint64_t steps = op_info(op).input_types[1].bit_size ? 16 : 256;
  for (uint64_t start = 0; start < 256; ++start) {
    const LoopShape shape{compare, op, 8};
    const Machine machine(shape);
    CountedLoop loop(shape);
    for (uint64_t step = 0; step < steps && !testing::Test::HasFailure(); ++step) {
      // A counter with 256 values has shown them all by then.
      for (uint64_t limit = 0; limit < 256; ++limit)
        check(loop, shape, {start, limit, step}, machine.run({start, limit, step}, 255),
              UINT64_MAX - 1);
    }
  }
}

class EveryByteLong : public testing::TestWithParam<Op> {};

TEST_P(EveryByteLong, EveryStartStepAndLimit) {
  for (const Op compare : kIntCompares) sweep(compare, GetParam());
}

INSTANTIATE_TEST_SUITE_P(Loops, EveryByteLong, testing::ValuesIn(kIntOps),
                         [](const auto& test) { return std::string(op_info(test.param).name); });

}  // namespace
}  // namespace caprock::nir::test
