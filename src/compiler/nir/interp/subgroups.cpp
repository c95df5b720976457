#include <algorithm>
#include <bit>

#include "compiler/nir/constant_eval.h"
#include "compiler/nir/float_ops.h"
#include "compiler/nir/interp/handlers.h"
#include "compiler/nir/interp/quad.h"
#include "compiler/nir/interp/range.h"

namespace caprock::nir::interp {
namespace {

using enum IntrinsicOp;

// A device's subgroup may hold other lanes than ours: lost ones, and helpers, which need not count.
bool membership_is_open(const Wave& wave) { return wave.lost || (wave.helpers & wave.active); }

// For a result that depends on every bit of every active lane.
void depend_on_all_lanes(Wave& wave, const Step& step) {
  Status status = wave.depends_on_sources(step);
  status.unknown = (status.unknown & wave.active) || membership_is_open(wave) ? wave.present : 0;
  wave.set_status(step, status);
}

void run_first_lane(Wave& wave, const Step& step) {
  const unsigned first = std::countr_zero(wave.active);
  for (unsigned lane = 0; lane < wave.width; ++lane)
    wave.values(step.dst)[lane] = step.intrinsic().op == elect ? lane == first : first;
  depend_on_all_lanes(wave, step);
}

void run_ballot(Wave& wave, const Step& step) {
  const LaneMask lanes = wave.truth(wave.operand(step, 0)) & wave.active;
  for (unsigned c = 0; c < step.instr->num_components; ++c)
    wave.fill(step.dst + c, c < 2 ? lanes >> (32 * c) & low_bits(32) : 0);
  depend_on_all_lanes(wave, step);
}

void run_ballot_query(Wave& wave, const Step& step) {
  const Reg words = wave.operand(step, 0);
  Status status = wave.depends_on_sources(step);
  for (const unsigned lane : set_bits(wave.active)) {
    LaneMask mask = wave.values(words)[lane];
    if (step.instr->src[0].def->num_components > 1) mask |= wave.values(words + 1)[lane] << 32;
    mask &= low_bits(wave.width);
    uint64_t& result = wave.values(step.dst)[lane];
    bool defined = true;
    switch (step.intrinsic().op) {
      case inverse_ballot: result = mask >> lane & 1; break;
      case ballot_bitfield_extract: {
        const uint64_t index = wave.values(wave.operand(step, 1))[lane];
        defined = index < wave.width;
        result = defined && mask >> index & 1;
        break;
      }
      case ballot_bit_count_reduce: result = std::popcount(mask); break;
      case ballot_bit_count_inclusive: result = std::popcount(mask & low_bits(lane + 1)); break;
      case ballot_bit_count_exclusive: result = std::popcount(mask & low_bits(lane)); break;
      default:
        defined = mask != 0;
        result = std::bit_width(step.intrinsic().op == ballot_find_lsb ? mask & -mask : mask);
        result = static_cast<uint32_t>(result - 1);
    }
    if (!defined) status.unknown |= lane_bit(lane);
  }
  wave.set_status(step, status);
}

void run_vote(Wave& wave, const Step& step) {
  const IntrinsicOp op = step.intrinsic().op;
  const Def& source = *step.instr->src[0].def;
  const Reg first = wave.operand(step, 0);
  bool result = true;
  if (op == vote_any || op == vote_all) {
    const LaneMask held = wave.truth(first) & wave.active;
    result = op == vote_any ? held != 0 : held == wave.active;
  } else {
    for (unsigned c = 0; c < source.num_components; ++c) {
      const uint64_t* values = wave.values(first + c);
      const uint64_t leader = values[std::countr_zero(wave.active)];
      for (const unsigned lane : set_bits(wave.active))
        result &= op == vote_ieq ? values[lane] == leader
                                 : float_ops::equal({source.bit_size}, values[lane], leader) != 0;
    }
  }
  wave.fill(step.dst, result);
  depend_on_all_lanes(wave, step);
}

uint64_t lane_to_read(const Wave& wave, IntrinsicOp op, unsigned lane, uint64_t index) {
  switch (op) {
    case read_first_invocation: return std::countr_zero(wave.active);
    case shuffle_xor: return lane ^ index;
    case shuffle_up: return lane - index;
    case shuffle_down: return lane + index;
    case quad_broadcast: return index < 4 ? (lane & ~3U) + index : kMaxLanes;
    case quad_swap_horizontal: return lane ^ 1;
    case quad_swap_vertical: return lane ^ 2;
    case quad_swap_diagonal: return lane ^ 3;
    default: return index;
  }
}

void run_shuffle(Wave& wave, const Step& step) {
  const IntrinsicOp op = step.intrinsic().op;
  const Reg index = wave.operand(step, step.instr->num_srcs - 1);
  LaneMask unknown = step.instr->num_srcs > 1 ? wave.status(index).inexact() : 0;
  const bool in_quads = op == quad_broadcast || op >= quad_swap_horizontal;
  if (in_quads)
    unknown |= whole_quads(wave.lost);
  else if (membership_is_open(wave))
    unknown = wave.present;
  for (unsigned c = 0; c < step.instr->num_components; ++c) {
    wave.fill(step.dst + c, 0);
    for (const unsigned lane : set_bits(wave.active)) {
      const uint64_t from = lane_to_read(wave, op, lane, wave.values(index)[lane]);
      if (from < wave.width && wave.active >> from & 1)
        wave.copy_lane(step.dst + c, lane, wave.operand(step, 0) + c, from);
      else
        unknown |= lane_bit(lane);
    }
    wave.status(step.dst + c).unknown |= unknown;
  }
}

uint64_t identity_of(Op op, unsigned bits) {
  switch (op) {
    case Op::imul: return 1;
    case Op::iand:
    case Op::umin: return low_bits(bits);
    case Op::imin: return low_bits(bits - 1);
    case Op::imax: return uint64_t{1} << (bits - 1);
    case Op::fmul: return float_ops::encode({bits}, 1);
    case Op::fmin: return float_ops::encode({bits}, INFINITY);
    case Op::fmax: return float_ops::encode({bits}, -INFINITY);
    default: return 0;
  }
}

// The order of a float sum or product is the device's choice, even under an exact watch.
Uncertainty bound_reduction(Wave& wave, Op op, unsigned bits, Reg source, LaneMask lanes,
                            uint64_t result) {
  if (op_info(op).output_type.base != BaseType::float_)
    return wave.status(source).inexact() & lanes ? kUnknown : Uncertainty{};
  const Arithmetic math(bits);
  const double identity = math.decode(identity_of(op, bits));
  Range total{identity, identity};
  double magnitudes = 0;
  for (const unsigned lane : set_bits(lanes)) {
    const Range a = math.range_of(wave.values(source)[lane], wave.uncertainty(source, lane));
    if (std::isnan(a.low)) return kUnknown;
    magnitudes += a.magnitude();
    if (op == Op::fadd)
      total = {total.low + a.low, total.high + a.high};
    else if (op == Op::fmul)
      total = math.widen(math.mul(total, a), 1);
    else if (op == Op::fmin)
      total = {std::min(total.low, a.low), std::min(total.high, a.high)};
    else
      total = {std::max(total.low, a.low), std::max(total.high, a.high)};
  }
  const double error =
      op == Op::fadd && lanes ? (std::popcount(lanes) - 1) * math.unit() * magnitudes : 0;
  return math.uncertainty_of(result, {total.low - error, total.high + error});
}

LaneMask lanes_combined(const Wave& wave, const Intrinsic& intrinsic, unsigned lane) {
  if (intrinsic.op != reduce)
    return wave.active & low_bits(lane + (intrinsic.op == inclusive_scan));
  const unsigned cluster = intrinsic.cluster_size();
  if (cluster == 0 || cluster >= wave.width) return wave.active;
  return wave.active & low_bits(cluster) << (lane / cluster * cluster);
}

void run_reduction(Wave& wave, const Step& step) {
  const Intrinsic& intrinsic = step.intrinsic();
  const Op op = intrinsic.reduction_op();
  const unsigned bits = intrinsic.bit_size;
  const FloatControls controls = wave.code.shader->info.float_controls;
  for (unsigned c = 0; c < intrinsic.num_components; ++c) {
    const Reg source = wave.operand(step, 0) + c;
    wave.status(step.dst + c) = {.origins = wave.status(source).origins};
    LaneMask done = 0;
    uint64_t total = identity_of(op, bits);
    Uncertainty uncertainty;
    for (const unsigned lane : set_bits(wave.active)) {
      const LaneMask lanes = lanes_combined(wave, intrinsic, lane);
      if (done & ~lanes) done = 0;
      for (const unsigned next : set_bits(lanes & ~done)) {
        const uint64_t value = wave.values(source)[next];
        const bool first = next == static_cast<unsigned>(std::countr_zero(lanes));
        total = first ? value : evaluate_scalar(op, bits, {total, value}, controls).value_or(0);
      }
      if (wave.watch && lanes != done)
        uncertainty = bound_reduction(wave, op, bits, source, lanes, total);
      done = lanes;
      wave.values(step.dst + c)[lane] = total;
      wave.set_uncertainty(step.dst + c, lane, membership_is_open(wave) ? kUnknown : uncertainty);
    }
  }
}

}  // namespace

Handler subgroup_handler(IntrinsicOp op) {
  switch (op) {
    case elect:
    case first_invocation: return run_first_lane;
    case ballot: return run_ballot;
    case inverse_ballot:
    case ballot_bitfield_extract:
    case ballot_bit_count_reduce:
    case ballot_bit_count_inclusive:
    case ballot_bit_count_exclusive:
    case ballot_find_lsb:
    case ballot_find_msb: return run_ballot_query;
    case vote_any:
    case vote_all:
    case vote_ieq:
    case vote_feq: return run_vote;
    case read_invocation:
    case read_first_invocation:
    case shuffle:
    case shuffle_xor:
    case shuffle_up:
    case shuffle_down:
    case quad_broadcast:
    case quad_swap_horizontal:
    case quad_swap_vertical:
    case quad_swap_diagonal: return run_shuffle;
    case reduce:
    case inclusive_scan:
    case exclusive_scan: return run_reduction;
    default: return nullptr;
  }
}

}  // namespace caprock::nir::interp
