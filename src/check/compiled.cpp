#include "check/compiled.h"

#include "check/check.h"
#include "compiler/nir/clone.h"
#include "compiler/nir/pass_runner.h"
#include "compiler/nir/pipeline.h"
#include "targets/compile.h"

namespace caprock::check {

Compiled compile_copy(const nir::Shader& shader, const Target* target, CompileContext context) {
  const std::unique_ptr<nir::Shader> copy = nir::clone_shader(shader);
  if (target) {
    const Program program = compile(*copy, *target, context);
    return {target->make_executor(program), program.simd_width, program.statistics.instructions};
  }
  nir::PassRunner runner(*copy, context);
  runner.validate_after("spirv_to_nir");
  nir::lower_and_optimize(runner, lenient_options());
  return {std::make_unique<nir::Interpreter>(*copy, subgroup_size_for(context)),
          subgroup_size_for(context)};
}

}  // namespace caprock::check
