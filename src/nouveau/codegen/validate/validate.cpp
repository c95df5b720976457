#include "nouveau/codegen/validate/validate.h"

#include "nouveau/codegen/emit.h"
#include "nouveau/codegen/ir/print.h"
#include "nouveau/codegen/validate/report.h"
#include "nouveau/isa/hazards.h"

namespace caprock::nouveau {

std::span<const Rule> rules() {
  static constexpr Rule kRules[] = {
      {"nv.cfg", "edges, dominators and frontiers are current, and every path ends in an exit",
       "passes place copies and find loops by them; hardware runs on past the last instruction"},
      {"nv.ssa",
       "each value has one definition, which dominates its uses; a phi has a source for each "
       "predecessor",
       "on some path the value would not exist"},
      {"nv.operand",
       "files, sizes, modifiers and immediates are legal for the opcode on the target",
       "the encoding has no room for others"},
      {"nv.alignment", "wide values and texture operands sit in aligned consecutive registers",
       "hardware traps on a misaligned vector"},
      {"nv.ra-value", "after allocation and spilling, each source holds the value it had before",
       "the instruction would compute with another value"},
      {"nv.reconvergence",
       "divergent control flow reconverges before a derivative, barrier or warp operation needs it",
       "since Volta, lanes that part stay apart until a convergence barrier joins them"},
      {"nv.sched", "stall counts and dependency barriers cover every hazard",
       "hardware does not track when a register is ready"},
  };
  return kRules;
}

#ifndef NDEBUG

namespace validator {

Finding& Report::add(std::string_view rule, std::string message, uint32_t line) {
  constexpr std::string_view kPhases[] = {"ssa", "allocated", "scheduled"};
  Finding& finding = findings.emplace_back();
  finding.rule = rule;
  finding.message = std::move(message);
  finding.phase = kPhases[static_cast<int>(function_.phase)];
  finding.line = line;
  return finding;
}

Finding& Report::add(std::string_view rule, const Instruction& instruction, std::string message) {
  Finding& finding = add(rule, std::move(message), instruction.line);
  finding.instruction = print(function_, instruction);
  return finding;
}

namespace {

void check_machine_code(Chip chip, const Function& function, Report& report) {
  const MachineCode machine = emit(chip, function);
  for (size_t i = 0; i < machine.code.size(); ++i) {
    isaspec::Bits bits{};
    if (const isaspec::Failure field = encode_inst(chip, machine.code[i], bits))
      report.add("nv.operand", *machine.origins[i],
                 fmt::format("its {} does not fit the encoding", field));
  }
  if (function.phase != Phase::scheduled || !report.findings.empty()) return;
  uint32_t outputs = 0;
  for (const Instruction* origin : machine.origins)
    if (origin->op == Op::exit) outputs = std::max(outputs, origin->num_sources);
  for (Hazard& hazard : find_hazards(chip, machine.code, outputs))
    report.add("nv.sched", *machine.origins[hazard.index], std::move(hazard.message));
}

}  // namespace

}  // namespace validator

Findings validate(Chip chip, const Function& function) {
  using namespace validator;
  Report report(function);
  const Cfg cfg(function);
  const auto is_clean = [&] { return report.findings.empty(); };
  check_operands(function, report);
  check_cfg(function, cfg, report);
  if (is_clean()) check_ssa(function, cfg, report);
  if (is_clean()) check_reconvergence(function, cfg, report);
  if (function.phase == Phase::ssa) return std::move(report.findings);
  if (is_clean()) check_alignment(function, report);
  if (is_clean()) check_allocation(function, report);
  if (is_clean()) check_machine_code(chip, function, report);
  return std::move(report.findings);
}

#endif

}  // namespace caprock::nouveau
