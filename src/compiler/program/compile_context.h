#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/program/pass_limit.h"
#include "compiler/program/pipeline_layout.h"
#include "compiler/program/stage.h"

namespace caprock {

namespace nir {
class Shader;
}
struct CompileTrace;
struct PassEvent;

// Choices of the user that are not pipeline state.
struct CompileOptions {
  bool validate = true;
  bool exact = false;           // No inexact rewrites and no fusing.
  bool remarks = false;         // Collect CompileContext::remarks.
  bool keep_ir = false;         // Collect CompileContext::nir_text and ir_text.
  bool for_cuda = false;        // For Target::to_cubin: ask only for what a CUDA launch gives.
  uint32_t register_limit = 0;  // Registers that the allocator may use; 0 is all.
  std::string visa_options;     // In the spelling of IGC_VISAOptions, and applied after it.
  PassLimit pass_limit;         // What it leaves open comes from the environment.
};

struct Remark {
  uint32_t line = 0;
  std::string text;
};

// A line of the source that assigns to a named variable.
struct Assignment {
  uint32_t line = 0;
  std::string variable;
};

// What the unroller did with a loop, and why.
struct LoopDecision {
  uint32_t id = 0;
  std::string_view action;  // "keep", "remove", "unroll" or "partial".
  std::string reason;
};

// One compile's settings, and what it reports beside its Program.
struct CompileContext {
  // Whether the IR validators run: they are built, and neither flag nor variable turns them off.
  bool validates() const;
  // The number of the last optional pass that runs in this shader, or kNoPassLimit.
  uint32_t pass_limit() const;

  CompileOptions options;
  StageKey key;
  const PipelineLayout* layout = nullptr;  // Null infers it from the shader.
  std::string name;                        // For dumps.

  uint32_t shader_number = 1;  // Its place in a batch, for the variables that bisect one.

  // Called after each NIR pass that made progress. It may edit the shader, to plant a fault.
  std::function<void(std::string_view pass, nir::Shader&)> after_nir_pass;
  // Around the passes of every IR, NIR included. `after_pass` follows those that made progress,
  // before they are validated, and may edit a back end's IR.
  std::function<void(const PassEvent&)> before_pass;
  std::function<void(const PassEvent&)> after_pass;

  CompileTrace* trace = nullptr;  // Filled in, if given: see trace.h.

  uint32_t passes_run = 0;
  std::vector<Remark> remarks;
  std::vector<LoopDecision> loop_decisions;  // With the remarks; in order, so the last counts.
  std::vector<Assignment> assignments;       // With the remarks, to name what is spilled.
  std::string nir_text;                      // NIR as the back end selects from it.
  std::string ir_text;                       // The back end's final IR.
  std::string visa_text;                     // From the targets that go through vISA.
};

}  // namespace caprock
