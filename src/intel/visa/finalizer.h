#pragma once

// From vISA to machine code.

#include <span>
#include <string>
#include <vector>

#include "compiler/program/compile_context.h"
#include "compiler/program/program.h"
#include "intel/isa/launch_state.h"
#include "intel/visa/g4/ir.h"
#include "intel/visa/kernel/kernel.h"
#include "intel/visa/options.h"

namespace caprock::visa {

struct Finalized {
  Program program;                             // Without launch state or workgroup size.
  std::vector<intel::Relocation> relocations;  // Each names its symbol.
  intel::KernelPayload payload;                // As OpenCL kernels have it.
};

Finalized finalize(const Kernel& source, const intel::DeviceInfo& device, const Options& options,
                   CompileContext& context);

// Runs passes by name, verifying as the finalizer does.
void run_passes(g4::Kernel& kernel, std::span<const std::string> names, const Options& options,
                CompileContext& context);

}  // namespace caprock::visa
