#pragma once

#include "compiler/nir/compiler_options.h"
#include "compiler/nir/nir.h"
#include "intel/isa/launch_state.h"
#include "intel/visa/kernel/kernel.h"

namespace caprock::visa {

nir::CompilerOptions nir_options_for(const intel::DeviceInfo& device);

// Fills an empty kernel from a compute shader, and says in `launch` what the kernel expects.
void from_nir(nir::Shader& shader, const intel::DeviceInfo& device, unsigned simd_width,
              Kernel& kernel, intel::LaunchState& launch);

}  // namespace caprock::visa
