#include "nouveau/codegen/trace.h"

#include <utility>
#include <vector>

#include <fmt/core.h>

#include "compiler/backend/code_trace.h"
#include "nouveau/isa/codec.h"
#include "nouveau/isa/operands.h"

namespace caprock::nouveau {
namespace {

backend::UnitAccesses units_of(const Inst& inst) {
  backend::UnitAccesses units{.writes_conditionally = !inst.guard.is_true()};
  for (const RegisterAccess& access : register_accesses(inst))
    for (unsigned i = 0; i < access.count; ++i)
      (access.role == RegisterAccess::Role::write ? units.writes : units.reads)
          .push_back(access.first + i);
  return units;
}

}  // namespace

void trace_program(const Program& program, const MachineCode& machine, uint32_t registers,
                   CompileTrace& trace) {
  constexpr int kMesaStages[] = {0, 4, 5};
  const Statistics& counts = program.statistics;
  // This back end's `spills` are bytes of local memory. Nothing goes to a cache on disk.
  trace.shader_db =
      fmt::format("type: {}, local: {}, shared: {}, gpr: {}, inst: {}, bytes: {}, cached: 0",
                  kMesaStages[static_cast<int>(program.stage)], counts.spills, program.shared_bytes,
                  counts.registers, counts.instructions, program.code.size());
  if (!trace.wants_code) return;

  std::vector<backend::UnitAccesses> accesses;
  trace.code.clear();
  for (uint32_t i = 0; i < machine.code.size(); ++i) {
    const Inst& inst = machine.code[i];
    const auto offset = static_cast<uint32_t>(i * kInstBytes);
    TracedInstruction traced{offset, machine.origins[i]->line};
    if (inst.op == Opcode::bra) traced.jumps_to.push_back(branch_target(inst, offset) / kInstBytes);
    if (inst.op == Opcode::bra || inst.op == Opcode::exit)
      traced.falls_through = !inst.guard.is_true();
    trace.code.push_back(std::move(traced));
    accesses.push_back(units_of(inst));
  }
  backend::count_live_registers(accesses, {registers}, trace);
}

}  // namespace caprock::nouveau
