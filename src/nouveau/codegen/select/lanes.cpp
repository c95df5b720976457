#include "nouveau/codegen/select/selector.h"
#include "util/diagnostic.h"

namespace caprock::nouveau {
namespace {

using I = nir::IntrinsicOp;
using enum DataType;

// A shuffle's bounds: the lane bits that stay, above the last lane that may be read.
constexpr uint32_t kWholeWarp = 0x1f;
constexpr uint32_t kWithinQuad = 0x1c03;

// For each lane of a quad, two bits that say which operand `quadop` negates.
constexpr uint16_t kAlongX = 0x66;
constexpr uint16_t kAlongY = 0x5a;

}  // namespace

Operand Selector::shuffle(ShuffleMode mode, Operand value, Operand lane, uint32_t bounds) {
  lane = lane.is_immediate() ? Operand::immediate(lane.bits % kWarpSize) : b_.in_register(lane);
  return b_.op(Op::shfl, u32, {b_.in_register(value), lane, Operand::immediate(bounds)},
               static_cast<uint16_t>(mode));
}

Operand Selector::ballot(Operand predicate) {
  Instruction& vote = b_.make(Op::vote, u32, {predicate});
  vote.source_type = u8;
  vote.sub_op = static_cast<uint16_t>(VoteMode::any);
  return b_.finish(vote);
}

// `step` is 1 along x and 2 along y.
Operand Selector::derivative(Operand value, unsigned bits, unsigned step, bool fine) {
  if (bits != 32) fail_unsupported("derivatives of {} bits on NVIDIA targets", bits);
  if (fine) {
    Instruction& difference =
        make_float(Op::quadop, 32,
                   {shuffle(ShuffleMode::bfly, value, Operand::immediate(step), kWithinQuad),
                    b_.in_register(value)});
    difference.sub_op = step == 1 ? kAlongX : kAlongY;
    return b_.finish(difference);
  }
  Operand origin = shuffle(ShuffleMode::idx, value, kZero, kWithinQuad);
  origin.modifiers = Modifier::neg;
  return b_.finish(make_float(
      Op::add, 32,
      {shuffle(ShuffleMode::idx, value, Operand::immediate(step), kWithinQuad), origin}));
}

bool Selector::select_lanes(const nir::Intrinsic& intrinsic) {
  if (!intrinsic.info().cross_lane || !intrinsic.num_srcs) return false;
  const std::span<Operand> results = define(intrinsic);
  for (unsigned i = 0; i < results.size(); ++i) {
    const Operand value = source(intrinsic, 0, i);
    const auto from_lane = [&](ShuffleMode mode, uint32_t bounds) {
      return shuffle(mode, value, source(intrinsic, 1), bounds);
    };
    const auto swapped = [&](uint32_t mask) {
      return shuffle(ShuffleMode::bfly, value, Operand::immediate(mask), kWithinQuad);
    };
    Operand& result = results[i];
    switch (intrinsic.op) {
      case I::ddx:
      case I::ddx_coarse:
      case I::ddx_fine:
        result = derivative(value, intrinsic.bit_size, 1, intrinsic.op == I::ddx_fine);
        break;
      case I::ddy:
      case I::ddy_coarse:
      case I::ddy_fine:
        result = derivative(value, intrinsic.bit_size, 2, intrinsic.op == I::ddy_fine);
        break;
      case I::ballot: result = ballot(value); break;
      case I::vote_any:
      case I::vote_all:
        result = b_.op(
            Op::vote, u8, {value},
            static_cast<uint16_t>(intrinsic.op == I::vote_any ? VoteMode::any : VoteMode::all));
        break;
      case I::read_first_invocation:
        result = shuffle(ShuffleMode::idx, value, find_lowest_bit(ballot(kTrue)), kWholeWarp);
        break;
      case I::read_invocation:
      case I::shuffle: result = from_lane(ShuffleMode::idx, kWholeWarp); break;
      case I::shuffle_xor: result = from_lane(ShuffleMode::bfly, kWholeWarp); break;
      case I::shuffle_up: result = from_lane(ShuffleMode::up, 0); break;
      case I::shuffle_down: result = from_lane(ShuffleMode::down, kWholeWarp); break;
      case I::quad_broadcast: result = from_lane(ShuffleMode::idx, kWithinQuad); break;
      case I::quad_swap_horizontal: result = swapped(1); break;
      case I::quad_swap_vertical: result = swapped(2); break;
      case I::quad_swap_diagonal: result = swapped(3); break;
      default: return false;
    }
  }
  return true;
}

}  // namespace caprock::nouveau
