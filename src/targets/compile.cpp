#include "targets/compile.h"

#include "compiler/nir/analysis/assignments.h"
#include "compiler/nir/pass_runner.h"
#include "compiler/nir/pipeline.h"
#include "compiler/nir/text/print.h"

namespace caprock {

Program compile(std::span<const uint32_t> words, const spirv::TranslateOptions& entry,
                const Target& target, CompileContext& context) {
  return compile(*spirv::to_nir(words, entry), target, context);
}

Program compile(nir::Shader& shader, const Target& target, CompileContext& context) {
  nir::PassRunner runner(shader, context);
  runner.validate_after("spirv_to_nir");
  if (context.options.remarks) context.assignments = nir::find_assignments(shader);
  nir::lower_and_optimize(runner, target.nir_options());
  if (context.options.keep_ir) context.nir_text = nir::print_shader(shader);
  return target.compile(shader, context);
}

}  // namespace caprock
