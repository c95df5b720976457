#include "compiler/nir/analysis/loop/conditions.h"

#include <utility>

namespace caprock::nir::loops {
namespace {

bool is_op(Scalar value, Op op) { return value.def->as<Alu>() && value.def->as<Alu>()->op == op; }

bool is_settled(Event& event) { return event.deadline() == event.first(Certainty::possible, 0); }

// A branch of `selector ? a : b` may be known there, as it is in the code for `&&` and `||`.
std::optional<bool> known_truth(Scalar value, Scalar selector, bool selected) {
  if (const std::optional<uint64_t> constant = const_value(value)) return *constant != 0;
  if (value == selector) return selected;
  if (is_op(selector, Op::inot) && operand(selector, 0) == value) return !selected;
  return std::nullopt;
}

// The header phi that `value` is computed from by a few instructions.
std::optional<Scalar> underlying_phi(Scalar value, const LoopValues& values, unsigned depth = 3) {
  if (values.carried(value)) return value;
  const Alu* alu = depth ? componentwise_alu(value) : nullptr;
  for (unsigned i = 0; alu && i < alu->num_srcs; ++i)
    if (const auto phi = underlying_phi(operand(value, i), values, depth - 1)) return phi;
  return std::nullopt;
}

}  // namespace

EventPtr Conditions::path_to(const Block& block, bool negated) {
  EventPtr path;
  for (const CfNode* node = &block; node->parent != &values_.loop(); node = node->parent) {
    const bool too_deep = !budget_;
    EventPtr step =
        truth_of(resolve({node->parent->as<If>()->condition.def}), node->in_else != negated);
    if (path) step = (negated ? any_of : all_of)(std::move(path), std::move(step));
    path = std::move(step);
    if (too_deep) break;  // That step is unknown, and so stands for all further ones.
  }
  return path ? std::move(path) : constant_event(!negated);
}

EventPtr Conditions::truth_of(Scalar condition, bool negated) {
  if (!budget_) {
    note(CountReason::complex_exit);
    return unknown_event();
  }
  --budget_;
  if (const std::optional<uint64_t> constant = const_value(condition))
    return constant_event((*constant != 0) != negated);
  if (is_op(condition, Op::inot)) return truth_of(operand(condition, 0), !negated);
  if (is_op(condition, Op::iand) || is_op(condition, Op::ior)) {
    EventPtr first = truth_of(operand(condition, 0), negated);
    EventPtr second = truth_of(operand(condition, 1), negated);
    return (is_op(condition, Op::iand) != negated ? all_of : any_of)(std::move(first),
                                                                     std::move(second));
  }
  if (is_op(condition, Op::bcsel))
    return choice(operand(condition, 0), operand(condition, 1), operand(condition, 2), negated);

  const Phi* phi = condition.def->as<Phi>();
  const If* branch = phi && phi->block->prev ? phi->block->prev->as<If>() : nullptr;
  if (!branch || phi->num_srcs != 2) return atom(condition, negated);
  const auto from = [&](const CfList& list) {
    return resolve({phi->src_from(list.last_block())->def, condition.comp});
  };
  return choice(resolve({branch->condition.def}), from(branch->then_list), from(branch->else_list),
                negated);
}

EventPtr Conditions::choice(Scalar selector, Scalar if_true, Scalar if_false, bool negated) {
  for (const bool selected : {true, false}) {
    const std::optional<bool> known =
        known_truth(selected ? if_true : if_false, selector, selected);
    if (!known) continue;
    const bool holds = *known != negated;
    EventPtr side = truth_of(selector, selected != holds);
    EventPtr other = truth_of(selected ? if_false : if_true, negated);
    return (holds ? any_of : all_of)(std::move(side), std::move(other));
  }
  const auto through = [&](bool selected, Scalar value) {
    EventPtr side = truth_of(selector, !selected);
    return all_of(std::move(side), truth_of(value, negated));
  };
  EventPtr first = through(true, if_true);
  return any_of(std::move(first), through(false, if_false));
}

EventPtr Conditions::flag(Scalar condition, bool negated) {
  EventPtr stepped = solve_by_stepping(condition, negated, values_);
  if (stepped && is_settled(*stepped)) return stepped;
  // A flag that the previous iteration set. Within its update, flags are not followed further.
  const std::optional<Carried> ends = in_flag_update_ ? std::nullopt : values_.carried(condition);
  if (const std::optional<uint64_t> start = ends ? const_value(ends->init) : std::nullopt) {
    in_flag_update_ = true;
    EventPtr update = truth_of(ends->update, negated);
    in_flag_update_ = false;
    return delayed((*start != 0) != negated, std::move(update));
  }
  note(stepped ? CountReason::too_long : CountReason::no_counter);
  return stepped ? std::move(stepped) : unknown_event();
}

EventPtr Conditions::atom(Scalar condition, bool negated) {
  const std::optional<Comparison> given = Comparison::of(condition, negated);
  if (!given) return flag(condition, negated);

  const Comparison orders[] = {*given, given->swapped()};
  const auto in_either_order = [&orders](const auto& solve) {
    EventPtr event = solve(orders[0]);
    return event ? std::move(event) : solve(orders[1]);
  };
  EventPtr event = in_either_order([this](const Comparison& comparison) {
    EventPtr integer = solve_integer(comparison, values_, bounds_);
    return integer ? std::move(integer) : solve_float(comparison, values_, bounds_);
  });
  if (event && is_settled(*event)) return event;
  note(std::max(diagnose(orders[0]), diagnose(orders[1])));

  // Stepping may do better where a closed form had only bounds of the limit.
  if (EventPtr stepped = solve_by_stepping(condition, negated, values_))
    return event && event->deadline() > kMaxSteps && !stepped->deadline() ? std::move(event)
                                                                          : std::move(stepped);
  if (!event) {
    event = in_either_order([this](const Comparison& comparison) -> EventPtr {
      if (const_value(comparison.counter)) return nullptr;
      EventPtr stepped = solve_by_stepping(comparison, values_, bounds_);
      return stepped ? std::move(stepped) : solve_shifting(comparison, values_);
    });
  }
  return event ? std::move(event) : unknown_event();
}

CountReason Conditions::diagnose(const Comparison& comparison) const {
  if (const_value(comparison.counter)) return CountReason::none;
  const std::optional<Scalar> phi = underlying_phi(comparison.counter, values_);
  const std::optional<InductionVariable> counter =
      phi ? values_.induction_variable(*phi) : std::nullopt;
  const std::optional<Linear> linear = phi ? values_.linear(*phi) : std::nullopt;
  if (!counter && !linear) return CountReason::no_counter;
  if (!linear && !const_value(counter->step)) return CountReason::step_unknown;
  if (!values_.is_invariant(comparison.limit)) return CountReason::limit_varies;
  if (!const_value(values_.carried(*phi)->init)) return CountReason::start_unknown;
  if (!const_value(comparison.limit)) return CountReason::limit_unknown;
  const bool is_direct = values_.counter_at(comparison.counter) || comparison.counter == *phi;
  return is_direct || solve_by_stepping(comparison.counter, false, values_)
             ? CountReason::too_long
             : CountReason::no_counter;
}

}  // namespace caprock::nir::loops
