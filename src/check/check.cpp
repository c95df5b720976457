#include "check/check.h"

#include <functional>
#include <memory>

#include "check/compiled.h"
#include "compiler/nir/compiler_options.h"
#include "compiler/nir/nir.h"

namespace caprock::check {
namespace {

using Compare = std::function<Comparison(const Round&)>;

// Adds to the report, and returns the round that differs, if one does.
const Round* judge(const nir::Interpreter& reference, const Evidence& evidence, const Compare& run,
                   Report& report) {
  const Round* wrong = nullptr;
  BitSet blocks_run(reference.block_count());
  for (const Round& round : evidence.rounds) {
    const Comparison comparison = run(round);
    if (!comparison.values && comparison.difference.empty()) continue;
    ++report.rounds;
    report.values += comparison.values;
    blocks_run.merge(round.reference.blocks_run);
    report.detail = comparison.difference;
    report.verdict = comparison.difference.empty() ? Verdict::same : Verdict::different;
    if (report.verdict == Verdict::same) continue;
    wrong = &round;
    break;
  }
  report.blocks += reference.block_count();
  report.blocks_run += blocks_run.count();
  if (report.verdict == Verdict::inconclusive)
    report.detail = evidence.rounds.empty() ? evidence.doubt : "every run met undefined behaviour";
  return wrong;
}

}  // namespace

unsigned subgroup_size_for(const CompileContext& context) {
  return context.key.required_subgroup_size ? context.key.required_subgroup_size
                                            : nir::Interpreter::kDefaultSubgroupSize;
}

nir::CompilerOptions lenient_options() {
  return {.has_int8 = true,
          .has_int16 = true,
          .has_int64 = true,
          .has_float16 = true,
          .has_float64 = true};
}

Report check_compile(const nir::Shader& shader, const Target* target, const CompileContext& given,
                     const SearchOptions& options) {
  CompileContext context = given;
  context.options.exact = options.exact;
  const Compiled compiled = compile_copy(shader, target, context);
  const nir::Interpreter reference(shader, compiled.subgroup_size);
  const auto evidence = evidence_for(shader, reference, compiled.subgroup_size, options);
  Report report;
  if (reference.sees_subgroups()) report.subgroup_size_seen = compiled.subgroup_size;
  const auto run = [&](const Round& round) { return compare(round, *compiled.executor); };
  if (const Round* wrong = judge(reference, *evidence, run, report))
    report.wrong_pass = find_wrong_pass(shader, target, context, compiled.subgroup_size, *wrong);
  return report;
}

Report check_against(const nir::Shader& shader, const nir::Shader& other, unsigned subgroup_size,
                     const SearchOptions& options) {
  Interface interface(shader);
  interface.add(other);
  const nir::Interpreter sides[] = {nir::Interpreter(shader, subgroup_size),
                                    nir::Interpreter(other, subgroup_size)};
  Report report;
  for (unsigned side = 0; side < 2 && report.verdict != Verdict::different; ++side) {
    const nir::Interpreter& candidate = sides[side ^ 1];
    const auto run = [&](const Round& round) {
      const Observation own =
          observe(candidate, round.inputs, options.exact, sim::RunSettings{}.step_limit / 8);
      return compare(round, candidate, &own);
    };
    if (judge(sides[side], search_inputs(sides[side], interface, options), run, report) &&
        side == 1)
      report.detail += " (with the other shader as the reference)";
  }
  return report;
}

Report check_against(const nir::Shader& shader, const Target& target, const Program& program,
                     const SearchOptions& options) {
  if (program.stage != shader.info.stage)
    fail_bad_input("the machine code is a {} shader, not a {} shader", stage_name(program.stage),
                   stage_name(shader.info.stage));
  const std::unique_ptr<sim::Executor> executor = target.make_executor(program);
  const Interface interface(shader);
  const nir::Interpreter reference(shader, program.simd_width);
  Report report;
  judge(
      reference, search_inputs(reference, interface, options),
      [&](const Round& round) { return compare(round, *executor); }, report);
  return report;
}

}  // namespace caprock::check
