// Comparisons of an integer counter that adds a constant.

#include <algorithm>
#include <cmath>

#include "compiler/nir/analysis/loop/comparison.h"
#include "compiler/nir/constant_eval.h"
#include "util/bits.h"

namespace caprock::nir::loops {
namespace {

__extension__ using Wide = __int128;

// A counter's values in the order of a comparison. The comparison may see them through a conversion
// that keeps their order, as it does in `float(i) < 4.0` and for counters narrower than an int.
class Scale {
 public:
  Scale(const Comparison& comparison, FloatControls controls)
      : counter_(comparison.counter),
        is_signed_(comparison.is_signed()),
        less_(comparison.is_float()    ? Op::flt
              : comparison.is_signed() ? Op::ilt
                                       : Op::ult),
        compared_bits_(counter_.def->bit_size),
        controls_(controls) {
    const Alu* alu = componentwise_alu(counter_);
    if (!alu || !alu->info().is_conversion) return;
    const BaseType from = alu->info().input_types[0].base;
    const bool to_float = alu->info().output_type.base == BaseType::float_;
    if ((from != BaseType::int_ && from != BaseType::uint) || to_float != comparison.is_float() ||
        (!to_float && alu->src[0].def->bit_size > compared_bits_))
      return;
    conversion_ = alu->op;
    counter_ = operand(counter_, 0);
    if (to_float || (from == BaseType::uint && bits() < compared_bits_))
      is_signed_ = from == BaseType::int_;
  }

  Scalar counter() const { return counter_; }
  unsigned bits() const { return counter_.def->bit_size; }
  bool converts() const { return conversion_.has_value(); }
  bool is_nan(uint64_t limit) const {
    return less_ == Op::flt && evaluate_scalar(Op::feq, compared_bits_, {limit, limit}) == 0U;
  }

  // The values from the first that is not below `low` to the last that is not above `high`.
  CyclicRange between(uint64_t low, uint64_t high) const {
    return at_positions(boundary(low, false), boundary(high, true));
  }

  CyclicRange where(Relation relation, uint64_t limit) const {
    if (relation == Relation::eq) return between(limit, limit);
    if (relation == Relation::ne) return between(limit, limit).complement();
    const CyclicRange lower =
        at_positions(0, boundary(limit, relation == Relation::le || relation == Relation::gt));
    return relation == Relation::lt || relation == Relation::le ? lower : lower.complement();
  }

 private:
  // Also the position of a value.
  uint64_t value_at(Wide position) const {
    return static_cast<uint64_t>(position) ^ (uint64_t{is_signed_} << (bits() - 1));
  }

  CyclicRange at_positions(Wide begin, Wide end) const {
    if (begin >= end) return CyclicRange::none(bits());
    return {value_at(begin), value_at(end - 1), bits()};
  }

  // How many values are below `limit`, or at most it.
  Wide boundary(uint64_t limit, bool inclusive) const {
    if (!conversion_) return Wide{value_at(limit)} + inclusive;
    const auto less = [this](uint64_t a, uint64_t b) {
      return evaluate_scalar(less_, compared_bits_, {a, b}, controls_) != 0U;
    };
    Wide begin = 0;
    for (Wide end = Wide{1} << bits(); begin < end;) {
      const Wide middle = (begin + end) / 2;
      const uint64_t seen = *evaluate_scalar(*conversion_, bits(), {value_at(middle)}, controls_);
      if (inclusive ? !less(limit, seen) : less(seen, limit)) {
        begin = middle + 1;
      } else {
        end = middle;
      }
    }
    return begin;
  }

