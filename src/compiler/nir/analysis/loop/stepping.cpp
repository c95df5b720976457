// Conditions that follow from constants alone, found by running the instructions they depend on.

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "compiler/nir/analysis/loop/comparison.h"
#include "compiler/nir/constant_eval.h"

namespace caprock::nir::loops {
namespace {

// The part of a loop that some values depend on, as a little program with a slot for each value.
class Slice {
 public:
  explicit Slice(const LoopValues& values) : loop_(values), controls_(values.float_controls()) {}

  // Empty, and the slice is spoilt, if the value depends on anything but constants.
  std::optional<uint32_t> add(Scalar value) {
    const std::optional<uint32_t> slot = add_expression(value);
    // An update may bring further phis.
    for (size_t i = 0; slot && i < phis_.size(); ++i) {
      const std::optional<uint32_t> update = add_expression(phis_[i].update);
      if (!update) return std::nullopt;
      phis_[i].update_slot = *update;
    }
    return slot;
  }

  uint32_t add_constant(uint64_t bits) {
    keys_.emplace_back();
    slots_.push_back(bits);
    return slots_.size() - 1;
  }

  uint32_t add_operation(Op op, unsigned bits, std::array<uint32_t, 4> sources) {
    steps_.push_back({op, bits, sources, add_constant(0)});
    return steps_.back().result;
  }

  uint64_t operator[](uint32_t slot) const { return slots_[slot]; }

  // Returns whether every result is defined.
  bool run_iteration() {
    for (const Step& step : steps_) {
      std::array<uint64_t, 4> inputs{};
      const unsigned count = op_info(step.op).num_inputs;
      for (unsigned i = 0; i < count; ++i) inputs[i] = slots_[step.sources[i]];
      const std::optional<uint64_t> result =
          evaluate_scalar(step.op, step.bits, std::span(inputs.data(), count), controls_);
      if (!result) return false;
      slots_[step.result] = *result;
    }
    return true;
  }

  // Gives the phis their next values, which are all that the next iteration depends on.
  const std::vector<uint64_t>& take_back_edge() {
    state_.resize(phis_.size());
    for (size_t i = 0; i < phis_.size(); ++i) state_[i] = slots_[phis_[i].update_slot];
    for (size_t i = 0; i < phis_.size(); ++i) slots_[phis_[i].slot] = state_[i];
    return state_;
  }

 private:
  static constexpr unsigned kMaxValues = 48;

  struct Step {
    Op op;
    unsigned bits;
    std::array<uint32_t, 4> sources;
    uint32_t result;
  };
  struct HeaderPhi {
    uint32_t slot;
    Scalar update;
    uint32_t update_slot = 0;
  };

  std::optional<uint32_t> add_expression(Scalar value) {
    if (const auto known = std::ranges::find(keys_, value); known != keys_.end())
      return known - keys_.begin();
    if (++visits_ > kMaxValues) return std::nullopt;
    const std::optional<uint32_t> slot = value.def->as<Alu>() ? add_alu(value) : add_leaf(value);
    if (slot) keys_[*slot] = value;
    return slot;
  }

  std::optional<uint32_t> add_leaf(Scalar value) {
    if (const std::optional<uint64_t> constant = const_value(value)) return add_constant(*constant);
    const std::optional<Carried> ends = loop_.carried(value);
    const std::optional<uint64_t> start = ends ? const_value(ends->init) : std::nullopt;
    if (!start) return std::nullopt;
    phis_.push_back({add_constant(*start), ends->update});
    return phis_.back().slot;
  }

  std::optional<uint32_t> add_alu(Scalar value) {
    const Alu* alu = componentwise_alu(value);
    std::array<uint32_t, 4> sources{};
    if (!alu || alu->num_srcs > sources.size()) return std::nullopt;
    for (unsigned i = 0; i < alu->num_srcs; ++i) {
      const std::optional<uint32_t> source =
          alu->info().input_sizes[i] > 1 ? std::nullopt : add_expression(operand(value, i));
      if (!source) return std::nullopt;
      sources[i] = *source;
    }
    const auto unsized = alu->info().first_unsized_input;
    return add_operation(alu->op, unsized < 0 ? 32 : alu->src[unsized].def->bit_size, sources);
  }

