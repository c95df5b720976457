#include "compiler/nir/pipeline.h"

#include <algorithm>

#include "compiler/nir/analysis/divergence.h"
#include "compiler/nir/analysis/pressure.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/named_passes.h"
#include "compiler/nir/opt/loop_unroll.h"
#include "compiler/nir/opt/opt.h"

namespace caprock::nir {
namespace {

// Passes feed each other, but real shaders settle in two or three rounds.
constexpr unsigned kMaxRounds = 8;

constexpr Steps kFirstWalk = Steps::all_main;
constexpr Steps kLaterWalk = kFirstWalk | Steps::use_counts;
constexpr Steps kLoweringWalk = kLaterWalk | Steps::lower;
constexpr Steps kNativeWalk = kLoweringWalk | Steps::native;
constexpr Steps kLateWalk = kNativeWalk | Steps::late;

class Pipeline {
 public:
  Pipeline(PassRunner& runner, const CompilerOptions& options)
      : runner_(runner),
        options_(options),
        settings_{options, runner.context().options.exact,
                  runner.context().key.robust_buffer_access} {}

  void run() {
    lower_early(runner_, options_);
    if (has_loops() || has_temporary_variables(runner_.shader())) optimize_loops_and_arrays();
    lower_late(runner_, options_);

    simplify_and_clean(kFirstWalk);
    tidy_branches();
    optimize_memory();
    walk(kLoweringWalk);
    if (tidy_branches()) walk(kLoweringWalk);
    if (lower_for_hardware(runner_, options_)) simplify_and_clean(kNativeWalk);

    pass("nir_opt_fuse_ffma", fuse_multiply_adds, settings_);
    simplify_and_clean(kLateWalk, "nir_opt_algebraic_late");
    if (has_loops()) pass("nir_opt_licm", hoist_loop_invariants);
    pass("nir_opt_sink", sink_instructions);
    analyze_divergence(function());
    if (runner_.context().options.remarks) remark_on_loops(function(), runner_.context());
  }

 private:
  // While arrays are still variables, and their sizes tell about loops.
  void optimize_loops_and_arrays() {
    pass("nir_opt_if", simplify_branches);
    simplify_and_clean(kFirstWalk);
    if (has_temporary_variables(runner_.shader())) make_constant_tables();
    for (unsigned round = 0; round < kMaxRounds; ++round) {
      if (tidy_branches()) simplify_and_clean(kLaterWalk);
      const bool unrolled = has_loops() && unroll();
      if (unrolled) simplify_and_clean(kFirstWalk);
      const bool promoted = has_temporary_variables(runner_.shader()) &&
                            runner_.run("nir_lower_vars_to_ssa", lower_vars_to_ssa);
      if (promoted) simplify_and_clean(kFirstWalk);
      if (!promoted && !(unrolled && has_loops())) break;
    }
  }

  void make_constant_tables() {
    if (pass("nir_opt_large_constants", stack_constant_arrays))
      pass("nir_opt_dce", eliminate_dead_code);
    if (runner_.run("nir_lower_constant_arrays", lower_constant_arrays, options_,
                    runner_.context()))
      simplify_and_clean(kFirstWalk);
  }

  bool unroll() {
    CompileContext& context = runner_.context();
    return pass("nir_opt_loop_unroll", unroll_loops, options_,
                context.options.remarks ? &context.loop_decisions : nullptr);
  }

  bool tidy_branches() {
    if (function().body.is_single_block()) return false;
    const bool flattened = pass("nir_opt_peephole_select", flatten_ifs, settings_);
    return pass("nir_opt_if", simplify_branches) || flattened;
  }

  void optimize_memory() {
    if (pass("nir_opt_forward_memory", forward_memory, settings_)) simplify_and_clean(kLaterWalk);
    pass("nir_opt_shrink_vectors", shrink_loads);
    pass("nir_opt_load_store_vectorize", vectorize_memory, settings_);
  }

  void simplify_and_clean(Steps steps, std::string_view name = "nir_simplify") {
    walk(steps, name);
    pass("nir_opt_dce", eliminate_dead_code);
    renumber();
  }

  // A first walk follows passes that change old instructions; the others only add new ones.
  void walk(Steps steps, std::string_view name = "nir_simplify") {
    const bool starts_afresh = steps == kFirstWalk || steps == kLateWalk;
    if (steps == kFirstWalk) renumber();
    pass(name, simplify, settings_, steps & ~skipped_steps(), starts_afresh ? 0 : settled_);
    settled_ = function().num_defs;
  }

  // Most indices so far belong to removed instructions, and every side table would pay for them.
  void renumber() {
    uint32_t count = 0;
    for (Block& block : function().blocks())
      for (Instr& instr : block.instrs) instr.index = count++;
    settled_ = function().num_defs = count;
  }

  template <class Pass, class... Args>
  bool pass(std::string_view name, Pass function_pass, const Args&... args) {
    return runner_.run(name, [&](Shader& shader) { return function_pass(*shader.entry, args...); });
  }

  Function& function() const { return *runner_.shader().entry; }

  bool has_loops() const {
    for (const Block& block : function().blocks())
      if (block.next && block.next->cf_kind == CfKind::loop) return true;
    return false;
  }

  PassRunner& runner_;
  const CompilerOptions& options_;
  OptSettings settings_;
  uint32_t settled_ = 0;
};

}  // namespace

void lower_and_optimize(PassRunner& runner, const CompilerOptions& options) {
  Pipeline(runner, options).run();
}

bool reduce_register_pressure(PassRunner& runner, uint32_t excess) {
  Function& function = *runner.shader().entry;
  const uint32_t peak = Pressure(function).peak();
  const uint32_t limit = peak - std::min(peak, excess * Pressure::kLaneValue);
  const auto schedule = [&] {
    return runner.run("nir_schedule",
                      [&](Shader&) { return schedule_for_pressure(function, limit); });
  };
  // Moving instructions is free, so it comes first; then the cheapest copies.
  bool progress = schedule();
  for (const unsigned cost : {1U, 3U, kMaxRematerializeCost}) {
    if (!runner.run("nir_opt_rematerialize",
                    [&](Shader&) { return rematerialize(function, limit, cost); }))
      continue;
    runner.run("nir_opt_dce", [&](Shader&) { return eliminate_dead_code(function); });
    progress = true;
  }
  if (progress) analyze_divergence(function);
  return progress;
}

}  // namespace caprock::nir
