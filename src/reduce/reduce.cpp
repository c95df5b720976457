#include "reduce/reduce.h"

#include <initializer_list>
#include <memory>
#include <vector>

#include "check/failure.h"
#include "compiler/nir/clone.h"
#include "compiler/nir/named_passes.h"
#include "compiler/nir/pass_runner.h"
#include "compiler/nir/text/parse.h"
#include "compiler/nir/validate/validate.h"
#include "reduce/edits.h"
#include "reduce/test_file.h"

namespace caprock::reduce {
namespace {

using Change = std::function<void(nir::Shader&)>;
using Passes = std::initializer_list<std::string_view>;

void run_passes(nir::Shader& shader, Passes names) {
  CompileContext context;
  nir::PassRunner runner(shader, context);
  for (const std::string_view name : names)
    nir::run_named_pass(runner, name, check::lenient_options());
}

// What says where the shader came from.
void forget_source(nir::Shader& shader) {
  shader.info.name.clear();
  for (nir::Variable* variable : shader.variables) variable->line = 0;
  for (nir::Function* function : shader.functions)
    for (nir::Variable* local : function->locals) local->line = 0;
}

class Reducer {
 public:
  Reducer(const nir::Shader& shader, const Problem& problem, const Progress& progress)
      : problem_(problem),
        progress_(progress),
        symptom_(shader, problem),
        best_{nir::clone_shader(shader), problem.context},
        size_(count_instructions(shader)) {}

  Reduction run() {
    const size_t original_size = size_;
    for (size_t before = SIZE_MAX; size_ < before || lower_register_limit();) {
      before = size_;
      try_everything(/*may_sweep=*/true);
      if (size_ == before) try_everything(/*may_sweep=*/false);
    }
    Reduction reduction = finish();
    reduction.instructions_before = original_size;
    reduction.tries = tries_;
    return reduction;
  }

 private:
  struct State {
    std::shared_ptr<const nir::Shader> shader;
    CompileContext context;
  };

  bool may_go_on() const { return !progress_ || progress_(size_); }

  // Dead code may be what the compiler trips over, so sweeping it away is itself on trial.
  void try_everything(bool may_sweep) {
    sweeps_ = false;
    sweeps_ = may_sweep && attempt(sweep, /*must_shrink=*/false);
    try_passes();
    for (int edit = 0; edit < kEditCount; ++edit) try_edit(static_cast<Edit>(edit));
    drop_options();
  }

  // Null if the change fails, or leaves invalid NIR.
  std::unique_ptr<nir::Shader> changed(const nir::Shader& shader, const Change& change) const {
    std::unique_ptr<nir::Shader> copy = nir::clone_shader(shader);
    bool is_valid = false;
    check::failure_of(problem_.context.name, [&] {
      change(*copy);
      if (sweeps_) sweep(*copy);
      is_valid = nir::validate(*copy).empty();
    });
    return is_valid ? std::move(copy) : nullptr;
  }

  bool accept(State state) {
    ++tries_;
    if (!symptom_.shows_in(*state.shader, state.context)) return false;
    // One is kept for each tenth that goes, so that a large shader's history stays small.
    if (history_.empty() || 10 * size_ <= 9 * count_instructions(*history_.back().shader))
      history_.push_back(best_);
    best_ = std::move(state);
    size_ = count_instructions(*best_.shader);
    return true;
  }

  bool attempt(const Change& change, bool must_shrink = true) {
    if (!may_go_on()) return false;
    std::unique_ptr<nir::Shader> shader = changed(*best_.shader, change);
    if (!shader || (must_shrink && count_instructions(*shader) >= size_)) return false;
    return accept({std::move(shader), best_.context});
  }

  // The compiler's passes shrink much at once, unless the bug is theirs.
  void try_passes() {
    const auto with = [&](Passes names) {
      return attempt([&](nir::Shader& shader) { run_passes(shader, names); });
    };
    if (!with({"lower_variable_initializers", "inline_functions", "lower_returns",
               "lower_var_copies", "lower_vars_to_ssa"}))
      with({"lower_vars_to_ssa"});
    for (const std::string_view pass :
         {"opt_dce", "opt_cse", "opt_constant_folding", "opt_dead_cf"})
      with({pass});
  }

  // Runs of sites, each time half as long. Later sites go first: what feeds them then dies too.
  void try_edit(Edit edit) {
    size_t sites = count_sites(*best_.shader, edit);
    for (size_t length = (sites + 1) / 2; length > 0; length = length > 1 ? (length + 1) / 2 : 0) {
      for (size_t end = sites; end > 0 && may_go_on();) {
        const size_t first = end - std::min(end, length);
        if (attempt([&](nir::Shader& shader) { apply_edit(shader, edit, first, end - first); }))
          sites = count_sites(*best_.shader, edit);
        end = std::min(first, sites);
      }
    }
  }

  bool try_options(const std::function<void(CompileContext&)>& change) {
    State state = best_;
    change(state.context);
    return !problem_.users_test && may_go_on() && accept(std::move(state));
  }

  void drop_options() {
    if (best_.context.options.register_limit)
      try_options([](CompileContext& context) { context.options.register_limit = 0; });
    if (best_.context.options.pass_limit.last_pass)
      try_options([](CompileContext& context) { context.options.pass_limit = {}; });
    if (best_.context.key.robust_buffer_access)
      try_options([](CompileContext& context) { context.key.robust_buffer_access = false; });
  }

  // With fewer registers, a smaller shader still spills.
  bool lower_register_limit() {
    const uint32_t limit = best_.context.options.register_limit;
    for (uint32_t less = limit / 2; less > 0; less /= 2)
      if (try_options([&](CompileContext& context) { context.options.register_limit -= less; }))
        return true;
    return false;
  }

  std::optional<Reduction> confirm(const State& state, const Change& tidy) const {
    const std::unique_ptr<nir::Shader> shader = changed(*state.shader, tidy);
    if (!shader || count_instructions(*shader) > count_instructions(*state.shader))
      return std::nullopt;
    forget_source(*shader);
    std::string text = compact_text(*shader);
    const std::optional<Symptom::Repeat> repeat = symptom_.repeats_in(text, state.context);
    if (!repeat) return std::nullopt;
    const std::string command = check::check_command(problem_.target, state.context, repeat->seed);
    text.insert(nir::kTextFormat.header().size(), fmt::format("// {}\n", command));
    return Reduction{.text = std::move(text),
                     .problem = repeat->message,
                     .instructions = count_instructions(*shader)};
  }

  // The smallest state whose text shows the problem without the inputs that we kept.
  Reduction finish() {
    const Change tidyings[] = {
        [](nir::Shader& shader) {
          remove_unused_variables(shader);
          run_passes(shader, {"lower_resources", "opt_constant_folding"});
          sweep(shader);
        },
        remove_unused_variables,
        [](nir::Shader&) {},
    };
    history_.push_back(best_);
    sweeps_ = false;
    for (; !history_.empty(); history_.pop_back()) {
      for (const Change& tidy : tidyings)
        if (std::optional<Reduction> reduction = confirm(history_.back(), tidy)) return *reduction;
    }
    fail_finding("the problem goes away when the shader is saved as text and checked afresh");
  }

  const Problem& problem_;
  const Progress& progress_;
  Symptom symptom_;
  State best_;
  size_t size_;
  std::vector<State> history_;
  size_t tries_ = 0;
  bool sweeps_ = false;
};

}  // namespace

Reduction reduce_shader(const nir::Shader& shader, const Problem& problem,
                        const Progress& progress) {
  return Reducer(shader, problem, progress).run();
}

}  // namespace caprock::reduce
