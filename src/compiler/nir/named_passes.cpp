#include "compiler/nir/named_passes.h"

#include <string>

#include "compiler/nir/analysis/divergence.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/opt/loop_unroll.h"
#include "util/debug_flags.h"
#include "util/diagnostic.h"

namespace caprock::nir {
namespace {

template <auto kPass, auto... kArguments>
bool each_function(Shader& shader, const OptSettings& settings) {
  bool progress = false;
  for (Function* function : shader.functions) {
    if constexpr (requires { kPass(*function, kArguments...); })
      progress |= kPass(*function, kArguments...);
    else
      progress |= kPass(*function, settings, kArguments...);
  }
  return progress;
}

template <auto kPass>
bool whole_shader(Shader& shader, const OptSettings& settings) {
  if constexpr (requires { kPass(shader); }) {
    return kPass(shader);
  } else if constexpr (requires { kPass(shader, nullptr); }) {
    return kPass(shader, nullptr);
  } else if constexpr (requires { kPass(shader, settings.options, settings.exact); }) {
    return kPass(shader, settings.options, settings.exact);
  } else {
    return kPass(shader, settings.options);
  }
}

bool lower_indexed_arrays_quietly(Shader& shader, const OptSettings& settings) {
  CompileContext context;
  return lower_indexed_arrays(shader, settings.options, context);
}

bool unroll(Function& function, const OptSettings& settings) {
  return unroll_loops(function, settings.options);
}

bool simplify_all(Function& function, const OptSettings& settings, Steps steps) {
  return simplify(function, settings, steps);
}

bool annotate_divergence(Function& function) {
  analyze_divergence(function);
  return false;
}

constexpr Steps kRules = Steps::fold | Steps::algebraic | Steps::use_counts;

constexpr NamedPass kPasses[] = {
    {"nir_lower_variable_initializers", whole_shader<lower_variable_initializers>},
    {"nir_inline_functions", whole_shader<inline_functions>},
    {"nir_lower_returns", whole_shader<lower_returns>},
    {"nir_lower_var_copies", whole_shader<lower_var_copies>},
    {"nir_lower_io_to_temporaries", whole_shader<lower_io_to_temporaries>},
    {"nir_lower_vars_to_ssa", whole_shader<lower_vars_to_ssa>},
    {"nir_propagate_invariant", whole_shader<propagate_invariant>},
    {"nir_lower_io", whole_shader<lower_io>},
    {"nir_lower_resources", whole_shader<lower_resources>},
    {"nir_lower_tex", whole_shader<lower_tex>},
    {"nir_lower_system_values", whole_shader<lower_system_values>},
    {"nir_lower_subgroups", whole_shader<lower_subgroups>},
    {"nir_lower_access_sizes", whole_shader<lower_access_sizes>},
    {"nir_lower_non_uniform_access", whole_shader<lower_non_uniform_access>},
    {"nir_lower_int64", whole_shader<lower_int64>},
    {"nir_lower_bit_size", whole_shader<lower_bit_size>},
    {"nir_lower_indexed_arrays", lower_indexed_arrays_quietly},
    {"nir_simplify", each_function<simplify_all, Steps::all_main>},
    {"nir_lower_alu_to_scalar", each_function<simplify_all, Steps::none>},
    {"nir_lower_phis_to_scalar", each_function<simplify_all, Steps::none>},
    {"nir_copy_prop", each_function<simplify_all, Steps::none>},
    {"nir_opt_constant_folding", each_function<simplify_all, Steps::fold>},
    {"nir_opt_algebraic", each_function<simplify_all, kRules>},
    {"nir_opt_algebraic_late", each_function<simplify_all, kRules | Steps::late | Steps::lower>},
    {"nir_lower_alu", each_function<simplify_all, Steps::fold | Steps::lower>},
    {"nir_opt_cse", each_function<simplify_all, Steps::cse>},
    {"nir_opt_remove_phis", each_function<simplify_all, Steps::phis>},
    {"nir_opt_dead_cf", each_function<simplify_all, Steps::dead_cf | Steps::phis>},
    {"nir_opt_dce", each_function<eliminate_dead_code>},
    {"nir_opt_peephole_select", each_function<flatten_ifs>},
    {"nir_opt_if", each_function<simplify_branches>},
    {"nir_opt_large_constants", each_function<stack_constant_arrays>},
    {"nir_opt_forward_memory", each_function<forward_memory>},
    {"nir_opt_load_store_vectorize", each_function<vectorize_memory>},
    {"nir_opt_shrink_vectors", each_function<shrink_loads>},
    {"nir_opt_licm", each_function<hoist_loop_invariants>},
    {"nir_opt_sink", each_function<sink_instructions>},
    {"nir_opt_rematerialize", each_function<rematerialize, 0U, kMaxRematerializeCost>},
    {"nir_schedule", each_function<schedule_for_pressure, 0U>},
    {"nir_opt_loop_unroll", each_function<unroll>},
    {"nir_opt_fuse_ffma", each_function<fuse_multiply_adds>},
    {"nir_divergence_analysis", each_function<annotate_divergence>},
};

}  // namespace

std::span<const NamedPass> named_passes() { return kPasses; }

bool run_named_pass(PassRunner& runner, std::string_view name, const CompilerOptions& options) {
  std::string known;
  for (const NamedPass& pass : kPasses) {
    if (pass.name == name || pass.name.substr(4) == name)
      return runner.run(pass.name, pass.run, OptSettings{options, runner.context().options.exact});
    known.append(known.empty() ? "" : ", ").append(pass.name);
  }
  fail_bad_input("unknown NIR pass '{}'; the passes are {}", name, known);
}

Steps skipped_steps() {
  static const Steps skipped = [] {
    Steps steps = Steps::none;
    for (const std::string& name : environment_words("NIR_SKIP")) {
      if (name == "nir_opt_constant_folding") steps |= Steps::fold;
      if (name == "nir_opt_algebraic") steps |= Steps::algebraic;
      if (name == "nir_opt_cse") steps |= Steps::cse;
      if (name == "nir_opt_remove_phis") steps |= Steps::phis;
      if (name == "nir_opt_dead_cf") steps |= Steps::dead_cf;
    }
    return kValidatorsBuilt ? steps : Steps::none;
  }();
  return skipped;
}

}  // namespace caprock::nir
