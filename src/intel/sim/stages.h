#pragma once

// The fixed-function hardware around each stage's threads.

#include "intel/sim/kernel.h"
#include "sim/executor.h"

namespace caprock::intel {

sim::Profile run_compute_stage(const Kernel& kernel, const sim::Dispatch& dispatch,
                               const sim::Resources& resources, const sim::RunSettings& settings);
sim::Profile run_vertex_stage(const Kernel& kernel, const sim::VertexBatch& batch,
                              const sim::Resources& resources, const sim::RunSettings& settings);
sim::Profile run_fragment_stage(const Kernel& kernel, const sim::FragmentBatch& batch,
                                const sim::Resources& resources, const sim::RunSettings& settings);

}  // namespace caprock::intel
