// Operations across the lanes of a subgroup.

#include <bit>

#include "compiler/spirv/translator.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using nir::IntrinsicOp;
using spv::GroupOperation;
using spv::Op;
using Alu = nir::Op;

std::optional<Alu> reduction_op(Op op) {
  switch (op) {
    case Op::OpGroupNonUniformIAdd: return Alu::iadd;
    case Op::OpGroupNonUniformFAdd: return Alu::fadd;
    case Op::OpGroupNonUniformIMul: return Alu::imul;
    case Op::OpGroupNonUniformFMul: return Alu::fmul;
    case Op::OpGroupNonUniformSMin: return Alu::imin;
    case Op::OpGroupNonUniformUMin: return Alu::umin;
    case Op::OpGroupNonUniformFMin: return Alu::fmin;
    case Op::OpGroupNonUniformSMax: return Alu::imax;
    case Op::OpGroupNonUniformUMax: return Alu::umax;
    case Op::OpGroupNonUniformFMax: return Alu::fmax;
    case Op::OpGroupNonUniformLogicalAnd:
    case Op::OpGroupNonUniformBitwiseAnd: return Alu::iand;
    case Op::OpGroupNonUniformLogicalOr:
    case Op::OpGroupNonUniformBitwiseOr: return Alu::ior;
    case Op::OpGroupNonUniformLogicalXor:
    case Op::OpGroupNonUniformBitwiseXor: return Alu::ixor;
    default: return std::nullopt;
  }
}

// The validator checks few operands of these instructions.
class SubgroupTranslator {
 public:
  // The operations of the older extensions have no scope operand.
  SubgroupTranslator(Translator& t, Instruction inst)
      : t_(t), inst_(inst), first_(inst.op() >= Op::OpSubgroupBallotKHR ? 3 : 4) {}

  Def* translate() {
    if (const std::optional<Alu> op = reduction_op(inst_.op())) return arithmetic(*op);
    switch (inst_.op()) {
      case Op::OpGroupNonUniformElect: return emit(IntrinsicOp::elect, {});
      case Op::OpSubgroupAllKHR:
      case Op::OpGroupNonUniformAll: return emit(IntrinsicOp::vote_all, {shaped(0, 1, 1)});
      case Op::OpSubgroupAnyKHR:
      case Op::OpGroupNonUniformAny: return emit(IntrinsicOp::vote_any, {shaped(0, 1, 1)});
      case Op::OpSubgroupAllEqualKHR:
      case Op::OpGroupNonUniformAllEqual: return all_equal();
      case Op::OpSubgroupFirstInvocationKHR:
      case Op::OpGroupNonUniformBroadcastFirst: return move(IntrinsicOp::read_first_invocation);
      case Op::OpSubgroupReadInvocationKHR:
      case Op::OpGroupNonUniformBroadcast: return move(IntrinsicOp::read_invocation, lane(1));
      case Op::OpGroupNonUniformShuffle: return move(IntrinsicOp::shuffle, lane(1));
      case Op::OpGroupNonUniformShuffleXor: return move(IntrinsicOp::shuffle_xor, lane(1));
      case Op::OpGroupNonUniformShuffleUp: return move(IntrinsicOp::shuffle_up, lane(1));
      case Op::OpGroupNonUniformShuffleDown: return move(IntrinsicOp::shuffle_down, lane(1));
      case Op::OpGroupNonUniformQuadBroadcast: return move(IntrinsicOp::quad_broadcast, lane(1));
      case Op::OpGroupNonUniformQuadSwap:
        return move(pick(t_.constant_operand(inst_[5]),
                         {IntrinsicOp::quad_swap_horizontal, IntrinsicOp::quad_swap_vertical,
                          IntrinsicOp::quad_swap_diagonal}));
      default: return ballot_operation();
    }
  }

