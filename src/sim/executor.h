#pragma once

#include "sim/dispatch.h"
#include "sim/fault.h"
#include "sim/fragment.h"
#include "sim/resources.h"
#include "sim/settings.h"
#include "sim/vertex.h"

namespace caprock::sim {

// A shader made ready to run: decoded machine code, or the NIR interpreter. It keeps its own copy
// of what it was made from and no state between runs, so threads may share it. Callers use the
// function for the shader's stage. A run that goes wrong throws `Fault`.
class Executor {
 public:
  virtual ~Executor() = default;

  virtual Profile run_compute(const Dispatch& dispatch, const Resources& resources,
                              const RunSettings& settings) const = 0;
  virtual Profile run_vertices(const VertexBatch& batch, const Resources& resources,
                               const RunSettings& settings) const = 0;
  virtual Profile run_fragments(const FragmentBatch& batch, const Resources& resources,
                                const RunSettings& settings) const = 0;
};

}  // namespace caprock::sim
