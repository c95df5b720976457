#include "gallium/drivers/r600/sb/pipeline.h"

#include <algorithm>
#include <cstdio>
#include <memory>

#include "compiler/backend/spill_remarks.h"
#include "compiler/nir/nir.h"
#include "compiler/program/pass_runner.h"
#include "gallium/drivers/r600/sb/debug.h"
#include "gallium/drivers/r600/sb/finalize.h"
#include "gallium/drivers/r600/sb/from_bytecode/from_bytecode.h"
#include "gallium/drivers/r600/sb/from_nir/from_nir.h"
#include "gallium/drivers/r600/sb/passes.h"
#include "gallium/drivers/r600/sb/text.h"
#include "gallium/drivers/r600/sb/trace.h"
#include "gallium/drivers/r600/sb/validate.h"

namespace caprock::r600::sb {
namespace {

struct Pass {
  std::string_view name;
  bool (*run)(Shader&);
};

constexpr Pass kNumberValues = {"sb_gvn", number_values};
constexpr Pass kDeadCode = {"sb_dce", eliminate_dead_code};
constexpr Pass kPeephole = {"sb_peephole", peephole};
constexpr Pass kConvertIfs = {"sb_if_conversion", convert_ifs};
constexpr Pass kMoveCode = {"sb_gcm", move_code};
constexpr Pass kPasses[] = {kNumberValues, kDeadCode, kPeephole, kConvertIfs, kMoveCode};
constexpr std::string_view kAllocate = "sb_allocate";

class Runner final : public PassRunner {
 public:
  Runner(Shader& shader, CompileContext& context) : PassRunner(context), shader_(shader) {
    shader.safe_math |= context.options.exact || debug_options().safe_math;
  }

  std::any ir() override { return &shader_; }
  std::string ir_text() const override { return print(shader_); }

  bool run(const Pass& pass) {
    return run_pass(pass.name, [&] { return pass.run(shader_); });
  }

  void optimize() {
    clean_up();
    if (run(kConvertIfs)) clean_up();
    if (run(kPeephole)) clean_up();
    run(kMoveCode);
  }

  SpillCounts allocate_registers() {
    const uint32_t limit = context().options.register_limit;
    SpillCounts counts;
    run_pass(kAllocate, [&] {
#ifndef NDEBUG
      if (context().validates()) before_allocation_ = validator::operand_names(shader_);
#endif
      counts = allocate(shader_, limit ? limit : kFirstClauseTemp);
      return true;
    });
    return counts;
  }

 private:
  void clean_up() {
    run(kNumberValues);
    run(kDeadCode);
  }

  Findings validate() override {
#ifndef NDEBUG
    Findings findings = sb::validate(shader_);
    if (!findings.empty() || before_allocation_.empty()) return findings;
    return validator::validate_against(before_allocation_, shader_);
#else
    return {};
#endif
  }

  // Dead code elimination also counts the uses that allocation needs.
  bool is_optional(std::string_view pass) const override {
    return pass != kDeadCode.name && std::ranges::count(kPasses, pass, &Pass::name) != 0;
  }

  void after_pass(std::string_view pass, bool progress) override {
    if (progress && debug_options().dump_passes)
      fmt::print(stderr, "{}// {} after {}\n", print(shader_), context().name, pass);
  }

