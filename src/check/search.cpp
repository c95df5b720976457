#include "check/search.h"

#include <algorithm>

#include "check/mutation.h"

namespace caprock::check {
namespace {

using nir::interp::Decision;

// The budget is counted in work, never in time, so that a seed always gives the same rounds. It
// starts afresh with each new block, up to a multiple.
constexpr unsigned kMaxRuns = 80;
constexpr uint64_t kMaxWork = 5'000'000;
constexpr unsigned kMaxRenewals = 8;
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
      const bool wants_fresh = evidence_.rounds.empty() ||
                               fresh_runs_ < kFreshRounds * options_.effort || random_.one_in(10);
      std::optional<Inputs> inputs;
      if (!wants_fresh && runs_ % 4 == 0) inputs = widened();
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
    return runs_ - runs_at_progress_ < runs && work_ - work_at_progress_ < work;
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
    const Round* parent = nullptr;
    size_t chosen = 0;
    uint64_t best_rank = UINT64_MAX;
    for (size_t n = 0; n < goals_.size(); ++n) {
      const Goal& goal = goals_[n];
      if (!goal.outcomes || goal.outcomes == Decision::kBothOutcomes) continue;
      for (const Round& round : evidence_.rounds) {
        const Decision& decision = round.reference.decisions[n];
        if (!decision.outcomes || !(decision.origins[0] | decision.origins[1])) continue;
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
    ++goals_[chosen].tries;
    Inputs inputs = parent->inputs;
    steer(inputs, parent->reference, parent->reference.decisions[chosen], random_);
    return inputs;
  }

  // Runs the inputs, and repairs them while they prove too little.
  void pursue(Inputs inputs, bool fresh) {
    for (unsigned repairs = 0; has_budget(); ++repairs) {
      Observation seen = observe(reference_, inputs, options_.exact, step_limit_);
      ++runs_;
      work_ += seen.work;
      if (seen.fault == sim::FaultKind::step_limit && evidence_.rounds.empty() &&
          (repairs > 0 || !seen.suspects))
        step_limit_ = std::min(4 * step_limit_, kLastStepLimit);
      if (!seen.known_results) evidence_.doubt = seen.doubt;
      const double known_share = seen.known_results ? static_cast<double>(seen.known_results) /
                                                          static_cast<double>(seen.results.size())
                                                    : 0;
      // A costly run is better spent on other styles of input than on repairs.
      const bool promising = (fresh || adds_blocks(seen)) && (seen.fault || seen.work < kMaxWork);
      const bool wants_repair =
          promising && repairs < kRepairsInARow &&
          (!seen.known_results || (known_share < 0.5 && best_known_share_ < 0.5));
      std::optional<Inputs> next;
      if (seen.misread && fresh && repairs < kRepairsInARow &&
          !learn_floats(interface_, next.emplace(inputs), seen, random_))
        next.reset();
      if (wants_repair && !next) repair(next.emplace(inputs), seen, random_);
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

}  // namespace caprock::check