 private:
  Def* ballot_operation() {
    switch (inst_.op()) {
      case Op::OpSubgroupBallotKHR:
      case Op::OpGroupNonUniformBallot:
        return t_.b.intrinsic(IntrinsicOp::ballot, {shaped(0, 1, 1)}, 4);
      case Op::OpGroupNonUniformInverseBallot:
        return emit(IntrinsicOp::inverse_ballot, {ballot(0)});
      case Op::OpGroupNonUniformBallotBitExtract:
        return emit(IntrinsicOp::ballot_bitfield_extract, {ballot(0), lane(1)});
      case Op::OpGroupNonUniformBallotBitCount:
        return count(pick(inst_[4], {IntrinsicOp::ballot_bit_count_reduce,
                                     IntrinsicOp::ballot_bit_count_inclusive,
                                     IntrinsicOp::ballot_bit_count_exclusive}),
                     ballot(1));
      case Op::OpGroupNonUniformBallotFindLSB:
        return count(IntrinsicOp::ballot_find_lsb, ballot(0));
      case Op::OpGroupNonUniformBallotFindMSB:
        return count(IntrinsicOp::ballot_find_msb, ballot(0));
      default: return nullptr;
    }
  }

  Def* arithmetic(Alu op) {
    const bool clustered = inst_.as<GroupOperation>(4) == GroupOperation::ClusteredReduce;
    const IntrinsicOp kind =
        pick(clustered ? 0 : inst_[4],
             {IntrinsicOp::reduce, IntrinsicOp::inclusive_scan, IntrinsicOp::exclusive_scan});
    Def* value = t_.def(inst_[5]);
    const bool on_floats = nir::op_info(op).output_type.base == nir::BaseType::float_;
    const bool on_bits = op == Alu::iand || op == Alu::ior || op == Alu::ixor;
    if (value->bit_size < (on_floats ? 16 : on_bits ? 1 : 8)) fail();
    nir::Intrinsic* result = t_.b.intrinsic(kind, {value}, value->num_components, value->bit_size);
    result->set_reduction_op(op);
    if (!clustered) return result;
    const uint64_t size = t_.constant_operand(inst_[6]);
    if (!std::has_single_bit(size) || size > 128) fail();
    result->set_cluster_size(size);
    return result;
  }

  Def* all_equal() {
    Def* value = t_.def(inst_[first_]);
    const bool is_float = t_.value(inst_[first_]).type->nir->base == nir::BaseType::float_;
    return emit(is_float ? IntrinsicOp::vote_feq : IntrinsicOp::vote_ieq, {value});
  }

  Def* move(IntrinsicOp op, Def* lane = nullptr) {
    Def* value = t_.def(inst_[first_]);
    Def* const srcs[] = {value, lane};
    return t_.b.intrinsic(op, std::span(srcs, lane ? 2 : 1), value->num_components,
                          value->bit_size);
  }

  Def* count(IntrinsicOp op, Def* mask) {
    return resize_integer(t_.b, emit(op, {mask}), t_.numeric_type(inst_[1]).bit_size(), false);
  }

  Def* emit(IntrinsicOp op, std::initializer_list<Def*> srcs) { return t_.b.intrinsic(op, srcs); }
  Def* ballot(uint32_t i) { return shaped(i, 4, 32); }
  Def* lane(uint32_t i) { return resize_integer(t_.b, shaped(i, 1, 0), 32, false); }

  Def* shaped(uint32_t i, unsigned components, unsigned bit_size) {
    Def* value = t_.def(inst_[first_ + i]);
    if (value->num_components != components || (bit_size && value->bit_size != bit_size)) fail();
    return value;
  }

  IntrinsicOp pick(uint64_t index, std::initializer_list<IntrinsicOp> choices) const {
    if (index >= choices.size()) fail();
    return choices.begin()[index];
  }

  [[noreturn]] void fail() const {
    fail_bad_input("an operand of subgroup operation %{} is invalid", inst_[2]);
  }

  Translator& t_;
  Instruction inst_;
  uint32_t first_;
};

}  // namespace

bool translate_subgroup(Translator& t, Instruction inst) {
  Def* result = SubgroupTranslator(t, inst).translate();
  if (result) t.set(inst, result);
  return result != nullptr;
}

}  // namespace caprock::spirv
