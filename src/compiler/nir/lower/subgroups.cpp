// Subgroup operations on subgroups of at most 32 lanes, reduced to: a one-word ballot, vote_any,
// vote_all, and for 32-bit scalars read_first_invocation, read_invocation and shuffle. Options keep
// relative shuffles, quad operations, and reductions and scans.

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>
#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/lower/each_instr.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/lower/vector_index.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

using enum IntrinsicOp;

bool is_subgroup_operation(const Intrinsic& intrinsic) {
  return (intrinsic.op >= elect && intrinsic.op <= exclusive_scan) ||
         (intrinsic.op >= load_subgroup_eq_mask && intrinsic.op <= load_subgroup_lt_mask);
}

Def* identity_of(Builder& b, Op op, unsigned bits) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  switch (op) {
    case Op::imul: return b.imm_int(1, bits);
    case Op::fmul: return b.imm_float(1, bits);
    case Op::fmin: return b.imm_float(kInfinity, bits);
    case Op::fmax: return b.imm_float(-kInfinity, bits);
    case Op::imin: return b.imm_int(low_bits(bits - 1), bits);
    case Op::imax: return b.imm_int(~low_bits(bits - 1), bits);
    case Op::iand:
    case Op::umin: return b.imm_int(~uint64_t{0}, bits);
    default: return b.imm_int(0, bits);
  }
}

class SubgroupLowering {
 public:
  SubgroupLowering(Intrinsic& intrinsic, const CompilerOptions& options)
      : original_(intrinsic), options_(options), b_(intrinsic) {}

  // Null if the operation stays as it is.
  Def* lower() {
    if (original_.op >= read_invocation && original_.op <= exclusive_scan)
      return lower_components();
    switch (original_.op) {
      case vote_any:
      case vote_all: return nullptr;
      case vote_ieq:
      case vote_feq: return all_equal();
      case elect: return b_.alu(Op::ieq, {lane(), b_.find_lsb(active_lanes())});
      case first_invocation: return b_.find_lsb(active_lanes());
      case ballot: return original_.num_components == 1 ? nullptr : padded(ballot_of(source(0)));
      case inverse_ballot: return bit_of(mask_operand(), lane());
      case ballot_bitfield_extract: return bit_of(mask_operand(), source(1));
      case ballot_bit_count_reduce: return b_.bit_count(within_subgroup(mask_operand()));
      case ballot_bit_count_inclusive: return count_within(load_subgroup_le_mask);
      case ballot_bit_count_exclusive: return count_within(load_subgroup_lt_mask);
      case ballot_find_lsb: return b_.find_lsb(mask_operand());
      case ballot_find_msb: return b_.ufind_msb(within_subgroup(mask_operand()));
      default: return padded(lane_mask(original_.op));
    }
  }

 private:
  Def* source(unsigned i) const { return original_.src[i].def; }
  Def* mask_operand() { return b_.channel(source(0), 0); }
  Def* lane() { return b_.intrinsic(load_subgroup_invocation); }
  Def* ballot_of(Def* condition) { return b_.intrinsic(ballot, {condition}, 1); }
  Def* active_lanes() { return ballot_of(b_.imm_bool(true)); }
  Def* padded(Def* mask) {
    return resize_vector(b_, mask, original_.num_components, b_.imm_int(0));
  }
  Def* bit_of(Def* mask, Def* index) { return b_.ine_imm(b_.iand_imm(b_.ushr(mask, index), 1), 0); }
  Def* shifted_to_lane(uint32_t bits) { return b_.alu(Op::ishl, {b_.imm_int(bits), lane()}); }

  Def* within_subgroup(Def* mask) {
    Def* absent = b_.ineg(b_.intrinsic(load_subgroup_size));
    return b_.iand(mask, b_.ushr(b_.imm_int(~0U), absent));
  }

  Def* lane_mask(IntrinsicOp op) {
    switch (op) {
      case load_subgroup_eq_mask: return shifted_to_lane(1);
      case load_subgroup_ge_mask: return within_subgroup(shifted_to_lane(~0U));
      case load_subgroup_gt_mask: return within_subgroup(shifted_to_lane(~1U));
      case load_subgroup_le_mask: return b_.inot(shifted_to_lane(~1U));
      default: return b_.inot(shifted_to_lane(~0U));
    }
  }

