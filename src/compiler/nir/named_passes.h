#pragma once

#include <span>
#include <string_view>

#include "compiler/nir/opt/opt.h"
#include "compiler/nir/pass_runner.h"

namespace caprock::nir {

// A pass that `caprock opt` can run on its own.
struct NamedPass {
  std::string_view name;
  bool (*run)(Shader&, const OptSettings&);
};

std::span<const NamedPass> named_passes();

// The prefix "nir_" may be left out. An unknown name is bad input.
bool run_named_pass(PassRunner& runner, std::string_view name, const CompilerOptions& options);

// The steps of the fused walk whose own names NIR_SKIP lists.
Steps skipped_steps();

}  // namespace caprock::nir
