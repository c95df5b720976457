#include "check/solver.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <unordered_set>

#include "check/values.h"
#include "compiler/nir/constant_eval.h"
#include "compiler/nir/float_ops.h"
#include "util/bit_set.h"
#include "util/bits.h"

namespace caprock::check {
namespace {

using nir::Op;
using nir::interp::Condition;
using nir::interp::Path;
using nir::interp::Term;
using nir::interp::TermId;

constexpr unsigned kMaxMoves = 6;
constexpr size_t kMaxInputsPerMove = 8;
constexpr size_t kMaxHints = 8;
constexpr uint64_t kMaxWork = 400'000;
constexpr float kTargetWeight = 1000;
constexpr float kUndefinedDistance = 4;

// A term under the inputs being tried. A boolean's distance from an outcome is below 1 if it has
// it.
struct State {
  uint64_t value = 0;
  std::array<float, 2> distance{};
};

struct Goal {
  TermId term;
  bool wanted;
  float weight;
};

bool is_comparison(const Term& term) {
  return term.operand_count == 2 && term.bit_size > 1 &&
         nir::op_info(term.op).output_type.base == nir::BaseType::bool_;
}

double as_number(const Term& comparison, uint64_t bits) {
  if (nir::op_info(comparison.op).input_types[0].base == nir::BaseType::float_)
    return nir::float_ops::decode({comparison.bit_size}, bits);
  return static_cast<double>(sign_extend(bits, comparison.bit_size));
}

// Large numbers make long runs and stray accesses, and zero makes idle ones.
float oddness(const Field& field, uint64_t value) {
  constexpr float kPerBit = 1.0F / 1024;
  if (!field.is_real()) return kPerBit * static_cast<float>(value ? std::bit_width(value) : 8);
  const double magnitude = std::abs(nir::float_ops::decode({field.bytes * 8U}, value));
  return kPerBit * static_cast<float>(magnitude == 0 ? 4 : std::abs(std::log2(magnitude)));
}

class Solver {
 public:
  Solver(const Path& path, std::span<const Field> fields, Random& random)
      : path_(path), fields_(fields), random_(random), states_(path.terms.size()) {}

  Solution flip(size_t condition) {
    set_goals(condition);
    std::vector<TermId> roots;
    for (const Goal& goal : goals_) roots.push_back(goal.term);
    slice_ = slice_of(roots);
    for (const TermId id : slice_) states_[id].value = path_.terms[id].value;
    evaluate(slice_);
    for (unsigned moves = 0; moves < kMaxMoves && solution_.work < kMaxWork && improve();) ++moves;
    if (!is_met(goals_[0])) return {{}, solution_.work};
    for (const TermId id : slice_)
      if (const Term& term = path_.terms[id];
          term.kind == Term::input && states_[id].value != term.value)
        solution_.changes.push_back({term.first_operand, states_[id].value});
    return std::move(solution_);
  }

 private:
  struct Move {
    TermId input = nir::interp::kNoTerm;
    uint64_t value = 0;
    double gain = 0;
  };

  void set_goals(size_t target) {
    const auto held = [&](const Condition& which) { return path_.terms[which.term].value != 0; };
    const Condition& flipped = path_.conditions[target];
    goals_.push_back({flipped.term, !held(flipped), kTargetWeight});
    std::unordered_set<uint32_t> met;
    for (size_t n = 0; n < path_.conditions.size(); ++n) {
      const Condition& condition = path_.conditions[n];
      // Nothing tells which branches guard the target, so each try weighs them differently.
      const float weight = static_cast<float>(random_.between(4, 12)) / 8;
      if (condition.kind == Condition::in_bounds)
        goals_.push_back({condition.term, true, weight / 2});
      // A loop need not make as many trips as it did.
      else if (condition.kind == Condition::branch && n < target &&
               met.insert(condition.decision).second)
        goals_.push_back({condition.term, held(condition), weight});
    }
  }

  // The terms that the roots are made of, operands first.
  std::vector<TermId> slice_of(std::vector<TermId> pending) const {
    BitSet seen(path_.terms.size());
    std::vector<TermId> slice;
    while (!pending.empty()) {
      const TermId id = pending.back();
      pending.pop_back();
      if (seen.test(id)) continue;
      seen.set(id);
      slice.push_back(id);
      for (const TermId operand : path_.operands(path_.terms[id])) pending.push_back(operand);
    }
    std::ranges::sort(slice);
    return slice;
  }