  Def* count_within(IntrinsicOp lanes) {
    return b_.bit_count(b_.alu(Op::iand, {mask_operand(), lane_mask(lanes)}));
  }

  Def* all_equal() {
    Def* same = b_.imm_bool(true);
    for (unsigned i = 0; i < source(0)->num_components; ++i) {
      Def* value = b_.channel(source(0), i);
      Def* first = move(read_first_invocation, value, nullptr);
      b_.exact = true;
      same = b_.iand(same, b_.alu(original_.op == vote_feq ? Op::feq : Op::ieq, {value, first}));
    }
    return b_.intrinsic(vote_all, {same});
  }

  // Moves a scalar of any size between lanes, as words.
  Def* move(IntrinsicOp op, Def* value, Def* index) {
    if (value->bit_size == 1) return b_.ine_imm(move(op, b_.b2i32(value), index), 0);
    if (value->bit_size == 8) return b_.u2u8(move(op, b_.u2u32(value), index));
    if (value->bit_size == 16) return b_.u2u16(move(op, b_.u2u32(value), index));
    if (value->bit_size == 64)
      return b_.alu(Op::pack_64_2x32_split, {move(op, b_.unpack_64_2x32_split_x(value), index),
                                             move(op, b_.unpack_64_2x32_split_y(value), index)});
    if (!is_kept(op)) return b_.intrinsic(shuffle, {value, source_lane(op, index)}, 1, 32);
    Def* const srcs[] = {value, index};
    return b_.intrinsic(op, std::span(srcs, index ? 2 : 1), 1, 32);
  }

  bool is_kept(IntrinsicOp op) const {
    switch (op) {
      case read_invocation:
      case read_first_invocation:
      case shuffle: return true;
      case shuffle_xor:
      case shuffle_up:
      case shuffle_down: return options_.has_relative_shuffles;
      case reduce:
      case inclusive_scan:
      case exclusive_scan: return options_.has_subgroup_scans;
      default: return options_.has_quad_operations;
    }
  }

  Def* source_lane(IntrinsicOp op, Def* operand) {
    Def* own = lane();
    switch (op) {
      case shuffle_xor: return b_.ixor(own, operand);
      case shuffle_up: return b_.isub(own, operand);
      case shuffle_down: return b_.iadd(own, operand);
      case quad_broadcast: return b_.ior(b_.iand_imm(own, ~3U), operand);
      default:
        return b_.ixor(own, b_.imm_int(op == quad_swap_horizontal ? 1
                                       : op == quad_swap_vertical ? 2
                                                                  : 3));
    }
  }

  Def* lower_components() {
    if (original_.num_components == 1 && original_.bit_size == 32 && is_kept(original_.op))
      return nullptr;
    std::array<Def*, kMaxComponents> results;
    for (unsigned i = 0; i < original_.num_components; ++i) {
      Def* value = b_.channel(source(0), i);
      results[i] = original_.has(Index::reduction_op)
                       ? combine(value)
                       : move(original_.op, value, original_.num_srcs > 1 ? source(1) : nullptr);
    }
    return b_.vec({results.data(), original_.num_components});
  }

  unsigned cluster_size() const {
    const unsigned size = original_.op == reduce ? original_.cluster_size() : 0;
    return size && size < 32 ? size : 32;
  }

  // The lanes whose values this lane's result combines, active or not.
  Def* contributing_lanes() {
    if (original_.op != reduce)
      return lane_mask(original_.op == inclusive_scan ? load_subgroup_le_mask
                                                      : load_subgroup_lt_mask);
    Def* first = b_.iand_imm(lane(), -cluster_size());
    return b_.ishl(b_.imm_int(low_bits(cluster_size())), first);
  }

