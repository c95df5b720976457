#include "check/search.h"

#include <algorithm>
#include <utility>

#include "check/mutation.h"
#include "compiler/nir/text/print.h"

namespace caprock::check {
namespace {

using nir::interp::Condition;
using nir::interp::Decision;

// The budget is counted in work, never in time, so that a seed always gives the same rounds. It
// starts afresh with each new block, up to a multiple.
constexpr unsigned kMinRuns = 10;
constexpr unsigned kMaxRuns = 80;
constexpr uint64_t kMaxWork = 5'000'000;
constexpr unsigned kMaxRenewals = 10;
constexpr unsigned kFreshRounds = 4;
constexpr unsigned kFreshRunsWithOpenGoals = 10;
constexpr unsigned kRoundsKeptForComparisons = 12;
constexpr unsigned kTriesPerBranch = 16;
constexpr unsigned kTriesPerComparison = 2;
constexpr unsigned kMaxWidenings = 20;
constexpr uint32_t kResultsWanted = 96;
constexpr unsigned kRepairsInARow = 4;
constexpr uint64_t kFirstStepLimit = 20'000;
constexpr uint64_t kLastStepLimit = 1'280'000;

class Search {
 public:
  Search(const nir::Interpreter& reference, const Interface& interface,
         const SearchOptions& options)
      : reference_(reference),
        options_(options),
        random_(options.seed),
        evidence_{std::make_unique<Interface>(interface)},
        interface_(*evidence_.interface) {
    evidence_.blocks_run.resize(reference.block_count());
  }

  Evidence run() {
    while (has_budget()) {
      // Where runs are costly, those that are aimed come first.
      const bool can_explore = work_ < kMaxWork / 2 * options_.effort;
      const bool wants_fresh = evidence_.rounds.empty() ||
                               (can_explore && fresh_runs_ < kFreshRounds * options_.effort) ||
                               random_.one_in(10);
      std::optional<Inputs> inputs;
      if (!wants_fresh && can_explore && runs_ % 4 == 0) inputs = widened();
      if (!wants_fresh && !inputs) inputs = steered();
      if (!wants_fresh && !inputs) inputs = widened();
      if (!inputs && !wants_fresh && is_done()) break;
      pursue(inputs ? std::move(*inputs) : generate_inputs(interface_, fresh_runs_++, random_),
             !inputs);
    }
    return std::move(evidence_);
  }

 private:
  struct Goal {
    uint8_t outcomes = 0;
    uint32_t tries = 0;
  };

  bool has_budget() const {
    const uint64_t runs = kMaxRuns * options_.effort;
    const uint64_t work = kMaxWork * options_.effort;
    if (runs_ >= kMaxRenewals * runs || work_ >= kMaxRenewals * work) return false;
    // Having anything to compare is worth more than another block.
    if (evidence_.rounds.empty()) return true;
    const unsigned idle_runs = runs_ - runs_at_progress_;
    return idle_runs < kMinRuns || (idle_runs < runs && work_ - work_at_progress_ < work);
  }

  // The blocks that the other outcome would probably open up: those in a row that have not run.
  unsigned prize(const Decision& decision) const {
    constexpr unsigned kMost = 32;
    if (!decision.is_branch) return 0;
    const uint32_t first = decision.first_blocks[decision.outcomes & 1];
    unsigned count = 0;
    while (count < kMost && first + count < reference_.block_count() &&
           !evidence_.blocks_run.test(first + count))
      ++count;
    return count;
  }

  bool is_done() const {
    const bool complete =
        evidence_.blocks_run.count() == reference_.block_count() && best_known_share_ > 0.5;
    return complete || fresh_runs_ >= kFreshRunsWithOpenGoals * options_.effort;
  }

