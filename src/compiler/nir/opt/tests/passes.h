#pragma once

#include <string_view>

#include "compiler/nir/named_passes.h"
#include "compiler/nir/tests/fixture.h"

namespace caprock::nir::test {

// The named pass, then dead code elimination if it made progress.
inline Pass named(std::string_view name, const CompilerOptions& options = {}, bool exact = false) {
  return [=](Shader& shader) {
    CompileContext context;
    context.options.exact = exact;
    PassRunner runner(shader, context);
    const bool progress = run_named_pass(runner, name, options);
    if (progress) run_named_pass(runner, "opt_dce", options);
    return progress;
  };
}

}  // namespace caprock::nir::test
