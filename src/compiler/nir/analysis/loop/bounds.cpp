#include "compiler/nir/analysis/loop/bounds.h"

#include <algorithm>
#include <bit>

#include "compiler/nir/analysis/loop/loop_values.h"
#include "util/bits.h"

namespace caprock::nir::loops {
namespace {

constexpr unsigned kBudget = 48;

// What a select, or a phi that is no loop's header, chooses from.
std::vector<Scalar> alternatives(Scalar value) {
  if (const Alu* alu = value.def->as<Alu>(); alu && alu->op == Op::bcsel)
    return {operand(value, 1), operand(value, 2)};
  std::vector<Scalar> sources;
  if (const Phi* phi = value.def->as<Phi>(); phi && phi->block->prev && phi->num_srcs <= kBudget)
    for (const Src& src : phi->srcs()) sources.push_back(resolve({src.def, value.comp}));
  return sources;
}

}  // namespace

std::vector<uint64_t> constant_choices(Scalar value) {
  std::vector<uint64_t> constants;
  std::vector<Scalar> all{value};
  for (size_t i = 0; i < all.size(); ++i) {
    if (const std::optional<uint64_t> constant = const_value(all[i])) {
      constants.push_back(*constant);
      continue;
    }
    const std::vector<Scalar> more = alternatives(all[i]);
    if (more.empty() || all.size() > kBudget) return {};
    all.insert(all.end(), more.begin(), more.end());
  }
  return constants;
}

Bounds BoundsAnalysis::of_integer(Scalar value, bool is_signed) {
  budget_ = kBudget;
  const Interval found = interval(value, is_signed);
  const uint64_t mask = low_bits(value.def->bit_size);
  return {static_cast<uint64_t>(found.low) & mask, static_cast<uint64_t>(found.high) & mask};
}

std::optional<Bounds> BoundsAnalysis::of_float(Scalar value) {
  if (const std::optional<uint64_t> constant = const_value(value))
    return Bounds{*constant, *constant};
  if (value.def->bit_size != 32) return std::nullopt;
  const FloatRange range = ranges_.float_range(value);
  if (!range.number) return std::nullopt;
  return Bounds{std::bit_cast<uint32_t>(range.low), std::bit_cast<uint32_t>(range.high)};
}

BoundsAnalysis::Interval BoundsAnalysis::interval(Scalar value, bool is_signed) {
  const Wide size = Wide{1} << value.def->bit_size;
  const Wide least = is_signed ? -size / 2 : 0;
  // The same bits in the wanted order, unless that tears the interval apart.
  const auto in_order = [&](const Interval& found) {
    for (const Wide shift : {Wide{0}, size, -size})
      if (found.low + shift >= least && found.high + shift < least + size)
        return Interval{found.low + shift, found.high + shift};
    return Interval{least, least + size - 1};
  };
  if (const std::optional<uint64_t> constant = const_value(value))
    return in_order({*constant, *constant});

  const Interval coarse = in_order({0, ranges_.int_range(value).most});
  if (!budget_) return coarse;
  --budget_;
  std::optional<Interval> found;
  for (const Scalar choice : alternatives(value)) {
    const Interval next = interval(choice, is_signed);
    found =
        found ? Interval{std::min(found->low, next.low), std::max(found->high, next.high)} : next;
  }
  if (!found && componentwise_alu(value)) found = interval_of_alu(value, is_signed);
  if (!found) return coarse;
  const Interval fine = in_order(*found);
  const Interval both{std::max(fine.low, coarse.low), std::min(fine.high, coarse.high)};
  return both.low <= both.high ? both : fine;
}

std::optional<BoundsAnalysis::Interval> BoundsAnalysis::interval_of_alu(Scalar value,
                                                                        bool is_signed) {
  const Op op = value.def->as<Alu>()->op;
  const auto source = [&](unsigned i, bool as_signed) {
    return interval(operand(value, i), as_signed);
  };
  switch (op) {
    case Op::imin:
    case Op::umin:
    case Op::imax:
    case Op::umax: {
      const Interval a = source(0, op == Op::imin || op == Op::imax);
      const Interval b = source(1, op == Op::imin || op == Op::imax);
      if (op == Op::imin || op == Op::umin)
        return Interval{std::min(a.low, b.low), std::min(a.high, b.high)};
      return Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
    }
    case Op::iadd:
    case Op::isub: {
      const Interval a = source(0, is_signed);
      const Interval b = source(1, is_signed);
      if (op == Op::iadd) return Interval{a.low + b.low, a.high + b.high};
      return Interval{a.low - b.high, a.high - b.low};
    }
    case Op::ineg: {
      const Interval a = source(0, is_signed);
      return Interval{-a.high, -a.low};
    }
    case Op::imod:
    case Op::irem: {
      const Interval divisor = source(1, true);
      if (divisor.low <= 0) return std::nullopt;
      const bool is_natural = op == Op::imod || source(0, true).low >= 0;
      return Interval{is_natural ? 0 : 1 - divisor.high, divisor.high - 1};
    }
    case Op::ishr: {
      const std::optional<uint64_t> count = const_value(operand(value, 1));
      if (!count) return std::nullopt;
      const Interval a = source(0, true);
      const unsigned shift = *count & (value.def->bit_size - 1);
      return Interval{a.low >> shift, a.high >> shift};
    }
    case Op::i2i16:
    case Op::i2i32:
    case Op::i2i64: return source(0, true);
    case Op::u2u16:
    case Op::u2u32:
    case Op::u2u64: return source(0, false);
    default: return std::nullopt;
  }
}

}  // namespace caprock::nir::loops
