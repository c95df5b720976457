#include "compiler/nir/lower/lower.h"

namespace caprock::nir {

void lower_early(PassRunner& runner, const CompilerOptions& /*options*/) {
  runner.run("nir_lower_variable_initializers", lower_variable_initializers);
  runner.run("nir_inline_functions", inline_functions);
  runner.run("nir_lower_returns", lower_returns);
  runner.run("nir_lower_var_copies", lower_var_copies);
  runner.run("nir_lower_io_to_temporaries", lower_io_to_temporaries);
  runner.run("nir_lower_vars_to_ssa", lower_vars_to_ssa);
  runner.run("nir_propagate_invariant", propagate_invariant);
}

void lower_late(PassRunner& runner, const CompilerOptions& options) {
  runner.run("nir_lower_indexed_arrays", lower_indexed_arrays, options, runner.context());
  runner.run("nir_lower_io", lower_io);
  runner.run("nir_lower_resources", lower_resources, runner.context().layout);
  runner.run("nir_lower_tex", lower_tex, options);
  runner.run("nir_lower_system_values", lower_system_values);
}

}  // namespace caprock::nir
