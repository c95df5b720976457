#include "compiler/nir/analysis/loop/comparison.h"

#include "compiler/nir/constant_eval.h"
#include "util/bits.h"

namespace caprock::nir::loops {
namespace {

std::optional<Relation> relation_of(Op op, bool negated) {
  switch (op) {
    case Op::ilt:
    case Op::ult:
    case Op::flt:
    case Op::fltu: return negated ? Relation::ge : Relation::lt;
    case Op::ige:
    case Op::uge:
    case Op::fge:
    case Op::fgeu: return negated ? Relation::lt : Relation::ge;
    case Op::ieq:
    case Op::feq:
    case Op::fequ: return negated ? Relation::ne : Relation::eq;
    case Op::ine:
    case Op::fneu:
    case Op::fneo: return negated ? Relation::eq : Relation::ne;
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Comparison> Comparison::of(Scalar value, bool negated) {
  const Alu* alu = value.def->as<Alu>();
  const std::optional<Relation> relation = alu ? relation_of(alu->op, negated) : std::nullopt;
  if (!relation || alu->src[0].def->bit_size == 1) return std::nullopt;
  return Comparison{alu->op, negated, false, *relation, operand(value, 0), operand(value, 1)};
}

Comparison Comparison::swapped() const {
  constexpr Relation kMirrored[] = {Relation::gt, Relation::ge, Relation::lt,
                                    Relation::le, Relation::eq, Relation::ne};
  return {op, negated, !limit_first, kMirrored[static_cast<int>(relation)], limit, counter};
}

uint64_t Comparison::limit_for(Certainty certainty, Bounds bounds) const {
  const bool counter_is_above = relation == Relation::gt || relation == Relation::ge;
  return counter_is_above == (certainty == Certainty::certain) ? bounds.high : bounds.low;
}

std::optional<Bounds> Comparison::limit_bounds(BoundsAnalysis& analysis) const {
  return is_float() ? analysis.of_float(limit) : analysis.of_integer(limit, is_signed());
}

EventPtr solve_float(const Comparison& comparison, const LoopValues& values,
                     BoundsAnalysis& analysis) {
  const std::optional<InductionVariable> counter = values.counter_at(comparison.counter);
  if (!counter || !comparison.is_float() || (counter->op != Op::fadd && counter->op != Op::fsub))
    return nullptr;
  const std::optional<uint64_t> start = const_value(counter->init);
  const std::optional<uint64_t> step = const_value(counter->step);
  const std::optional<Bounds> limit = comparison.limit_bounds(analysis);
  if (!start || !step || !limit || (comparison.is_equality() && !limit->is_constant()))
    return nullptr;

  auto event = std::make_unique<FloatEvent>();
  FloatProgression& progression = event->progression;
  progression = {counter->op, counter->value.def->bit_size, *start, *step, values.float_controls()};
  if (comparison.counter != counter->value) progression.start = progression.after(*start);
  const auto test = [&](Certainty certainty) {
    return FloatTest{comparison.op, comparison.limit_for(certainty, *limit), comparison.limit_first,
                     comparison.negated};
  };
  event->possible = test(Certainty::possible);
  event->certain = test(Certainty::certain);
  return event;
}

EventPtr solve_shifting(const Comparison& comparison, const LoopValues& values) {
  const std::optional<InductionVariable> counter = values.counter_at(comparison.counter);
  if (!counter || (counter->op != Op::ushr && counter->op != Op::ishl)) return nullptr;
  const unsigned bits = counter->value.def->bit_size;
  const uint64_t count = const_value(counter->step).value_or(0) & (bits - 1);
  const std::optional<uint64_t> limit = const_value(comparison.limit);
  if (!count || !limit) return nullptr;

  const uint64_t left = comparison.limit_first ? *limit : 0;
  const uint64_t right = comparison.limit_first ? 0 : *limit;
  if (evaluate_scalar(comparison.op, bits, {left, right}, values.float_controls()) ==
      uint64_t{comparison.negated})
    return nullptr;
  return span_event(0,
                    div_round_up<uint64_t>(bits, count) - (comparison.counter != counter->value));
}

}  // namespace caprock::nir::loops
