#include <algorithm>
#include <bit>

#include "compiler/nir/constant_eval.h"
#include "compiler/nir/interp/handlers.h"
#include "compiler/nir/interp/precision.h"

namespace caprock::nir::interp {
namespace {

// Moves and selections keep pointers whole and floats' slack, so they bypass the opcode table.
void run_move(Wave& wave, const Step& step) {
  for (unsigned c = 0; c < step.components; ++c) wave.copy(step.dst + c, wave.operand(step, c));
}

void run_select(Wave& wave, const Step& step) {
  for (unsigned c = 0; c < step.components; ++c) {
    const Reg condition = wave.operand(step, 3 * c);
    const Reg if_true = wave.operand(step, 3 * c + 1);
    const Reg if_false = wave.operand(step, 3 * c + 2);
    wave.copy(step.dst + c, if_false);
    wave.copy_lanes(step.dst + c, if_true, wave.truth(condition) & wave.present);
    wave.status(step.dst + c).depend_on(wave.status(condition));
    if (wave.follows())
      wave.follow_operation(step, step.dst + c, std::array{condition, if_true, if_false});
  }
}

void note_comparison(Wave& wave, const Step& step, Reg dst) {
  const Status& status = wave.status(dst);
  wave.note_decision(step.slot, wave.effective() & ~wave.lost & ~status.unknown, wave.truth(dst),
                     status.origins);
  if (wave.follows()) wave.follow_condition(Condition::comparison, dst, step.slot);
}

// The lanes where one known operand settles the result, whatever the other is.
LaneMask absorbed_lanes(Wave& wave, const Step& step, std::span<const Reg> sources) {
  if (step.op != Op::iand && step.op != Op::ior && step.op != Op::imul) return 0;
  const uint64_t absorbing = step.op == Op::ior ? low_bits(step.bit_size) : 0;
  LaneMask lanes = 0;
  for (const Reg source : sources)
    for (const unsigned lane : set_bits(wave.active & ~wave.status(source).inexact()))
      if (wave.values(source)[lane] == absorbing) lanes |= lane_bit(lane);
  return lanes;
}

void track(Wave& wave, const Step& step, Reg dst, std::span<const Reg> sources,
           LaneMask undefined) {
  const OpInfo& info = op_info(step.op);
  const bool floats = involves_floats(info);
  Status result;
  for (const Reg source : sources) {
    const Status& known = wave.status(source);
    result.unknown |= floats ? known.unknown : known.inexact();
    result.origins |= known.origins;
  }
  if (result.unknown & wave.active) result.unknown &= ~absorbed_lanes(wave, step, sources);
  if (!floats && result.unknown & wave.active && wave.status(sources[0]).rounded & wave.active)
    wave.watch->note_doubt(result.origins, "it uses the bits of a rounded float");
  const LaneMask known_before = wave.active & ~result.unknown;
  if (undefined & known_before) {
    wave.watch->note_doubt(result.origins, "an operation's result is undefined");
    if (!floats && !wave.watch->strayed)
      wave.watch->strayed = wave.accessor(std::countr_zero(undefined & known_before)).invocation;
  }
  result.unknown |= undefined;

  std::fill_n(&wave.status(dst), std::max<unsigned>(info.output_size, 1), result);

  if (floats) bound_float_result(wave, step, dst, sources, wave.active & ~result.unknown);
  if (wave.status(dst).unknown & known_before)
    wave.watch->note_doubt(result.origins, "a float is out of range, or too close to call");
  if (wave.follows()) wave.follow_operation(step, dst, sources);
  if (info.output_type.base == BaseType::bool_ && sources.size() == 2)
    note_comparison(wave, step, dst);
}

void run_alu(Wave& wave, const Step& step) {
  const OpInfo& info = op_info(step.op);
  const LaneFunction function = lane_function(step.op);
  const unsigned results = std::max<unsigned>(info.output_size, 1);
  const unsigned evaluations = info.output_size ? 1 : step.components;
  for (unsigned n = 0; n < evaluations; ++n) {
    const std::span sources(&wave.code.operands[step.first_operand + n * step.amount], step.amount);
    std::array<const uint64_t*, kMaxAluInputs> src;
    std::array<uint64_t*, kMaxComponents> dst;
    for (unsigned i = 0; i < sources.size(); ++i) src[i] = wave.values(sources[i]);
    for (unsigned c = 0; c < results; ++c) dst[c] = wave.values(step.dst + n + c);
    const LaneMask undefined = function(dst.data(), src.data(), std::bit_width(wave.present),
                                        step.bit_size, wave.code.shader->info.float_controls);
    if (wave.watch) track(wave, step, step.dst + n, sources, undefined);
  }
}

}  // namespace

void run_const(Wave& wave, const Step& step) {
  const auto& constant = static_cast<const LoadConst&>(*step.instr);
  for (unsigned c = 0; c < constant.num_components; ++c) wave.fill(step.dst + c, constant.value[c]);
}

void run_undef(Wave& wave, const Step& step) {
  for (unsigned c = 0; c < step.instr->num_components; ++c) wave.fill(step.dst + c, 0);
  wave.set_status(step, {.unknown = wave.present});
}

Handler alu_handler(Op op) {
  if (op == Op::mov || is_vec(op)) return run_move;
  return op == Op::bcsel ? run_select : run_alu;
}

}  // namespace caprock::nir::interp