  Scalar counter_;
  bool is_signed_;
  std::optional<Op> conversion_;
  Op less_;
  unsigned compared_bits_;
  FloatControls controls_;
};

uint64_t magnitude(uint64_t stride, unsigned bits) {
  return std::min(stride, (0 - stride) & low_bits(bits));
}

CyclicRange start_range(const Linear& counter, unsigned bits, BoundsAnalysis& analysis) {
  CyclicRange start{0, 0, bits};
  if (counter.base.def) {
    const auto in_order = [&](bool is_signed) {
      const Bounds bounds = analysis.of_integer(counter.base, is_signed);
      return CyclicRange{bounds.low, bounds.high, bits};
    };
    const CyclicRange as_unsigned = in_order(false);
    start = std::min(as_unsigned, in_order(true), [](const CyclicRange& a, const CyclicRange& b) {
      return a.span() < b.span();
    });
  }
  const uint64_t mask = low_bits(bits);
  return {(start.first + counter.offset) & mask, (start.last + counter.offset) & mask, bits};
}

// Where the first of `span + 1` neighbouring values must be for all of them to lie in `range`.
CyclicRange shrunk(const CyclicRange& range, uint64_t span) {
  if (range.empty || range.full()) return range;
  if (span > range.span()) return CyclicRange::none(range.bits);
  return {range.first, (range.last - span) & low_bits(range.bits), range.bits};
}

// A counter that cannot step over `target` gets there from any start; the farthest takes longest.
When longest_approach(const CyclicRange& start, uint64_t stride, const CyclicRange& target) {
  const uint64_t mask = low_bits(target.bits);
  const uint64_t step = magnitude(stride, target.bits);
  if (target.empty || !step || step - 1 > target.span()) return std::nullopt;
  const bool rises = step == stride;
  const uint64_t just_past = (rises ? target.last + 1 : target.first - 1) & mask;
  const uint64_t farthest = start.contains(just_past) ? just_past
                            : rises                   ? start.first
                                                      : start.last;
  return first_in_range(farthest, stride, target);
}

// `i == n` is certain in no one iteration, but ends the loop for each value that n may have.
When longest_meeting(const Comparison& comparison, const Scale& scale, const IntegerEvent& event,
                     Bounds limit) {
  std::vector<uint64_t> limits = constant_choices(comparison.limit);
  const CyclicRange all_limits{limit.low, limit.high, comparison.limit.def->bit_size};
  if (limits.empty() && !scale.converts() && magnitude(event.stride, scale.bits()) == 1) {
    const uint64_t behind = (event.start - event.stride) & low_bits(scale.bits());
    limits = {limit.low, limit.high, all_limits.contains(behind) ? behind : limit.low};
  }
  Iteration longest = 0;
  for (const uint64_t value : limits) {
    const When met = first_in_range(event.start, event.stride, scale.where(Relation::eq, value));
    if (!met) return std::nullopt;
    longest = std::max(longest, *met);
  }
  return limits.empty() ? std::nullopt : When(longest);
}

void set_ranges(const Comparison& comparison, const Scale& scale, Bounds limit,
                IntegerEvent& event) {
  if (!comparison.is_equality() || limit.is_constant()) {
    event.certain =
        scale.where(comparison.relation, comparison.limit_for(Certainty::certain, limit));
    event.possible =
        limit.is_constant()
            ? event.certain
            : scale.where(comparison.relation, comparison.limit_for(Certainty::possible, limit));
  } else if (comparison.relation == Relation::eq) {
    event.certain = CyclicRange::none(scale.bits());
    event.possible = scale.between(limit.low, limit.high);
  } else {
    event.certain = scale.between(limit.low, limit.high).complement();
    event.possible = CyclicRange::all(scale.bits());
  }
}

EventPtr against_bounded_limit(const Comparison& comparison, const Scale& scale,
                               const Linear& counter, const LoopValues& values,
                               BoundsAnalysis& analysis) {
  const std::optional<Bounds> limit = comparison.limit_bounds(analysis);
  if (!limit || scale.is_nan(limit->low)) return nullptr;
  const unsigned bits = scale.bits();
  const CyclicRange start = start_range(counter, bits, analysis);
  auto event = std::make_unique<IntegerEvent>();
  event->start = start.first;
  event->stride = counter.stride;
  set_ranges(comparison, scale, *limit, *event);
  if (limit->is_constant() && !start.span()) return event;

  if (start.span()) {
    event->bound = longest_approach(start, counter.stride, event->certain);
    event->certain = shrunk(event->certain, start.span());
    event->possible = shrunk(event->possible.complement(), start.span()).complement();
  } else if (comparison.relation == Relation::eq && !comparison.is_float() &&
             values.is_invariant(comparison.limit)) {
    event->bound = longest_meeting(comparison, scale, *event, *limit);
  }
  // `i < n` ends before i overflows, whatever n is. That is a fact about the type, not the loop.
  const When deadline = event->deadline();
  const double distance = deadline ? static_cast<double>(*deadline) *
                                         static_cast<double>(magnitude(counter.stride, bits))
                                   : 0;
  if (bits >= 32 && distance >= std::ldexp(1, static_cast<int>(bits) - 2)) {
    event->certain = CyclicRange::none(bits);
    event->bound.reset();
  }
  return event;
}

// While neither side wraps, their unknown base cancels and their difference is linear.
EventPtr before_wrapping(const Comparison& comparison, const Linear& counter, const Linear& limit,
                         BoundsAnalysis& analysis) {
  const unsigned bits = comparison.counter.def->bit_size;
  const auto number = [&](uint64_t value) {
    return comparison.is_signed() ? Wide{sign_extend(value, bits)} : Wide{value};
  };
  const Wide least = comparison.is_signed() ? -(Wide{1} << (bits - 1)) : 0;
  const Wide most = least + low_bits(bits);
  const Bounds base =
      counter.base.def ? analysis.of_integer(counter.base, comparison.is_signed()) : Bounds();
  const auto offset_of = [&](const Linear& side) {
    return side.base.def ? Wide{sign_extend(side.offset, bits)} : number(side.offset);
  };

  Wide horizon = UINT64_MAX;
  for (const Linear* side : {&counter, &limit}) {
    const Wide room_above = most - number(base.high) - offset_of(*side);
    const Wide room_below = number(base.low) + offset_of(*side) - least;
    if (room_above < 0 || room_below < 0) return nullptr;
    const Wide stride = sign_extend(side->stride, bits);
    if (stride)
      horizon = std::min(horizon, stride > 0 ? room_above / stride : room_below / -stride);
  }

  // The comparison holds once `gap`, which shrinks by `closing`, is no longer positive.
  const Relation relation = comparison.relation;
  const int sign = relation == Relation::gt || relation == Relation::ge ? 1 : -1;
  const Wide gap = sign * (offset_of(limit) - offset_of(counter)) +
                   (relation == Relation::gt || relation == Relation::lt);
  const Wide closing =
      sign * (Wide{sign_extend(counter.stride, bits)} - sign_extend(limit.stride, bits));
  if (closing <= 0) return nullptr;
  const Wide first = gap <= 0 ? 0 : div_round_up(gap, closing);
  if (first > horizon) return nullptr;
  const auto iteration = static_cast<Iteration>(first);
  return span_event(iteration, iteration, static_cast<Iteration>(horizon));
}

// Both sides move, or both stand at constant distances from one unknown value.
EventPtr against_related_limit(const Comparison& comparison, const Linear& counter,
                               const Linear& limit, BoundsAnalysis& analysis) {
  const Relation relation = comparison.relation;
  if (!comparison.is_equality()) {
    if (EventPtr event = before_wrapping(comparison, counter, limit, analysis)) return event;
    if (!counter.base.def || relation == Relation::lt || relation == Relation::gt) return nullptr;
  }
  const unsigned bits = comparison.counter.def->bit_size;
  const CyclicRange zero{0, 0, bits};
  auto event = std::make_unique<IntegerEvent>();
  event->start = (counter.offset - limit.offset) & low_bits(bits);
  event->stride = (counter.stride - limit.stride) & low_bits(bits);
  event->certain = relation == Relation::ne ? zero.complement() : zero;
  event->possible = comparison.is_equality() ? event->certain : CyclicRange::all(bits);
  // An inequality may be met long before a late equality.
  if (!comparison.is_equality() && event->deadline().value_or(UINT64_MAX) > kMaxSteps)
    return nullptr;
  return event;
}

}  // namespace

EventPtr solve_integer(const Comparison& comparison, const LoopValues& values,
                       BoundsAnalysis& analysis) {
  const Scale scale(comparison, values.float_controls());
  if (comparison.is_float() && !scale.converts()) return nullptr;
  const std::optional<Linear> counter = values.linear(scale.counter());
  if (!counter || !counter->stride) return nullptr;

  if (!scale.converts()) {
    const std::optional<Linear> limit = values.linear(comparison.limit);
    if (limit && !limit->is_constant() && limit->base == counter->base) {
      EventPtr event = against_related_limit(comparison, *counter, *limit, analysis);
      if (event || !counter->base.def) return event;
    }
  }
  return against_bounded_limit(comparison, scale, *counter, values, analysis);
}

}  // namespace caprock::nir::loops