  // Small sizes leave most of a workgroup idle.
  std::optional<Inputs> widened() {
    const auto& size = interface_.workgroup_size;
    const uint64_t wanted = std::min(size[0] * size[1] * size[2], kResultsWanted);
    if (most_results_ >= wanted || widenings_++ >= kMaxWidenings * options_.effort)
      return std::nullopt;
    const Round& best = *std::ranges::max_element(
        evidence_.rounds, {}, [](const Round& round) { return round.reference.known_results; });
    Inputs inputs = best.inputs;
    widen(inputs, best.reference, random_);
    return inputs;
  }

  // Changes a kept round's inputs for a decision that has gone only one way: one little tried, with
  // much behind it.
  std::optional<Inputs> steered() {
    Round* parent = nullptr;
    size_t chosen = 0;
    uint64_t best_rank = UINT64_MAX;
    for (size_t n = 0; n < goals_.size(); ++n) {
      const Goal& goal = goals_[n];
      if (!goal.outcomes || goal.outcomes == Decision::kBothOutcomes) continue;
      for (Round& round : evidence_.rounds) {
        const Decision& decision = round.reference.decisions[n];
        if (!decision.outcomes || !decision.origins) continue;
        if (goal.tries >=
            (decision.is_branch ? kTriesPerBranch : kTriesPerComparison) * options_.effort)
          break;
        const uint64_t rank = (goal.tries + 1) * uint64_t{1000} / (1 + prize(decision)) << 32 |
                              random_.below(UINT32_MAX);
        if (rank >= best_rank) continue;
        best_rank = rank;
        parent = &round;
        chosen = n;
      }
    }
    if (!parent) return std::nullopt;
    const Decision decision = parent->reference.decisions[chosen];
    const unsigned tries = goals_[chosen].tries++;
    const auto meets = [&](const Condition& condition) { return condition.decision == chosen; };
    if (parent->inputs.followed != decision.invocation &&
        std::ranges::none_of(parent->reference.path.conditions, meets)) {
      parent->inputs.followed = decision.invocation;
      parent->reference = run_reference(parent->inputs);
    }
    Inputs inputs = parent->inputs;
    // What the formulas leave out can defeat every solution.
    if (tries % 4 == 3 || !steer(inputs, parent->reference, chosen, random_, work_))
      shake(inputs, parent->reference, decision.origins, random_);
    return inputs;
  }

  Observation run_reference(const Inputs& inputs) {
    Observation seen = observe(reference_, inputs, options_.exact, step_limit_);
    ++runs_;
    work_ += seen.work;
    return seen;
  }

  // One of the last branches that went only one way: what kept an idle run from its stores.
  std::optional<uint32_t> late_gate(const Observation& seen) {
    std::optional<uint32_t> gate;
    for (const Condition& condition : seen.path.conditions)
      if (condition.kind == Condition::branch &&
          seen.decisions[condition.decision].outcomes != Decision::kBothOutcomes &&
          (!gate || !random_.one_in(3)))
        gate = condition.decision;
    return gate;
  }

  Inputs repaired(Inputs inputs, const Observation& seen) {
    if (seen.strayed && !random_.one_in(4)) {
      if (std::exchange(inputs.followed, *seen.strayed) == *seen.strayed
              ? bring_in_bounds(inputs, seen, random_, work_)
              : bring_in_bounds(inputs, run_reference(inputs), random_, work_))
        return inputs;
    }
    if (!seen.fault && seen.results.empty() && seen.all_invocations_known && !random_.one_in(4))
      if (const auto gate = late_gate(seen); gate && steer(inputs, seen, *gate, random_, work_))
        return inputs;
    repair(inputs, seen, random_);
    return inputs;
  }

