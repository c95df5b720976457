#pragma once

#include "compiler/nir/nir.h"
#include "compiler/program/compile_context.h"
#include "intel/compiler/ir/shader.h"

namespace caprock::brw {

// How many values in each lane are too many for a shader that needs `peak` registers at once.
unsigned excess_values(const Shader& shader, unsigned peak);

// Picks the SIMD width from one lowering: the others' registers and cycles follow from it.
class SimdChoice {
 public:
  SimdChoice(const nir::ShaderInfo& info, const intel::DeviceInfo& device, CompileContext& context);

  unsigned first_guess() const;
  unsigned best_given(const Shader& guess, unsigned peak) const;

 private:
  CompileContext& context_;
  unsigned widths_;  // Their sum.
  unsigned invocations_ = UINT32_MAX;
};

}  // namespace caprock::brw
