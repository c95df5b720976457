// Operations across the lanes of a thread.
#include "intel/compiler/ir/logical.h"
#include "intel/compiler/select/selection.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

using nir::IntrinsicOp;
using nir::Op;

Reg across_lanes(Selection& s, Opcode opcode, bool uniform_result,
                 std::initializer_list<Reg> srcs) {
  const Builder result = uniform_result ? s.bld.scalar() : s.bld;
  Inst* inst = s.bld.emit(opcode, result.vgrf(Type::ud), srcs);
  inst->size_written = 4 * result.width();
  if (opcode >= Opcode::vote_any && opcode <= Opcode::ballot) inst->flag = s.scratch_flag();
  return result.value_of(inst->dst);
}

Reg in_lanes(Selection& s, const Reg& value) {
  return retype(s.bld.gather({&value, 1}), value.type);
}

// Applies `move` to each dword of the first source.
template <class Move>
bool move_lanes(Selection& s, const nir::Intrinsic& instr, Move move) {
  for (uint8_t comp = 0; comp < instr.num_components; ++comp)
    for (unsigned half = 0; half < (instr.bit_size == 64 ? 2 : 1); ++half) {
      const Reg value = s.dword({instr.src[0].def, comp}, half);
      s.define(instr, comp, value.is_uniform() ? value : move(in_lanes(s, value)), half);
    }
  return true;
}

bool shuffle(Selection& s, const nir::Intrinsic& instr, const Reg& lane) {
  const Opcode opcode = lane.is_uniform() ? Opcode::read_from_channel : Opcode::shuffle;
  return move_lanes(s, instr, [&](const Reg& value) {
    return across_lanes(s, opcode, lane.is_uniform(), {value, lane});
  });
}

bool quad_swap(Selection& s, const nir::Intrinsic& instr, unsigned mask) {
  return move_lanes(s, instr, [&](const Reg& value) {
    return across_lanes(s, Opcode::quad_swap, false, {value, imm_ud(mask)});
  });
}

ReduceOp reduce_op_of(Op op) {
  switch (op) {
    case Op::iadd:
    case Op::fadd: return ReduceOp::add;
    case Op::imul:
    case Op::fmul: return ReduceOp::mul;
    case Op::imin:
    case Op::umin:
    case Op::fmin: return ReduceOp::min;
    case Op::imax:
    case Op::umax:
    case Op::fmax: return ReduceOp::max;
    case Op::iand: return ReduceOp::and_;
    case Op::ior: return ReduceOp::or_;
    default: return ReduceOp::xor_;
  }
}

bool combine(Selection& s, const nir::Intrinsic& instr, Opcode opcode) {
  if (instr.bit_size != 32 && instr.bit_size != 1)
    fail_unsupported("{}-bit subgroup arithmetic on {}", instr.bit_size, s.device().name);
  const unsigned width = s.bld.width();
  const unsigned asked = opcode == Opcode::reduce ? instr.cluster_size() : 0;
  const unsigned cluster = asked && asked < width ? asked : width;
  const Type type = type_of(nir::op_info(instr.reduction_op()).output_type.base, 32);
  for (uint8_t comp = 0; comp < instr.num_components; ++comp) {
    const Reg value = retype(s.dword({instr.src[0].def, comp}), type);
    s.define(instr, comp,
             across_lanes(s, opcode, opcode == Opcode::reduce && cluster == width,
                          {value, imm_enum(reduce_op_of(instr.reduction_op())), imm_ud(cluster)}));
  }
  return true;
}

}  // namespace

bool select_subgroup(Selection& s, const nir::Intrinsic& instr) {
  const Builder& bld = s.bld;
  const auto source = [&](unsigned i) { return s.dword({instr.src[i].def, 0}); };
  Reg result;
  switch (instr.op) {
    case IntrinsicOp::load_subgroup_size: result = imm_ud(bld.width()); break;
    case IntrinsicOp::load_subgroup_invocation:
      result = bld.copy(Type::ud, s.channel_numbers());
      break;
    case IntrinsicOp::ballot: result = across_lanes(s, Opcode::ballot, true, {source(0)}); break;
    case IntrinsicOp::vote_any:
      result = across_lanes(s, Opcode::vote_any, true, {source(0)});
      break;
    case IntrinsicOp::vote_all:
      result = across_lanes(s, Opcode::vote_all, true, {source(0)});
      break;
    case IntrinsicOp::read_first_invocation:
      return move_lanes(s, instr, [&](const Reg& value) { return s.uniformize(value); });
    case IntrinsicOp::read_invocation:
    case IntrinsicOp::shuffle: return shuffle(s, instr, source(1));
    case IntrinsicOp::quad_broadcast: {
      const Reg quad = bld.and_(s.channel_numbers(), ~3U);
      return shuffle(s, instr, bld.alu(Opcode::or_, Type::ud, {quad, source(1)}));
    }
    case IntrinsicOp::quad_swap_horizontal: return quad_swap(s, instr, 1);
    case IntrinsicOp::quad_swap_vertical: return quad_swap(s, instr, 2);
    case IntrinsicOp::quad_swap_diagonal: return quad_swap(s, instr, 3);
    case IntrinsicOp::reduce: return combine(s, instr, Opcode::reduce);
    case IntrinsicOp::inclusive_scan: return combine(s, instr, Opcode::inclusive_scan);
    case IntrinsicOp::exclusive_scan: return combine(s, instr, Opcode::exclusive_scan);
    default: return false;
  }
  s.define(instr, 0, result);
  return true;
}

}  // namespace caprock::brw