  Def* combine(Def* value) {
    const Op op = original_.reduction_op();
    if (value->bit_size == 1) return combine_booleans(op, value);
    if (value->bit_size < 32) return combine_narrow(op, value);
    if (value->bit_size == 32 && options_.has_subgroup_scans) {
      Intrinsic* scalar = b_.intrinsic(original_.op, {value}, 1, 32);
      scalar->const_index = original_.const_index;
      return scalar;
    }
    if (!options_.subgroup_size) return combine_lane_by_lane(op, value);
    If* branch = b_.push_if(b_.ieq_imm(active_lanes(), low_bits(options_.subgroup_size)));
    Def* fast = combine_all_lanes(op, value);
    b_.push_else(branch);
    Def* slow = combine_lane_by_lane(op, value);
    b_.pop_if(branch);
    return b_.if_phi(fast, slow);
  }

  Def* combine_booleans(Op op, Def* value) {
    Def* votes = ballot_of(op == Op::iand ? b_.inot(value) : value);
    votes = b_.iand(votes, contributing_lanes());
    if (op == Op::ixor) return b_.ine_imm(b_.iand_imm(b_.bit_count(votes), 1), 0);
    return op == Op::iand ? b_.ieq_imm(votes, 0) : b_.ine_imm(votes, 0);
  }

  // For a signed minimum or maximum, the top of the word gives the right identity.
  Def* combine_narrow(Op op, Def* value) {
    if (op_info(op).output_type.base == BaseType::float_) return b_.f2f16(combine(b_.f2f32(value)));
    const unsigned shift = op == Op::imin || op == Op::imax ? 32 - value->bit_size : 0;
    Def* word = b_.ushr_imm(combine(b_.ishl_imm(b_.u2u32(value), shift)), shift);
    return value->bit_size == 8 ? b_.u2u8(word) : b_.u2u16(word);
  }

  // In log n steps, each of which reads a lane that must be active.
  Def* combine_all_lanes(Op op, Def* value) {
    const unsigned size = std::min(cluster_size(), options_.subgroup_size);
    const auto from_below = [&](Def* x, unsigned distance, Def* otherwise, bool combines) {
      Def* exists = b_.alu(Op::uge, {lane(), b_.imm_int(distance)});
      Def* below = move(shuffle_up, x, b_.imm_int(distance));
      return b_.bcsel(exists, combines ? b_.alu(op, {below, x}) : below, otherwise);
    };
    for (unsigned distance = 1; distance < size; distance *= 2)
      value = original_.op == reduce
                  ? b_.alu(op, {value, move(shuffle_xor, value, b_.imm_int(distance))})
                  : from_below(value, distance, value, true);
    if (original_.op != exclusive_scan) return value;
    return from_below(value, 1, identity_of(b_, op, value->bit_size), false);
  }

  Def* combine_lane_by_lane(Op op, Def* value) {
    Def* identity = identity_of(b_, op, value->bit_size);
    Def* wanted = contributing_lanes();
    Def* active = active_lanes();
    Loop* loop = b_.push_loop();
    loop->control = LoopControl::dont_unroll;
    Phi* remaining = b_.phi(*loop->header(), 1, 32);
    Phi* total = b_.phi(*loop->header(), 1, value->bit_size);
    Def* next = b_.find_lsb(remaining);
    Def* combined = b_.alu(op, {total, move(read_invocation, value, next)});
    Def* new_total = b_.bcsel(bit_of(wanted, next), combined, total);
    Def* rest = b_.iand(remaining, b_.iadd_imm(remaining, -1));
    b_.break_if(b_.ieq_imm(rest, 0));
    for (const auto& [phi, first, later] :
         {std::tuple(remaining, active, rest), std::tuple(total, identity, new_total)}) {
      phi->add_src(b_.arena(), loop->block_before(), first);
      phi->add_src(b_.arena(), loop->body.last_block(), later);
    }
    b_.pop_loop(loop);
    return new_total;
  }

  Intrinsic& original_;
  const CompilerOptions& options_;
  Builder b_;
};

}  // namespace

bool lower_subgroups(Shader& shader, const CompilerOptions& options) {
  const std::vector<Intrinsic*> operations = collect_each<Intrinsic>(shader, is_subgroup_operation);
  bool progress = false;
  for (auto operation = operations.rbegin(); operation != operations.rend(); ++operation) {
    Def* value = SubgroupLowering(**operation, options).lower();
    if (value) (*operation)->replace_with(value);
    progress |= value != nullptr;
  }
  return progress;
}

}  // namespace caprock::nir
