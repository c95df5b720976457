// math.invm and madm on doubles. An operand's mme register holds its exponent, so that the steps
// of a division neither overflow nor underflow.

#include <algorithm>
#include <cmath>

#include "intel/sim/thread.h"
#include "util/bits.h"
#include "util/diagnostic.h"

namespace caprock::intel {
namespace {

// fraction * 2^exponent
struct Extended {
  static Extended of(double value, int exponent) {
    int more = 0;
    const double fraction = std::isfinite(value) ? std::frexp(value, &more) : value;
    return {fraction, exponent + more};
  }

  double fraction;
  int exponent;
};

Extended multiply_add(const Extended& addend, const Extended& a, const Extended& b) {
  // Past this distance the smaller term only decides ties.
  constexpr int kFar = 256;
  if (a.fraction == 0 || b.fraction == 0)
    return {addend.fraction + a.fraction * b.fraction, addend.exponent};
  const int distance =
      addend.fraction == 0 ? 0 : std::clamp(addend.exponent - a.exponent - b.exponent, -kFar, kFar);
  return Extended::of(std::fma(a.fraction, b.fraction, std::ldexp(addend.fraction, distance)),
                      distance == kFar ? addend.exponent - kFar : a.exponent + b.exponent);
}

}  // namespace

uint32_t execute_math_macro(Thread& thread, const Op& op) {
  const Inst& inst = op.inst;
  if (inst.dst.type != Type::df || inst.math == MathFunction::rsqtm || inst.exec_size > 16)
    fail_unsupported("math macros other than the division of doubles, in the simulator");
  thread.issue(op.issue);
  RegisterFile& registers = thread.registers;
  const uint32_t lanes = thread.enabled_lanes(op) & thread.predicate(op).pass;
  uint32_t finished = 0;
  uint32_t poisoned = 0;
  for (const unsigned lane : set_bits(lanes)) {
    std::array<Extended, 3> sources{};
    for (unsigned i = 0; i < op.source_count; ++i) {
      const Operand& source = inst.src[i];
      const unsigned address = op.src[i].at[0] + 8 * lane;
      if (registers.poison(address, 8)) poisoned |= 1U << lane;
      const double value =
          source.abs ? std::abs(registers.get<double>(address)) : registers.get<double>(address);
      sources[i] =
          Extended::of(source.negate ? -value : value,
                       source.mme == kNoMme ? 0 : thread.mme_exponents[source.mme - 1][lane]);
    }
    const auto is_ordinary = [](const Extended& value) { return std::isnormal(value.fraction); };
    Extended result{};
    if (inst.opcode == Opcode::madm) {
      result = multiply_add(sources[0], sources[1], sources[2]);
    } else if (is_ordinary(sources[0]) && is_ordinary(sources[1])) {
      result = Extended::of(static_cast<float>(1 / sources[1].fraction), -sources[1].exponent);
    } else {
      result = {sources[0].fraction / sources[1].fraction, 0};
      finished |= 1U << lane;
    }
    const unsigned address = op.dst.at[0] + 8 * lane;
    if (inst.dst.mme != kNoMme) thread.mme_exponents[inst.dst.mme - 1][lane] = result.exponent;
    registers.define(address, inst.dst.mme == kNoMme ? std::ldexp(result.fraction, result.exponent)
                                                     : result.fraction);
    if (poisoned >> lane & 1) registers.set_poison(address, 8, 0xff);
  }
  const unsigned shift = inst.channel_offset;
  if (inst.opcode == Opcode::math)
    registers.set_flags(inst.flag, lanes << shift, finished << shift, poisoned << shift);
  return lanes;
}

}  // namespace caprock::intel