  std::array<float, 2> distances(const Term& term, bool held) const {
    const std::span<const TermId> operands = path_.operands(term);
    const auto of = [&](unsigned i) { return states_[operands[i]].distance; };
    std::array<float, 2> result{};
    result[!held] = 1;
    if (is_comparison(term)) {
      const double gap = std::abs(as_number(term, states_[operands[0]].value) -
                                  as_number(term, states_[operands[1]].value));
      result[!held] += std::isfinite(gap) ? static_cast<float>(std::log2(1 + gap)) / 32 : 2;
      // Rounded floats that are equal could be ordered either way.
      if (gap == 0 && (term.op == Op::flt || term.op == Op::fge)) result[held] = 0.25F;
    } else if (term.bit_size == 1 && term.op == Op::inot) {
      result = {of(0)[1], of(0)[0]};
    } else if (term.bit_size == 1 && term.op == Op::iand) {
      result = {std::min(of(0)[0], of(1)[0]), of(0)[1] + of(1)[1]};
    } else if (term.bit_size == 1 && term.op == Op::ior) {
      result = {of(0)[0] + of(1)[0], std::min(of(0)[1], of(1)[1])};
    } else if (term.bit_size == 1 && term.op == Op::bcsel) {
      for (unsigned outcome = 0; outcome < 2; ++outcome)
        result[outcome] = std::min(of(0)[1] + of(1)[outcome], of(0)[0] + of(2)[outcome]);
    }
    return result;
  }

  void evaluate(std::span<const TermId> ids) {
    solution_.work += ids.size();
    for (const TermId id : ids) {
      const Term& term = path_.terms[id];
      State& state = states_[id];
      if (term.kind != Term::operation) {
        state.distance = {state.value ? kUndefinedDistance : 0,
                          state.value ? 0 : kUndefinedDistance};
        continue;
      }
      std::array<const uint64_t*, nir::kMaxAluInputs> sources;
      for (unsigned i = 0; const TermId operand : path_.operands(term))
        sources[i++] = &states_[operand].value;
      uint64_t* result = &state.value;
      undefined_ += nir::lane_function(term.op)(&result, sources.data(), 1, term.bit_size, {});
      if (state.value <= 1) state.distance = distances(term, state.value);
    }
  }

  bool is_met(const Goal& goal) const { return (states_[goal.term].value != 0) == goal.wanted; }

  // Operands of comparisons and constants suggest values for the inputs behind them.
  std::vector<double> hints_in(std::span<const TermId> ids) {
    std::vector<double> hints;
    for (const TermId id : ids)
      if (const Term& term = path_.terms[id]; is_comparison(term)) {
        const double left = as_number(term, states_[path_.operands(term)[0]].value);
        const double right = as_number(term, states_[path_.operands(term)[1]].value);
        if (std::abs(left) < 1e18 && std::abs(right) < 1e18)
          hints.insert(hints.end(), {left, right});
      }
    if (hints.size() > kMaxHints) hints.erase(hints.begin(), hints.end() - kMaxHints);
    return hints;
  }

  static std::vector<uint64_t> real_candidates(const Field& field, uint64_t current,
                                               std::span<const double> hints) {
    const double now = nir::float_ops::decode({field.bytes * 8U}, current);
    std::vector<double> numbers{0,  0.125, 0.5,      1,       2,       8,
                                64, now,   now / 16, now / 2, now * 2, now * 16};
    for (size_t n = 0; n < hints.size(); ++n)
      for (const double margin : {0.0, 0.125, -0.125}) {
        const double goal = hints[n] + margin * std::max(std::abs(hints[n]), 0.5);
        numbers.insert(numbers.end(), {goal, now + goal - hints[n ^ 1], now * goal / hints[n ^ 1]});
      }
    std::vector<uint64_t> candidates;
    for (const double number : numbers)
      if (std::abs(number) < (field.bytes == 2 ? 6e4 : 1e9))
        candidates.insert(candidates.end(),
                          {encode_real(field, number), encode_real(field, -number + 0.0)});
    return candidates;
  }

