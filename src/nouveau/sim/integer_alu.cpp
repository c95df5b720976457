#include <algorithm>
#include <bit>

#include "nouveau/sim/warp.h"

namespace caprock::nouveau {
namespace {

// Negation is a complement and a carry in. Under .X the carry comes from a predicate instead.
uint64_t term(const Step& step, const SlotOperand& operand, uint32_t word) {
  return operand.neg ? uint64_t{~word} + !step.extended : word;
}

// A result is known where no value of the unknown inputs would change it.
Flags look_up_flags(uint8_t lut, Flags a, Flags b, Flags c) {
  Flags result{look_up(lut, a.set, b.set, c.set), kAllLanes};
  if ((a.known & b.known & c.known) == kAllLanes) return result;
  const auto varied = [](Flags input, bool flips) {
    return flips ? input.set ^ ~input.known : input.set;
  };
  for (unsigned row = 1; row < 8; ++row)
    result.known &=
        ~(result.set ^ look_up(lut, varied(a, row & 4), varied(b, row & 2), varied(c, row & 1)));
  return result;
}

uint32_t funnel_shift(const Step& step, uint32_t low, uint32_t count, uint32_t high) {
  const unsigned width = step.shift_type >= ShiftType::s32 ? 32 : 64;
  const bool is_signed = step.shift_type == ShiftType::s32 || step.shift_type == ShiftType::s64;
  count = step.wrap ? count % width : std::min(count, width);
  const uint64_t pair = uint64_t{high} << 32 | low;
  uint64_t shifted = 0;
  if (step.right && is_signed)
    shifted = static_cast<int64_t>(pair) >> std::min(count, 63U);
  else if (count < 64)
    shifted = step.right ? pair >> count : pair << count;
  return step.high ? shifted >> 32 : shifted;
}

uint32_t permute(uint32_t low, uint32_t selector, uint32_t high) {
  const uint64_t bytes = uint64_t{high} << 32 | low;
  uint32_t result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned choice = selector >> 4 * i;
    const uint32_t byte = bytes >> 8 * (choice & 7) & 0xff;
    result |= (choice & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

uint32_t dot(const Step& step, uint32_t a, uint32_t b, uint32_t sum) {
  const auto byte = [](uint32_t word, bool is_signed) {
    return is_signed ? sign_extend(word, 8) : word & 0xff;
  };
  for (unsigned shift = 0; shift < 32; shift += 8)
    sum += byte(a >> shift, step.is_signed) * byte(b >> shift, step.b_is_signed);
  return sum;
}

uint32_t reversed(uint32_t word) {
  uint32_t result = 0;
  for (unsigned bit : set_bits(word)) result |= 1U << (31 - bit);
  return result;
}

bool is_less(const Step& step, uint32_t a, uint32_t b) {
  return step.is_signed ? static_cast<int32_t>(a) < static_cast<int32_t>(b) : a < b;
}

uint32_t extreme(const Step& step, bool least, uint32_t a, uint32_t b) {
  const auto pick = [&](uint32_t x, uint32_t y) { return least == is_less(step, x, y) ? x : y; };
  if (!step.in_halves) return pick(a, b);
  return pick(a << 16, b << 16) >> 16 | pick(a & 0xffff0000, b & 0xffff0000);
}

uint32_t evaluate_bits(const Step& step, uint32_t a, uint32_t b, uint32_t c) {
  const auto count = [&](uint32_t word) { return step.wrap ? word % 32 : std::min(word, 32U); };
  switch (step.action) {
    case Opcode::shf: return funnel_shift(step, a, b, c);
    case Opcode::lop3: return look_up(step.lut, a, b, c);
    case Opcode::prmt: return permute(a, b, c);
    case Opcode::idp: return dot(step, a, b, c);
    case Opcode::vabsdiff: return (is_less(step, a, b) ? b - a : a - b) + c;
    case Opcode::iabs: return b >> 31 ? -b : b;
    case Opcode::bmsk: return low_bits(count(b)) << count(a);
    case Opcode::sgxt:
      return step.is_signed && count(b) ? sign_extend(a, count(b)) : a & low_bits(count(b));
    case Opcode::brev: return reversed(b);
    case Opcode::popc: return std::popcount(step.second.neg ? ~b : b);
    default:
      if (step.second.neg) b = ~b;
      if (step.is_signed && b >> 31) b = ~b;
      return !b ? ~0U : step.high ? std::countl_zero(b) : 31 - std::countl_zero(b);
  }
}

}  // namespace

void Warp::run_add(const Step& step) {
  const Lanes a = read(step.first);
  const Lanes b = read(step.second);
  const Lanes c = read(step.third);
  const Flags in0 = read(step.extended ? step.ps[0] : kFalse);
  const Flags in1 = read(step.extended ? step.ps[1] : kFalse);
  Lanes sum{{}, a.known & b.known & c.known & in0.known & in1.known};
  Flags out0{0, sum.known};
  Flags out1{0, sum.known};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const uint64_t total = term(step, step.first, a[lane]) + term(step, step.second, b[lane]) +
                           term(step, step.third, c[lane]) + in0[lane] + in1[lane];
    sum[lane] = total;
    out0.set |= LaneMask{total >> 32 >= 1} << lane;
    out1.set |= LaneMask{total >> 32 >= 2} << lane;
  }
  write(step.d, sum);
  write_predicate(step.pd[0], out0);
  write_predicate(step.pd[1], out1);
}

void Warp::run_multiply(const Step& step) {
  const Lanes a = read(step.first);
  const Lanes b = read(step.second);
  const Flags in = read(step.extended ? step.ps[0] : kFalse);
  WideLanes sum = read_wide(step.third);
  sum.known &= a.known & b.known & in.known;
  Flags out{0, sum.known};
  const auto widen = [&](uint32_t word) -> uint64_t {
    return step.is_signed ? sign_extend(word, 32) : word;
  };
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const uint64_t product = widen(a[lane]) * widen(step.second.neg ? -b[lane] : b[lane]);
    const uint64_t addend = step.third.neg ? ~sum[lane] + !step.extended : sum[lane];
    const uint64_t total = product + addend + in[lane];
    out.set |= LaneMask{total < product || (total == product && in[lane])} << lane;
    sum[lane] = step.action == Opcode::imad_hi ? total >> 32 : total;
  }
  write(step.d, sum);
  if (step.action != Opcode::imad) write_predicate(step.pd[0], out);
}

void Warp::run_lea(const Step& step) {
  const Lanes a = read(step.first);
  const Lanes b = read(step.second);
  const Lanes upper = read(step.third);
  const Flags in = read(step.extended ? step.ps[0] : kFalse);
  Lanes sum{{}, a.known & b.known & upper.known & in.known};
  Flags out{0, sum.known};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const uint64_t pair =
        step.is_signed ? sign_extend(a[lane], 32) : uint64_t{upper[lane]} << 32 | a[lane];
    const uint32_t shifted = pair << step.shift >> (step.high ? 32 : 0);
    const uint64_t total =
        term(step, step.first, shifted) + term(step, step.second, b[lane]) + in[lane];
    sum[lane] = total;
    out.set |= LaneMask{total >> 32 != 0} << lane;
  }
  write(step.d, sum);
  write_predicate(step.pd[0], out);
}

