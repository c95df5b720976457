// The sequencer: control flow instructions, the mask stack, and the start and end of clauses.

#include <algorithm>

#include "gallium/drivers/r600/isa/validate.h"
#include "gallium/drivers/r600/sim/wave.h"

namespace caprock::r600 {
namespace {

void push(Wave& wave, bool is_loop) {
  wave.stack.push_back({is_loop, wave.active, wave.broken, wave.continued});
  wave.loop_depth += is_loop;
  const LaunchState& launch = wave.machine.launch;
  const unsigned needed =
      least_stack_entries(launch.chip, wave.loop_depth, wave.stack.size() - wave.loop_depth);
  if (needed > launch.stack_entries)
    fault_instruction("the control flow stack overflows: it needs {} entries and has {}", needed,
                      launch.stack_entries);
}

const StackFrame& top_frame(const Wave& wave, bool is_loop) {
  if (wave.stack.empty() || wave.stack.back().is_loop != is_loop)
    fault_instruction("the top of the control flow stack is not a {}", is_loop ? "loop" : "push");
  return wave.stack.back();
}

// The lanes that were on at the last push, less those that have since left the loop's trip.
LaneMask lanes_at_push(const Wave& wave) {
  return top_frame(wave, false).saved & ~wave.broken & ~wave.continued;
}

void pop(Wave& wave, unsigned count) {
  for (; count > 0; --count) {
    wave.active = lanes_at_push(wave);
    wave.stack.pop_back();
  }
}

LaneMask enabled_lanes(const Wave& wave, const CfInst& inst) {
  return inst.valid_pixel_mode ? wave.active & wave.valid : wave.active;
}

// Each of these returns whether to jump.

bool skip_if_idle(Wave& wave, const CfInst& inst) {
  if (enabled_lanes(wave, inst)) return false;
  pop(wave, inst.pop_count);
  return true;
}

bool start_loop(Wave& wave, const CfInst& inst) {
  if (skip_if_idle(wave, inst)) return true;
  push(wave, true);
  wave.active = enabled_lanes(wave, inst);
  wave.broken = wave.stack.back().saved & ~wave.active;
  wave.continued = 0;
  return false;
}

bool end_loop(Wave& wave, const CfInst& inst) {
  const StackFrame frame = top_frame(wave, true);
  wave.active |= wave.continued;
  wave.continued = 0;
  wave.broken |= wave.active & ~enabled_lanes(wave, inst);
  wave.active &= ~wave.broken;
  if (wave.active) return true;
  wave.active = frame.saved;
  wave.broken = frame.outer_broken;
  wave.continued = frame.outer_continued;
  wave.stack.pop_back();
  --wave.loop_depth;
  return false;
}

// Once no lane is left in the trip, the pushes inside the loop are dropped.
bool leave_trip(Wave& wave, LaneMask leaving, LaneMask& reason) {
  if (wave.loop_depth == 0) fault_instruction("there is no loop to leave");
  reason |= leaving;
  wave.active &= ~leaving;
  size_t depth = wave.stack.size();
  while (!wave.stack[depth - 1].is_loop) --depth;
  if (wave.stack[depth - 1].saved & ~wave.broken & ~wave.continued) return false;
  wave.stack.resize(depth);
  return true;
}

bool run_flow(Wave& wave, const CfInst& inst) {
  if (inst.cond != 0) fail_unsimulated("conditions on control flow instructions");
  switch (inst.op) {
    case CfOp::nop:
    case CfOp::cf_end:
    case CfOp::call_fs: return false;  // The attributes are already in their registers.
    case CfOp::wait_ack:
      wave.unacknowledged_scratch.clear();
      wave.rat_result_pending = false;
      return false;
    case CfOp::push: push(wave, false); return skip_if_idle(wave, inst);
    case CfOp::pop: pop(wave, inst.pop_count); return false;
    case CfOp::jump: return skip_if_idle(wave, inst);
    case CfOp::else_:
      wave.active = lanes_at_push(wave) & ~wave.active;
      return skip_if_idle(wave, inst);
    case CfOp::loop_start_dx10: return start_loop(wave, inst);
    case CfOp::loop_end: return end_loop(wave, inst);
    case CfOp::loop_break: return leave_trip(wave, wave.active, wave.broken);
    case CfOp::loop_continue: return leave_trip(wave, wave.active, wave.continued);
    default: fail_unsimulated(inst.info().name);
  }
}

void begin_alu_clause(Wave& wave, const CfInst& inst) {
  if (inst.op == CfOp::alu_push_before) push(wave, false);
  wave.kcache = wave.machine.code.kcache_of(wave.pc);
  wave.active_after_clause = wave.active;
  wave.address_loaded = false;
  for (Lanes& previous : wave.results[wave.current_results]) previous.poison = kAllLanes;
}

void end_alu_clause(Wave& wave, const CfInst& inst) {
  if (!wave.lds_queue.empty())
    sim::fault(sim::FaultKind::hazard, "the clause ends with results in the LDS queue");
  for (unsigned gpr = std::max(kFirstClauseTemp, wave.machine.launch.gpr_count); gpr < kNumGprs;
       ++gpr)
    for (Lanes& channel : wave.gprs[gpr]) channel.poison = kAllLanes;
  wave.active = wave.active_after_clause;
  switch (inst.op) {
    case CfOp::alu:
    case CfOp::alu_push_before: break;
    case CfOp::alu_pop_after: pop(wave, 1); break;
    case CfOp::alu_pop2_after: pop(wave, 2); break;
    default: fail_unsimulated(inst.info().name);
  }
}

// Returns false when it stops at a barrier.
bool run_alu_clause(Wave& wave, const CfEntry& entry) {
  if (!wave.in_clause) {
    begin_alu_clause(wave, entry.inst);
    wave.in_clause = true;
    wave.clause_position = 0;
  }
  const auto groups = wave.machine.code.groups_of(entry);
  while (wave.clause_position < groups.size()) {
    const bool barrier = run_alu_group(wave, groups[wave.clause_position]);
    ++wave.clause_position;
    if (barrier) return false;
  }
  wave.in_clause = false;
  end_alu_clause(wave, entry.inst);
  return true;
}

void run_fetch_clause(Wave& wave, const CfEntry& entry) {
  const auto fetches = wave.machine.code.fetches_of(entry);
  wave.in_clause = true;
  for (wave.clause_position = 0; wave.clause_position < fetches.size(); ++wave.clause_position)
    run_fetch(wave, fetches[wave.clause_position],
              entry.inst.addr + kFetchWords * wave.clause_position,
              enabled_lanes(wave, entry.inst));
  wave.in_clause = false;
}

// Returns the next address, or nothing at a barrier.
std::optional<uint32_t> run_cf_instruction(Wave& wave, const CfEntry& entry) {
  const CfInst& inst = entry.inst;
  const LaneMask lanes = enabled_lanes(wave, inst);
  if (!wave.in_clause && inst.op != CfOp::alu_ext) {
    wave.count_instructions(1, lanes);
    if (wave.traces(lanes)) wave.trace(wave.pc, to_string(inst), {});
  }
  switch (inst.info().kind) {
    case CfKind::flow: return run_flow(wave, inst) ? inst.addr : wave.pc + 1;
    case CfKind::alu_ext: break;
    case CfKind::alu:
      if (!run_alu_clause(wave, entry)) return std::nullopt;
      break;
    case CfKind::fetch: run_fetch_clause(wave, entry); break;
    case CfKind::export_: run_export(wave, inst, lanes); break;
    case CfKind::rat: run_rat_instruction(wave, inst, lanes); break;
    case CfKind::memory:
      if (inst.op != CfOp::mem_scratch) fail_unsimulated(inst.info().name);
      run_scratch_write(wave, inst, lanes);
      break;
  }
  return wave.pc + 1;
}

std::string describe_place(const Wave& wave) {
  const Bytecode& code = wave.machine.code;
  const CfEntry& entry = code.cf[wave.pc];
  uint32_t address = wave.pc;
  std::string text = to_string(entry.inst);
  if (wave.in_clause && entry.inst.info().kind == CfKind::fetch) {
    address = entry.inst.addr + kFetchWords * wave.clause_position;
    text = to_string(code.fetches_of(entry)[wave.clause_position]);
  } else if (wave.in_clause) {
    const AluGroup& group = code.groups_of(entry)[wave.clause_position];
    address = group.address;
    text.clear();
    for (const AluInst& inst : group.insts)
      text += (text.empty() ? "" : "; ") + to_string(inst, group.literals);
  }
  return fmt::format("{:#06x} ({})", address * kWordBytes, text);
}

}  // namespace

Stop run_wave(Wave& wave) {
  const Bytecode& code = wave.machine.code;
  try {
    for (;;) {
      const CfEntry& entry = code.cf[wave.pc];
      const std::optional<uint32_t> next = run_cf_instruction(wave, entry);
      if (!next) return Stop::barrier;
      if (code.ends_program(entry.inst) && *next == wave.pc + 1) return Stop::finished;
      if (*next >= code.cf.size()) fault_instruction("control leaves the program");
      wave.pc = *next;
    }
  } catch (sim::Fault& fault) {
    fault.locate(describe_place(wave));
    throw;
  }
}

}  // namespace caprock::r600
