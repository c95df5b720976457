#include "compiler/nir/analysis/loop/progression.h"

#include <algorithm>

#include "compiler/nir/constant_eval.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

__extension__ using Wide = unsigned __int128;

// The least x with low <= step * x mod modulus <= high, where 0 < low <= high < modulus.
//
// If the first lap steps over the range, the question becomes how many laps it takes: the least y
// with modulus * y mod step in [-high, -low] mod step. That is the same problem for the next pair
// of Euclid's algorithm, so the depth stays under a hundred.
std::optional<Wide> first_multiple_between(Wide step, Wide modulus, Wide low, Wide high) {
  if (step == 0) return std::nullopt;
  const Wide first_lap = div_round_up(low, step);
  if (first_lap * step <= high) return first_lap;
  const std::optional<Wide> laps =
      first_multiple_between(modulus % step, step, step - high % step, step - low % step);
  if (!laps) return std::nullopt;
  return div_round_up(low + modulus * *laps, step);
}

unsigned mantissa_bits(unsigned bits) { return bits == 16 ? 10 : bits == 32 ? 23 : 52; }

// How many steps from `x` to take at once, where `x` came from `previous` and goes to `next`.
//
// Floats of one sign and exponent are evenly spaced, so each addition between them rounds alike
// (a tie rounds to even, and after one step the value is even for good) and moves the bit pattern
// by the same amount. The leap stops short of the binade's edge and of the limit, where the real
// operations take over again.
uint64_t safe_leap(uint64_t previous, uint64_t x, uint64_t next, uint64_t limit, unsigned bits) {
  const uint64_t lowest = x & ~low_bits(mantissa_bits(bits));
  const uint64_t highest = x | low_bits(mantissa_bits(bits));
  const auto inside = [&](uint64_t value) { return value >= lowest && value <= highest; };
  if (previous == x || !inside(previous) || !inside(next)) return 1;
  const bool growing = next > x;
  const uint64_t room = growing ? (limit >= x && limit < highest ? limit : highest) - x
                                : x - (limit <= x && limit > lowest ? limit : lowest);
  const uint64_t steps = room / (growing ? next - x : x - next);
  return steps > 2 ? steps - 2 : 1;
}

}  // namespace

CyclicRange CyclicRange::all(unsigned bits) { return {0, low_bits(bits), bits}; }

uint64_t CyclicRange::span() const { return (last - first) & low_bits(bits); }

bool CyclicRange::contains(uint64_t value) const {
  return !empty && ((value - first) & low_bits(bits)) <= span();
}

CyclicRange CyclicRange::complement() const {
  if (empty) return all(bits);
  if (full()) return none(bits);
  return {(last + 1) & low_bits(bits), (first - 1) & low_bits(bits), bits};
}

std::optional<Iteration> first_in_range(uint64_t start, uint64_t step, const CyclicRange& range) {
  if (range.empty) return std::nullopt;
  if (range.contains(start)) return 0;
  const uint64_t mask = low_bits(range.bits);
  const std::optional<Wide> count = first_multiple_between(
      step & mask, Wide{mask} + 1, (range.first - start) & mask, (range.last - start) & mask);
  return count ? std::optional(static_cast<Iteration>(*count)) : std::nullopt;
}

uint64_t FloatProgression::after(uint64_t x) const {
  return *evaluate_scalar(op, bits, {x, step}, controls);
}

// Each turn either leaps or is near an edge, and a sum crosses few binades before its step is
// absorbed or it reaches infinity or NaN, so this takes some hundreds of turns at most.
std::optional<Iteration> first_passing(const FloatProgression& progression, const FloatTest& test,
                                       Iteration from) {
  const auto passes = [&](uint64_t x) {
    const uint64_t left = test.limit_first ? test.limit : x;
    const uint64_t right = test.limit_first ? x : test.limit;
    return (*evaluate_scalar(test.op, progression.bits, {left, right}, progression.controls) !=
            0) != test.negated;
  };
  uint64_t x = progression.start;
  uint64_t previous = x;
  for (Iteration now = 0;;) {
    const uint64_t next = progression.after(x);
    if ((now >= from || next == x) && passes(x)) return std::max(now, from);
    if (next == x) return std::nullopt;
    uint64_t leap = safe_leap(previous, x, next, test.limit, progression.bits);
    if (now < from) leap = std::min(leap, from - now);
    previous = x;
    x += leap * (next - x);
    now += leap;
  }
}

}  // namespace caprock::nir