  // Runs the inputs, and repairs them while they prove too little.
  void pursue(Inputs inputs, bool fresh) {
    for (unsigned repairs = 0; has_budget(); ++repairs) {
      Observation seen = run_reference(inputs);
      if (seen.fault == sim::FaultKind::step_limit && evidence_.rounds.empty() &&
          (repairs > 0 || !seen.suspects))
        step_limit_ = std::min(4 * step_limit_, kLastStepLimit);
      if (!seen.known_results) evidence_.doubt = seen.doubt;
      const double known_share = seen.known_results ? static_cast<double>(seen.known_results) /
                                                          static_cast<double>(seen.results.size())
                                                    : 0;
      // A costly run is better spent on other styles of input than on repairs.
      const bool promising =
          ((fresh && (evidence_.rounds.empty() || work_ < kMaxWork)) || adds_blocks(seen)) &&
          (seen.fault ? evidence_.rounds.empty() || seen.work < kMaxWork / 4
                      : seen.work < kMaxWork);
      const bool wants_repair =
          promising && repairs < kRepairsInARow &&
          (!seen.known_results || (known_share < 0.5 && best_known_share_ < 0.5));
      std::optional<Inputs> next;
      if (seen.misread && fresh && repairs < kRepairsInARow &&
          !learn_floats(interface_, next.emplace(inputs), seen, random_))
        next.reset();
      if (wants_repair && !next) next = repaired(inputs, seen);
      if (seen.known_results) offer({std::move(inputs), std::move(seen)}, known_share);
      if (!next) return;
      inputs = std::move(*next);
    }
  }

  bool adds_blocks(const Observation& seen) const {
    return BitSet(evidence_.blocks_run).merge(seen.blocks_run);
  }

  void offer(Round round, double known_share) {
    const Observation& seen = round.reference;
    goals_.resize(seen.decisions.size());
    bool adds_outcomes = false;
    for (size_t n = 0; n < goals_.size(); ++n)
      adds_outcomes |= (seen.decisions[n].outcomes & ~goals_[n].outcomes) != 0;
    const size_t kept = evidence_.rounds.size();
    const bool keep = adds_blocks(seen) || 2 * seen.known_results > 3 * most_results_ ||
                      known_share > best_known_share_ + 0.1 ||
                      kept < kFreshRounds * options_.effort ||
                      (adds_outcomes && kept < kRoundsKeptForComparisons * options_.effort);
    if (!keep) return;
    for (size_t n = 0; n < goals_.size(); ++n) goals_[n].outcomes |= seen.decisions[n].outcomes;
    if (evidence_.blocks_run.merge(seen.blocks_run)) {
      runs_at_progress_ = runs_;
      work_at_progress_ = work_;
    }
    step_limit_ = std::clamp(2 * seen.profile.instructions, step_limit_, kLastStepLimit);
    best_known_share_ = std::max(best_known_share_, known_share);
    most_results_ = std::max(most_results_, seen.known_results);
    evidence_.rounds.push_back(std::move(round));
  }

  const nir::Interpreter& reference_;
  const SearchOptions& options_;
  Random random_;
  Evidence evidence_;
  Interface& interface_;
  std::vector<Goal> goals_;  // By decision.
  double best_known_share_ = 0;
  uint64_t step_limit_ = kFirstStepLimit;
  uint64_t work_ = 0;
  uint64_t most_results_ = 0;
  unsigned widenings_ = 0;
  uint64_t work_at_progress_ = 0;
  unsigned runs_at_progress_ = 0;
  unsigned runs_ = 0;
  unsigned fresh_runs_ = 0;
};

}  // namespace

Evidence search_inputs(const nir::Interpreter& reference, const Interface& interface,
                       const SearchOptions& options) {
  return Search(reference, interface, options).run();
}

std::shared_ptr<const Evidence> evidence_for(const nir::Shader& shader,
                                             const nir::Interpreter& reference,
                                             unsigned subgroup_size, const SearchOptions& options) {
  const auto search = [&] {
    return std::make_shared<const Evidence>(search_inputs(reference, Interface(shader), options));
  };
  if (!options.memo) return search();
  std::shared_ptr<const Evidence>& known =
      (*options.memo)[std::to_string(reference.sees_subgroups() ? subgroup_size : 0) +
                      nir::print_shader(shader)];
  if (!known) known = search();
  return known;
}

}  // namespace caprock::check