  Shader& shader_;
  backend::OperandNames before_allocation_;
};

void print_statistics(const CompileContext& context, std::string_view label, const Bytecode& code,
                      const LaunchState& launch) {
  const auto clauses = [&](CfKind kind) {
    return std::ranges::count_if(
        code.cf, [&](const CfEntry& entry) { return entry.inst.info().kind == kind; });
  };
  size_t alu = 0;
  for (const AluGroup& group : code.groups) alu += group.insts.size();
  fmt::print(stderr,
             "{} {}: dw:{}, gpr:{}, stk:{}, alu groups:{}, alu clauses: {}, alu:{}, fetch:{}, "
             "fetch clauses:{}, cf:{}\n",
             context.name, label, 2 * code.words, launch.gpr_count, launch.stack_entries,
             code.groups.size(), clauses(CfKind::alu), alu, code.fetches.size(),
             clauses(CfKind::fetch), code.cf.size());
}

void print_debug_output(const CompileContext& context, const Shader& shader, const Bytecode& code,
                        const Program& program) {
  const DebugOptions& debug = debug_options();
  if (debug.dumps(shader.stage) || debug.disassemble)
    fmt::print(stderr, "{}// {}: shader {}\n{}{}\n", debug.dumps(shader.stage) ? print(shader) : "",
               context.name, context.shader_number, disassemble(code),
               shader_db_line(shader.stage, code, launch_state(program)));
  if (debug.statistics) print_statistics(context, "opt", code, launch_state(program));
}

// From allocation on.
void finish(Runner& runner, Shader& shader, LaunchState launch, Program& program) {
  CompileContext& context = runner.context();
  const SpillCounts spills = runner.allocate_registers();
  if (context.options.keep_ir) context.ir_text = print(shader);
  backend::remark_on_spills(shader.spilled_lines, shader.gpr_count, context);
  launch.gpr_count = shader.gpr_count;
  launch.stack_entries = shader.stack_entries;
  launch.scratch_slots = shader.scratch_slots;
  launch.arrays.clear();
  for (const Array& array : shader.arrays)
    launch.arrays.push_back({array.gpr, array.chan, array.size});

  SourceLines lines;
  const Bytecode code = finalize(shader, context.trace ? &lines : nullptr);
  if (CompileTrace* trace = context.trace) {
    trace->shader_db = shader_db_line(shader.stage, code, launch);
    if (trace->wants_code) trace_code(code, launch, lines, *trace);
  }
  if (context.validates()) {
    Findings findings = validate_bytecode(code, &launch);
    for (Finding& finding : findings) finding.pass = "sb_finalize";
    if (!findings.empty()) throw ValidationError(std::move(findings));
  }
  program.simd_width = kLanes;
  program.code = encode(code);
  program.scratch_bytes = launch.scratch_slots * kScratchSlotBytes * kLanes;
  program.launch = std::make_shared<LaunchState>(std::move(launch));
  program.statistics = count_instructions(code);
  program.statistics.registers = shader.gpr_count;
  program.statistics.pressure_spills = spills.values;
  program.statistics.spills = std::ranges::count_if(
      code.cf, [](const CfEntry& entry) { return entry.inst.op == CfOp::mem_scratch; });
  print_debug_output(context, shader, code, program);
}

bool may_optimize(const CompileContext& context) {
  return !debug_options().no_sb && debug_options().selects(context.shader_number);
}

Program compile_once(Chip chip, nir::Shader& source, CompileContext& context, bool optimizes) {
  Shader shader(chip, source.info.stage);
  LaunchState launch;
  launch.chip = chip;
  Runner runner(shader, context);
  from_nir(source, context, shader, launch);
  runner.start("sb_from_nir");
  if (optimizes)
    runner.optimize();
  else
    runner.run(kDeadCode);
  Program program{.stage = source.info.stage,
                  .constant_data = source.constant_data,
                  .workgroup_size = source.info.workgroup_size,
                  .shared_bytes = source.info.shared_size};
  finish(runner, shader, std::move(launch), program);
  return program;
}

// The least that the code shows it needs. Any register that it reads may hold an input.
LaunchState infer_launch(const Bytecode& code) {
  LaunchState launch;
  launch.chip = code.chip;
  const auto note = [&](unsigned gpr) {
    if (gpr < kFirstClauseTemp) launch.gpr_count = std::max(launch.gpr_count, gpr + 1);
  };
  for (const AluGroup& group : code.groups) {
    for (const AluInst& inst : group.insts) {
      if (inst.writes_gpr()) note(inst.dst_gpr);
      for (const AluSource& source : std::span(inst.src).first(inst.info().sources))
        note(source.sel);
      if (inst.dst_rel || std::ranges::any_of(inst.src, &AluSource::rel))
        fail_unsupported(
            "offset {:#x}: sb does not take relative addressing without a launch state",
            group.address * kWordBytes);
    }
  }
  for (const FetchInst& inst : code.fetches) note(std::max(inst.src_gpr, inst.dst_gpr));
  for (const CfEntry& entry : code.cf)
    note(std::max<unsigned>(entry.inst.gpr + entry.inst.burst_count, entry.inst.index_gpr));
  for (uint32_t gpr = 0; gpr < launch.gpr_count; ++gpr)
    launch.inputs.push_back({InputKind::attribute, 0, gpr, 0});
  return launch;
}

Program rebuild(const Bytecode& code, const Program& original, CompileContext& context) {
  const LaunchState launch = original.launch ? launch_state(original) : infer_launch(code);
  if (debug_options().statistics) print_statistics(context, "src", code, launch);
  Shader shader(code.chip, original.stage);
  Runner runner(shader, context);
  from_bytecode(code, launch, shader);
  runner.start("sb_from_bytecode");
  runner.optimize();
  Program program = original;
  finish(runner, shader, launch, program);
  if (original.launch) return program;
  if (shader.gpr_count > launch.gpr_count || shader.scratch_slots)
    fail_unsupported("the result needs more registers, which only a launch state can give it");
  program.launch.reset();
  return program;
}

uint64_t cost_of(const Statistics& counts) { return counts.instructions + counts.cycles; }

}  // namespace

Program compile_nir(Chip chip, nir::Shader& source, CompileContext& context) {
  const bool optimizes = may_optimize(context);
  Program program = compile_once(chip, source, context, optimizes);
  return optimizes && debug_options().dry_run ? compile_once(chip, source, context, false)
                                              : program;
}

Program optimize_bytecode(Chip chip, const Program& original, CompileContext& context) {
  const Bytecode code = decode(chip, original.code);
  Findings findings = validate_bytecode(code, original.launch ? &launch_state(original) : nullptr);
  if (!findings.empty()) throw ValidationError(std::move(findings));
  if (!may_optimize(context)) return original;
  const DebugOptions& debug = debug_options();
  std::string reason = "sb would make it longer";
  try {
    Program program = rebuild(code, original, context);
    if (debug.dry_run) return original;
    if (debug.no_fallback || cost_of(program.statistics) <= cost_of(count_instructions(code)))
      return program;
  } catch (const Error& error) {
    if (error.status != Status::unsupported || debug.no_fallback) throw;
    reason = error.message;
  }
  context.remarks.push_back({0, "the program is unchanged: " + reason});
  return original;
}

void run_named_passes(Shader& shader, std::span<const std::string> names, CompileContext& context) {
  Runner runner(shader, context);
  runner.validate_after("parsing");
  for (const std::string& name : names) {
    const Pass* pass = std::ranges::find(kPasses, name, &Pass::name);
    if (pass == std::end(kPasses) && name != kAllocate) {
      std::string known;
      for (const Pass& other : kPasses) known += fmt::format("{}, ", other.name);
      fail_bad_input("unknown pass '{}'; sb's passes are {}and {}", name, known, kAllocate);
    }
    if (is_lowered(shader))
      fail_bad_input("{} takes IR that has no registers, clauses or spills yet", name);
    count_uses(shader);
    if (name == kAllocate)
      runner.allocate_registers();
    else
      runner.run(*pass);
  }
}

}  // namespace caprock::r600::sb
