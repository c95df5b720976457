#include "intel/compiler/compile.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <memory>

#include "compiler/backend/spill_remarks.h"
#include "compiler/nir/pipeline.h"
#include "intel/common/trace.h"
#include "intel/compiler/debug.h"
#include "intel/compiler/dump.h"
#include "intel/compiler/generate.h"
#include "intel/compiler/ir/text.h"
#include "intel/compiler/pass_runner.h"
#include "intel/compiler/passes.h"
#include "intel/compiler/performance.h"
#include "intel/compiler/select/select.h"
#include "intel/compiler/simd_choice.h"
#include "intel/isa/codec.h"
#include "intel/isa/scoreboard.h"
#include "intel/isa/validate.h"

namespace caprock::brw {
namespace {

constexpr uint32_t kMaxSharedBytes = 64 << 10;

// A shader at one width, lowered as far as register allocation.
struct Variant {
  std::unique_ptr<Shader> shader;
  Program program;
  unsigned peak_registers = 0;
};

void lower(Shader& shader, CompileContext& context) {
  PassRunner passes(shader, context);
  passes.start("select_instructions");

  passes.run("opt_dead_code_eliminate", opt_dead_code_eliminate);
  passes.run("opt_remove_halts", opt_remove_halts);
  shader.phase = Phase::after_opt_loop;

  passes.run("lower_subgroup_ops", lower_subgroup_ops);
  // At the least width only the ALU can be too wide, and that is split below.
  const bool was_split = shader.dispatch_width > shader.device.min_simd_width &&
                         passes.run("lower_simd_width", lower_simd_width);
  passes.run("lower_logical_sends", lower_logical_sends);
  shader.phase = Phase::after_early_lowering;

  passes.run("lower_load_payload", lower_load_payload);
  shader.phase = Phase::after_middle_lowering;

  passes.run("lower_simd_width", lower_simd_width);
  if (was_split) passes.run("opt_split_virtual_grfs", opt_split_virtual_grfs);
  passes.run("opt_register_coalesce", opt_register_coalesce);
  passes.run("lower_integer_multiplication", lower_integer_multiplication);
  if (passes.run("lower_regioning", lower_regioning))
    passes.run("lower_simd_width", lower_simd_width);
  passes.run("opt_combine_moves", opt_combine_moves);
  passes.run("opt_control_flow", opt_control_flow);
  shader.phase = Phase::after_late_lowering;
}

void allocate(Shader& shader, CompileContext& context) {
  PassRunner passes(shader, context);
  AllocationOptions options{
      shader.insts, debug_enabled(Debug::spill_all),
      context.options.keep_ir || debug_enabled(Debug::optimizer | Debug::annotate)};
  passes.run("schedule_instructions", schedule_instructions);
  if (dumps_stage(shader.stage) && debug_enabled(Debug::register_pressure)) dump_pressure(shader);
  passes.run("allocate_registers", allocate_registers, std::move(options));
  backend::remark_on_spills(shader.spilled_lines, available_registers(shader), context);
  if (shader.spilled_values && debug_enabled(Debug::perf))
    fmt::print(stderr, "{}: {} values went to scratch memory for lack of registers at SIMD{}\n",
               context.name, shader.spilled_values, shader.dispatch_width);
}

Statistics statistics_of(const Shader& shader, size_t instructions) {
  Statistics statistics{.instructions = static_cast<uint32_t>(instructions),
                        .registers = shader.max_live_registers,
                        .cycles = shader.cycles,
                        .pressure_spills = shader.spilled_values};
  for (const Inst* inst : shader.insts) {
    statistics.loops += inst->opcode == Opcode::while_;
    statistics.spills += inst->memory == Memory::scratch && inst->has_side_effects;
  }
  return statistics;
}

// Leaves `code` with its waits.
std::vector<uint8_t> encode(const Shader& shader, std::vector<intel::Inst>& code,
                            CompileContext& context) {
  const auto compaction = debug_enabled(Debug::no_compaction) ? intel::Compaction::never
                                                              : intel::Compaction::where_possible;
  code = intel::insert_scoreboard(shader.device, std::move(code), debug_enabled(Debug::stall));
  std::vector<uint8_t> bytes = intel::assemble(shader.device, code, compaction);
  if (!context.validates()) return bytes;
  Findings findings = intel::validate_code(shader.device, bytes);
  for (Finding& finding : findings) finding.pass = "generate";
  if (!findings.empty()) throw ValidationError(std::move(findings));
  return bytes;
}

}  // namespace

Program compile(nir::Shader& nir, const intel::DeviceInfo& device, CompileContext& context) {
  if (nir.info.shared_size > kMaxSharedBytes)
    fail_unsupported("{} bytes of shared memory; {} has {}", nir.info.shared_size, device.name,
                     kMaxSharedBytes);
  const Survey survey = survey_shader(nir, context.key, device);
  const auto lowered_at = [&](unsigned width) {
    Variant variant;
    variant.shader = select_instructions(nir, survey, context.key, device, width, variant.program);
    variant.shader->register_limit = context.options.register_limit;
    lower(*variant.shader, context);
    variant.peak_registers = peak_pressure(*variant.shader);
    return variant;
  };

  const SimdChoice choice(nir.info, device, context);
  Variant variant = lowered_at(choice.first_guess());
  if (const unsigned excess = excess_values(*variant.shader, variant.peak_registers)) {
    nir::PassRunner runner(nir, context);
    if (nir::reduce_register_pressure(runner, excess))
      if (Variant leaner = lowered_at(choice.first_guess());
          leaner.peak_registers < variant.peak_registers)
        variant = std::move(leaner);
  }
  if (const unsigned width = choice.best_given(*variant.shader, variant.peak_registers);
      width != choice.first_guess())
    variant = lowered_at(width);
  Shader& shader = *variant.shader;
  allocate(shader, context);

  std::vector<uint32_t> lines;
  std::vector<intel::Inst> code = generate(shader, context.trace ? &lines : nullptr);
  Program& program = variant.program;
  program.stage = shader.stage;
  program.simd_width = shader.dispatch_width;
  program.workgroup_size = nir.info.workgroup_size;
  program.shared_bytes = nir.info.shared_size;
  // Hardware gives each thread a power of two, from 1 KB.
  program.scratch_bytes =
      shader.scratch_bytes ? std::bit_ceil(std::max(shader.scratch_bytes, 1024U)) : 0;
  program.statistics = statistics_of(shader, code.size());
  program.code = encode(shader, code, context);
  if (context.trace) intel::trace_program(device, program, code, lines, *context.trace);
  if (context.options.keep_ir) context.ir_text = print(shader);
  if (dumps_stage(shader.stage)) dump_program(shader, program, context.name);
  return std::move(program);
}

}  // namespace caprock::brw