  const LoopValues& loop_;
  FloatControls controls_;
  std::vector<Scalar> keys_;
  std::vector<uint64_t> slots_;
  std::vector<Step> steps_;
  std::vector<HeaderPhi> phis_;
  std::vector<uint64_t> state_;
  unsigned visits_ = 0;
};

class SteppedEvent final : public Event {
 public:
  // `results` are slots, by Certainty.
  SteppedEvent(Slice slice, std::array<uint32_t, 2> results, bool negated)
      : slice_(std::move(slice)), results_(results), negated_(negated) {}

  When first(Certainty certainty, Iteration from) override {
    const auto holds = [&](Iteration i) { return history_[i][static_cast<int>(certainty)]; };
    Iteration now = from;
    for (; extend_to(now); ++now)
      if (holds(now)) return now;
    if (period_ && now <= UINT64_MAX - period_) {
      const Iteration cycle_start = history_.size() - period_;
      for (const Iteration end = now + period_; now < end; ++now)
        if (holds(cycle_start + (now - cycle_start) % period_)) return now;
      return std::nullopt;
    }
    return certainty == Certainty::possible ? When(now) : std::nullopt;
  }

 private:
  // Brent's method: a cycle shows as a return to the state saved at the last power of two.
  bool extend_to(Iteration wanted) {
    while (history_.size() <= wanted && !period_ && !is_stuck_) {
      is_stuck_ = history_.size() == kMaxSteps || !slice_.run_iteration();
      if (is_stuck_) break;
      history_.push_back(
          {(slice_[results_[0]] != 0) != negated_, (slice_[results_[1]] != 0) != negated_});
      const std::vector<uint64_t>& state = slice_.take_back_edge();
      if (saved_at_ && state == saved_) period_ = history_.size() - saved_at_;
      if (std::has_single_bit(history_.size())) {
        saved_ = state;
        saved_at_ = history_.size();
      }
    }
    return wanted < history_.size();
  }

  Slice slice_;
  std::array<uint32_t, 2> results_;
  bool negated_;
  std::vector<std::array<bool, 2>> history_;
  std::vector<uint64_t> saved_;
  size_t saved_at_ = 0;
  size_t period_ = 0;
  bool is_stuck_ = false;
};

}  // namespace

EventPtr solve_by_stepping(Scalar condition, bool negated, const LoopValues& values) {
  Slice slice(values);
  const std::optional<uint32_t> result = slice.add(condition);
  if (!result) return nullptr;
  return std::make_unique<SteppedEvent>(std::move(slice), std::array{*result, *result}, negated);
}

EventPtr solve_by_stepping(const Comparison& comparison, const LoopValues& values,
                           BoundsAnalysis& analysis) {
  if (comparison.is_equality()) return nullptr;
  Slice slice(values);
  const std::optional<uint32_t> counter = slice.add(comparison.counter);
  const std::optional<Bounds> bounds = counter ? comparison.limit_bounds(analysis) : std::nullopt;
  if (!bounds) return nullptr;
  std::array<uint32_t, 2> results{};
  for (const Certainty certainty : {Certainty::possible, Certainty::certain}) {
    std::array<uint32_t, 4> sources{*counter,
                                    slice.add_constant(comparison.limit_for(certainty, *bounds))};
    if (comparison.limit_first) std::swap(sources[0], sources[1]);
    results[static_cast<int>(certainty)] =
        slice.add_operation(comparison.op, comparison.counter.def->bit_size, sources);
  }
  return std::make_unique<SteppedEvent>(std::move(slice), results, comparison.negated);
}

}  // namespace caprock::nir::loops
