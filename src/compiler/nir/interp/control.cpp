#include <utility>

#include "compiler/nir/interp/handlers.h"

namespace caprock::nir::interp {
namespace {

// The active lanes for which `condition` holds.
LaneMask decide(Wave& wave, Reg condition, uint32_t decision_number) {
  const LaneMask taken = wave.truth(condition) & wave.active;
  if (!wave.watch) return taken;
  const Status& status = wave.status(condition);
  wave.lose(status.inexact() & wave.active, status.origins, "a branch could go either way");
  wave.note_decision(decision_number, wave.effective() & ~wave.lost, taken, status.origins)
      .is_branch = true;
  wave.watch->branch_origins |= status.origins;
  if (wave.follows()) wave.follow_condition(Condition::branch, condition, decision_number);
  return taken;
}

LaneMask lanes_to_discard(Wave& wave, const Step& step) {
  return step.instr->num_srcs ? decide(wave, wave.operand(step, 0), step.target) : wave.active;
}

void terminate(Wave& wave, const Step& step) {
  const LaneMask lanes = lanes_to_discard(wave, step);
  wave.discarded |= lanes;
  wave.active &= ~lanes;
}

void demote(Wave& wave, const Step& step) {
  const LaneMask lanes = lanes_to_discard(wave, step);
  wave.discarded |= lanes;
  wave.helpers |= lanes;
}

void barrier(Wave& wave, const Step& step) {
  const Scope scope = step.intrinsic().execution_scope();
  if (scope < Scope::subgroup) return;
  if (Watch* watch = wave.watch)
    watch->invocations_communicate |=
        !watch->lost_invocations.empty() || watch->memory.wrote_host_memory();
  if (scope == Scope::subgroup || !wave.launch.dispatch) {
    wave.barrier_time = ++wave.launch.time;
    return;
  }
  ++wave.launch.profile->barriers;
  wave.waiting = true;
}

}  // namespace

void enter_block(Wave& wave, const Step& step) {
  if (wave.watch && wave.effective() & ~wave.lost) wave.watch->blocks_run.set(step.amount);
}

void begin_if(Wave& wave, const Step& step) {
  const LaneMask taken = decide(wave, wave.operand(step, 0), step.target);
  if (wave.watch)
    wave.watch->decisions[step.target].first_blocks = {static_cast<uint32_t>(step.amount),
                                                       static_cast<uint32_t>(step.amount >> 32)};
  wave.masks[step.slot] = wave.active & ~taken;
  wave.active = taken;
}

void begin_else(Wave& wave, const Step& step) { std::swap(wave.active, wave.masks[step.slot]); }

void end_if(Wave& wave, const Step& step) { wave.active |= wave.masks[step.slot]; }

void begin_confined_if(Wave& wave, const Step& step) {
  const Status& condition = wave.status(wave.operand(step, 0));
  const LaneMask doubtful = wave.watch ? condition.inexact() & wave.active & ~wave.lost : 0;
  if (doubtful) {
    wave.watch->note_doubt(condition.origins, "a branch could go either way");
    wave.watch->may_fault = true;
  }
  wave.masks[step.slot + 1] = doubtful;
  wave.lost |= doubtful;
  begin_if(wave, step);
}

void end_confined_if(Wave& wave, const Step& step) {
  end_if(wave, step);
  const LaneMask doubtful = wave.masks[step.slot + 1];
  wave.lost &= ~doubtful;
  for (unsigned i = 0; doubtful && i < step.amount; i += 2)
    for (Reg n = 0; n < wave.operand(step, i + 1); ++n)
      wave.status(wave.operand(step, i) + n).unknown |= doubtful;
}

void begin_loop(Wave& wave, const Step& step) {
  wave.masks[step.slot] = wave.masks[step.slot + 1] = 0;
}

void end_loop(Wave& wave, const Step& step) {
  wave.active |= std::exchange(wave.masks[step.slot + 1], 0);
  if (wave.active)
    wave.pc = step.target;
  else
    wave.active = wave.masks[step.slot];
}

void call_function(Wave& wave, const Step& step) {
  wave.masks[step.slot] = 0;
  wave.masks[step.slot + 1] = std::exchange(wave.pc, step.target);
}

void end_function(Wave& wave, const Step& step) {
  wave.active |= wave.masks[step.slot];
  wave.pc = wave.masks[step.slot + 1];
}

void park_lanes(Wave& wave, const Step& step) {
  wave.masks[step.slot] |= std::exchange(wave.active, 0);
}

void copy_active_lanes(Wave& wave, const Step& step) {
  for (unsigned c = 0; c < step.amount; ++c)
    wave.copy_lanes(step.dst + c, wave.operand(step, 0) + c, wave.active);
}

Handler control_handler(IntrinsicOp op) {
  switch (op) {
    case IntrinsicOp::terminate:
    case IntrinsicOp::terminate_if: return terminate;
    case IntrinsicOp::demote:
    case IntrinsicOp::demote_if: return demote;
    case IntrinsicOp::barrier: return barrier;
    default: return nullptr;
  }
}

}  // namespace caprock::nir::interp
