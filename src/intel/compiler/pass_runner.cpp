#include "intel/compiler/pass_runner.h"

#include <cstdlib>
#include <filesystem>
#include <string>

#include "intel/compiler/debug.h"
#include "intel/compiler/ir/text.h"
#include "intel/compiler/passes.h"
#include "intel/compiler/validate/validate.h"
#include "util/file.h"

namespace caprock::brw {
namespace {

struct NamedPass {
  std::string_view name;
  bool (*run)(Shader&);
  bool needs_lowered_code = false;
};

constexpr NamedPass kPasses[] = {
    {"opt_dead_code_eliminate", opt_dead_code_eliminate},
    {"opt_remove_halts", opt_remove_halts},
    {"lower_subgroup_ops", lower_subgroup_ops},
    {"lower_simd_width", lower_simd_width},
    {"lower_logical_sends", lower_logical_sends},
    {"lower_load_payload", lower_load_payload},
    {"opt_split_virtual_grfs", opt_split_virtual_grfs},
    {"opt_register_coalesce", opt_register_coalesce},
    {"lower_integer_multiplication", lower_integer_multiplication},
    {"lower_regioning", lower_regioning},
    {"opt_combine_moves", opt_combine_moves},
    {"opt_control_flow", opt_control_flow},
    {"schedule_instructions", schedule_instructions, true},
    {"allocate_registers", [](Shader& shader) { return allocate_registers(shader, {}); }, true},
};

}  // namespace

bool PassRunner::run(std::string_view name) {
  for (const NamedPass& pass : kPasses) {
    if (pass.name != name) continue;
    if (shader_.phase == Phase::after_regalloc ||
        (pass.needs_lowered_code && shader_.phase < Phase::after_middle_lowering))
      fail_bad_input("{} does not run in phase {}", name, phase_name(shader_.phase));
    return run(name, pass.run);
  }
  std::string known;
  for (const NamedPass& pass : kPasses)
    known += fmt::format("{}{}", known.empty() ? "" : ", ", pass.name);
  fail_bad_input("unknown brw pass '{}'; the passes are {}", name, known);
}

bool PassRunner::is_optional(std::string_view pass) const {
  return pass.starts_with("opt_") || pass == "schedule_instructions";
}

void PassRunner::remember_operands([[maybe_unused]] std::string_view pass) {
#ifndef NDEBUG
  if (pass == "allocate_registers" && context().validates())
    before_allocation_ = validator::operand_names(shader_);
#endif
}

Findings PassRunner::validate() {
#ifdef NDEBUG
  return {};
#else
  Findings findings = brw::validate(shader_);
  if (findings.empty() && !before_allocation_.empty())
    findings = validator::validate_against(std::exchange(before_allocation_, {}), shader_);
  // These lines are the source's, not the IR text's.
  for (Finding& finding : findings) finding.line = 0;
  return findings;
#endif
}

std::string PassRunner::ir_text() const { return print(shader_); }

void PassRunner::after_pass(std::string_view pass, bool progress) {
  if (!progress || !debug_enabled(Debug::optimizer)) return;
  constexpr std::string_view kStages[] = {"VS", "FS", "CS"};
  const char* folder = std::getenv("INTEL_SHADER_OPTIMIZER_PATH");
  const std::string name = fmt::format(
      "{}{}-{}-{}-{:03}-{}.brw", kStages[static_cast<int>(shader_.stage)], shader_.dispatch_width,
      shader_.device.name, std::filesystem::path(context().name).filename().string(),
      context().passes_run, pass);
  write_file((std::filesystem::path(folder ? folder : ".") / name).string(), print(shader_));
}

}  // namespace caprock::brw