void Warp::run_compare(const Step& step) {
  const Lanes a = read(step.first);
  const Lanes b = read(step.second);
  const Flags lower = read(step.extended ? step.ps[1] : kFalse);
  const uint32_t bias = step.is_signed ? 0x80000000 : 0;
  Flags result{0, a.known & b.known & lower.known};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const uint32_t x = a[lane] ^ bias;
    const uint32_t y = b[lane] ^ bias;
    const unsigned relation = x < y ? 1 : x == y ? 2 : 4;
    const bool answer =
        step.extended && x == y ? lower[lane] : static_cast<unsigned>(step.compare) & relation;
    result.set |= LaneMask{answer} << lane;
  }
  write_comparison(step, result);
}

void Warp::write_comparison(const Step& step, Flags result) {
  constexpr uint8_t kCombinations[] = {0xc0, 0xfc, 0x3c};
  const uint8_t lut = kCombinations[static_cast<int>(step.combine)];
  const Flags other = read(step.ps[0]);
  const Flags combined = look_up_flags(lut, result, other, {0, kAllLanes});
  if (step.action == Opcode::fset) {
    Lanes value{{}, combined.known};
    for (unsigned lane : set_bits(combined.set)) value[lane] = std::bit_cast<uint32_t>(1.0F);
    return write(step.d, value);
  }
  write_predicate(step.pd[0], combined);
  write_predicate(step.pd[1],
                  look_up_flags(lut, {~result.set, result.known}, other, {0, kAllLanes}));
}

void Warp::run_bits(const Step& step) {
  const Lanes a = read(step.first);
  const Lanes b = read(step.second);
  const Lanes c = read(step.third);
  Lanes result{{}, a.known & b.known & c.known};
  Flags nonzero{0, result.known};
  for (unsigned lane : set_bits(enabled_)) {
    result[lane] = evaluate_bits(step, a[lane], b[lane], c[lane]);
    nonzero.set |= LaneMask{result[lane] != (step.action == Opcode::flo ? ~0U : 0)} << lane;
  }
  if (step.action == Opcode::lop3) nonzero.set |= read(step.ps[0]).set;
  write(step.d, result);
  write_predicate(step.pd[0], nonzero);
}

void Warp::run_select(const Step& step) {
  Lanes a = read(step.first);
  Lanes b = read(step.second);
  if (step.op == Opcode::viaddmnmx) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) a[lane] += term(step, step.second, b[lane]);
    a.known &= b.known;
    b = read(step.third);
    for (uint32_t& word : b.words) word = term(step, step.third, word);
  }
  const Flags first = read(step.ps[0]);
  const bool selects = step.action == Opcode::sel;
  Lanes result{
      {},
      first.known & (selects ? (a.known & first.set) | (b.known & ~first.set) : a.known & b.known)};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    result[lane] =
        selects ? (first[lane] ? a : b)[lane] : extreme(step, first[lane], a[lane], b[lane]);
  }
  write(step.d, result);
}

void Warp::run_predicate_logic(const Step& step) {
  const Flags a = read(step.ps[0]);
  const Flags b = read(step.ps[1]);
  const Flags c = read(step.ps[2], step.is_uniform || step.reads_uniform);
  write_predicate(step.pd[0], look_up_flags(step.lut, a, b, c));
  write_predicate(step.pd[1], look_up_flags(step.second_lut, a, b, c));
}

void Warp::run_predicate_transfer(const Step& step) {
  Lanes value = read(step.first);
  const uint32_t chosen = read(step.second)[std::countr_zero(enabled_)] & low_bits(kTruePredicate);
  for (unsigned index : set_bits(chosen)) {
    Flags flags{0, value.known};
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      flags.set |= (value[lane] >> index & 1) << lane;
      value[lane] = (value[lane] & ~(1U << index)) |
                    uint32_t{predicates_[index + 8 * step.is_uniform][lane]} << index;
    }
    if (step.action == Opcode::r2p) write_predicate(index, flags);
  }
  if (step.action == Opcode::p2r) write(step.d, value);
}

}  // namespace caprock::nouveau
