#include "reduce/symptom.h"

#include <algorithm>

#include "check/compiled.h"
#include "check/failure.h"
#include "compiler/nir/text/parse.h"
#include "reduce/test_file.h"

namespace caprock::reduce {
namespace {

using check::Failure;
using check::failure_of;

constexpr size_t kMostWitnesses = 8;
constexpr uint64_t kSeedsToRepeat = 8;

uint64_t unknown_results_of(const check::Observation& seen) {
  return seen.results.size() - seen.known_results;
}

}  // namespace

void Symptom::Witness::learn(const check::Observation& seen) {
  unknown_results = unknown_results_of(seen);
  all_invocations_known = seen.all_invocations_known;
  may_fault = seen.may_fault;
}

bool Symptom::Witness::allows(const check::Observation& seen) const {
  return !seen.fault && unknown_results_of(seen) <= unknown_results &&
         seen.all_invocations_known >= all_invocations_known && seen.may_fault <= may_fault;
}

Symptom::Symptom(const nir::Shader& shader, const Problem& problem) : problem_(problem) {
  const CompileContext& context = problem.context;
  if (problem.users_test) {
    if (!problem.users_test(compact_text(shader)))
      fail_bad_input("nothing to reduce: the command must exit with 0 on the shader as it is");
    gather_witnesses(shader, check::subgroup_size_for(context));
    return;
  }
  check::Compiled compiled{.subgroup_size = check::subgroup_size_for(context)};
  const std::optional<Failure> failure = failure_of(
      context.name, [&] { compiled = check::compile_copy(shader, problem.target, context); });
  gather_witnesses(shader, compiled.subgroup_size);
  if (failure)
    kind_ = failure->kind;
  else
    find_wrong_result(*compiled.executor);
}

// A shader that the interpreter cannot run has none, and may still crash the compiler.
void Symptom::gather_witnesses(const nir::Shader& shader, unsigned subgroup_size) {
  failure_of(problem_.context.name, [&] {
    evidence_ = check::search_inputs(nir::Interpreter(shader, subgroup_size),
                                     check::Interface(shader), problem_.search);
  });
  for (const check::Round& round : evidence_.rounds) {
    witnesses_.push_back({&round.inputs, 2 * round.reference.profile.instructions + 1000});
    witnesses_.back().learn(round.reference);
  }
}

void Symptom::find_wrong_result(const sim::Executor& compiled) {
  for (size_t i = 0; i < evidence_.rounds.size(); ++i) {
    const std::string difference = check::compare(evidence_.rounds[i], compiled).difference;
    if (difference.empty()) continue;
    kind_ = check::kind_of_difference(difference);
    is_wrong_result_ = true;
    std::swap(witnesses_[0], witnesses_[i]);
    return;
  }
  fail_bad_input(
      "nothing to reduce: with these options the shader compiles, and 'check' finds no difference");
}

bool Symptom::stays_defined(const nir::Interpreter& reference, bool exact) {
  witnesses_.resize(std::min(witnesses_.size(), kMostWitnesses));
  for (Witness& witness : witnesses_) {
    const check::Observation seen =
        check::observe(reference, *witness.inputs, exact, witness.step_limit);
    if (!witness.allows(seen)) return false;
    witness.learn(seen);
  }
  return true;
}

bool Symptom::shows_in(const nir::Shader& shader, const CompileContext& context) {
  const bool exact = context.options.exact;
  check::Compiled compiled{.subgroup_size = check::subgroup_size_for(context)};
  if (!problem_.users_test) {
    const std::optional<Failure> failure = failure_of(
        context.name, [&] { compiled = check::compile_copy(shader, problem_.target, context); });
    if (is_wrong_result_ ? failure.has_value() : !failure || failure->kind != kind_) return false;
  }

  const std::vector<Witness> before = witnesses_;
  bool shows = witnesses_.empty();
  failure_of(context.name, [&] {
    const nir::Interpreter reference(shader, compiled.subgroup_size);
    if (is_wrong_result_) {
      const Witness& first = witnesses_[0];
      const check::Round round{*first.inputs,
                               check::observe(reference, *first.inputs, exact, first.step_limit)};
      if (!first.allows(round.reference)) return;
      const std::string difference = check::compare(round, *compiled.executor).difference;
      if (difference.empty() || check::kind_of_difference(difference) != kind_) return;
    }
    shows = stays_defined(reference, exact);
  });
  shows = shows && (!problem_.users_test || problem_.users_test(compact_text(shader)));
  if (!shows) witnesses_ = before;
  return shows;
}

std::optional<Symptom::Repeat> Symptom::repeats_in(const std::string& text,
                                                   const CompileContext& context) const {
  check::SearchOptions search{.exact = problem_.search.exact};
  if (problem_.users_test)
    return problem_.users_test(text) ? std::optional(Repeat{1, "the command exits with 0"})
                                     : std::nullopt;
  for (; search.seed <= (is_wrong_result_ ? kSeedsToRepeat : 1); ++search.seed) {
    check::Report report;
    const std::optional<Failure> failure = failure_of(context.name, [&] {
      report = check::check_compile(*nir::parse_shader(text), problem_.target, context, search);
    });
    if (failure && failure->kind == kind_) return Repeat{search.seed, failure->message};
    if (is_wrong_result_ && report.verdict == check::Verdict::different)
      return Repeat{search.seed, fmt::format("first wrong after {}: {}", report.wrong_pass.name,
                                             report.detail.substr(0, report.detail.find('\n')))};
  }
  return std::nullopt;
}

}  // namespace caprock::reduce