  static std::vector<uint64_t> integer_candidates(const Field& field, uint64_t now,
                                                  std::span<const double> hints) {
    std::vector<uint64_t> candidates{0, 3, 5, 6, 7, now / 2, now * 2, -now, ~uint64_t{0}};
    for (unsigned bit = 0; bit < std::min(8U * field.bytes, 32U); ++bit) {
      const uint64_t power = uint64_t{1} << bit;
      candidates.insert(candidates.end(), {now + power, now - power});
      if (bit <= 16) candidates.insert(candidates.end(), {power, power + 1});
    }
    for (size_t n = 0; n < hints.size(); ++n) {
      const auto goal = static_cast<uint64_t>(static_cast<int64_t>(hints[n]));
      const auto other = static_cast<uint64_t>(static_cast<int64_t>(hints[n ^ 1]));
      for (const uint64_t near : {goal - 1, goal, goal + 1})
        candidates.insert(candidates.end(), {near, now + near - other});
      // The operand may be a field of bits.
      for (unsigned shift = 1; goal < 256 && other < 256 && goal != other && shift < 32; ++shift)
        if ((now >> shift & (goal | other)) == other)
          candidates.push_back(now ^ (goal ^ other) << shift);
    }
    for (uint64_t& candidate : candidates) candidate &= low_bits(8 * field.bytes);
    return candidates;
  }

  Move best_move_of(TermId input, std::span<const double> hints) {
    BitSet depends(path_.terms.size());
    depends.set(input);
    std::vector<TermId> users;
    for (const TermId id : slice_)
      if (std::ranges::any_of(path_.operands(path_.terms[id]),
                              [&](TermId operand) { return depends.test(operand); })) {
        depends.set(id);
        users.push_back(id);
      }
    std::vector<Goal> goals = goals_;
    std::erase_if(goals, [&](const Goal& goal) { return !depends.test(goal.term); });
    const Field& field = fields_[path_.terms[input].first_operand];
    const auto cost_with = [&](uint64_t value) {
      states_[input].value = value;
      undefined_ = 0;
      evaluate(users);
      double cost = oddness(field, value) + kUndefinedDistance * static_cast<double>(undefined_);
      for (const Goal& goal : goals) cost += goal.weight * states_[goal.term].distance[goal.wanted];
      return cost;
    };
    const uint64_t now = states_[input].value;
    Move best{input};
    double lowest = INFINITY;
    std::vector<uint64_t> candidates = field.is_real() ? real_candidates(field, now, hints)
                                                       : integer_candidates(field, now, hints);
    std::ranges::sort(candidates);
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
    for (const uint64_t candidate : candidates) {
      // Chance settles near ties, so that another try finds another solution.
      const double cost = cost_with(candidate) + static_cast<double>(random_.below(64)) / 16384;
      if (candidate == now || !(cost < lowest)) continue;
      lowest = cost;
      best.value = candidate;
    }
    best.gain = cost_with(now) - lowest;
    return best;
  }

  // Changes the input that helps most, of those behind the first goal that is not met.
  bool improve() {
    const auto open = std::ranges::find_if(
        goals_, [&](const Goal& goal) { return !is_met(goal) && !given_up_.contains(goal.term); });
    if (open == goals_.end()) return false;
    const std::vector<TermId> behind = slice_of({open->term});
    std::vector<TermId> inputs = behind;
    std::erase_if(inputs, [&](TermId id) {
      const Term& term = path_.terms[id];
      return term.kind != Term::input || fields_[term.first_operand].kind == FieldKind::address;
    });
    while (inputs.size() > kMaxInputsPerMove)
      inputs.erase(inputs.begin() + static_cast<ptrdiff_t>(random_.below(inputs.size())));
    const std::vector<double> hints = hints_in(behind);
    Move best;
    for (const TermId input : inputs)
      if (const Move move = best_move_of(input, hints); move.gain > best.gain) best = move;
    if (!best.input) {
      given_up_.insert(open->term);
      return open != goals_.begin();
    }
    states_[best.input].value = best.value;
    evaluate(slice_);
    return true;
  }

  const Path& path_;
  std::span<const Field> fields_;
  Random& random_;
  std::vector<State> states_;  // By term.
  std::vector<Goal> goals_;    // The target comes first.
  std::vector<TermId> slice_;
  std::unordered_set<TermId> given_up_;
  uint64_t undefined_ = 0;  // Operations without a defined result.
  Solution solution_;
};

}  // namespace

Solution flip_condition(const Path& path, size_t condition, std::span<const Field> fields,
                        Random& random) {
  return Solver(path, fields, random).flip(condition);
}

}  // namespace caprock::check
