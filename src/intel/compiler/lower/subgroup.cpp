// Subgroup operations, as flags, regions and indirect moves.
#include <limits>

#include "intel/compiler/ir/builder.h"
#include "intel/compiler/ir/logical.h"
#include "intel/compiler/passes.h"

namespace caprock::brw {
namespace {

// A bit for each live lane in which `a` and `b` compare so.
Reg ballot_of(const Builder& bld, unsigned flag, Reg a, CondMod condition, Reg b) {
  const Reg bits = flag_reg(flag, bld.width() == 32 ? Type::ud : Type::uw);
  if (a.is_imm()) a = bld.scalar().copy(a.type, a);
  bld.scalar().mov(with_stride(bits, 1), imm_of(bits.type, 0));
  bld.cmp(null_of(Type::ud), a, b, condition, flag);
  return bits;
}

void read_lanes(const Builder& bld, const Reg& dst, const Reg& value, const Reg& lane,
                unsigned width) {
  if (lane.is_imm()) {
    bld.mov(dst, component(retype(value, dst.type), lane.nr % width));
    return;
  }
  const Reg offset = bld.shl(bld.and_(lane, width - 1), 2);
  bld.emit(Opcode::mov_indirect, retype(dst, Type::ud),
           {retype(value, Type::ud), offset, imm_ud(4 * width)});
}

void read_live_lane(const Builder& bld, const Reg& dst, const Reg& value, unsigned flag) {
  const Builder scalar = bld.scalar();
  const Reg live =
      scalar.copy(Type::ud, ballot_of(bld, flag, r0_dword(0), CondMod::z, r0_dword(0)));
  read_lanes(scalar, dst, bld.gather({&value, 1}), scalar.alu(Opcode::fbl, Type::ud, {live}),
             bld.width());
}

void vote(const Builder& bld, const Inst& inst) {
  const Builder scalar = bld.scalar();
  const Reg& value = inst.src[0];
  Reg other = imm_ud(0);
  if (inst.opcode == Opcode::vote_equal) {
    const Reg first = scalar.vgrf(value.type);
    read_live_lane(bld, first, value, inst.flag);
    other = component(first, 0);
  }
  const CondMod counted = inst.opcode == Opcode::vote_all ? CondMod::z : CondMod::nz;
  const Reg bits = ballot_of(bld, inst.flag, value, counted, other);
  if (inst.opcode == Opcode::ballot) {
    scalar.mov(inst.dst, bits);
    return;
  }
  scalar.cmp(inst.dst, scalar.copy(Type::ud, bits), imm_ud(0),
             inst.opcode == Opcode::vote_any ? CondMod::nz : CondMod::z, inst.flag);
}

// Works in all lanes, with the operation's identity standing in for those that are off.
class Combiner {
 public:
  Combiner(const Builder& bld, const Inst& inst)
      : bld_(bld),
        all_(bld.exec_all(bld.width())),
        inst_(inst),
        type_(inst.src[0].type),
        op_(static_cast<ReduceOp>(inst.src[1].nr)) {}

  void reduce() {
    const unsigned width = bld_.width();
    const unsigned cluster = inst_.src[2].nr;
    const Reg lanes = all_.vgrf(type_);
    fill(lanes);
    if (cluster >= width) {
      for (unsigned half = width / 2; half; half /= 2)
        combine(bld_.exec_all(half), lanes, from_lane(lanes, half));
      bld_.scalar().mov(inst_.dst, component(retype(lanes, Type::ud), 0));
      return;
    }
    const Reg numbers = all_.channel_numbers();
    for (unsigned distance = 1; distance < cluster; distance *= 2) {
      const Reg partner = all_.vgrf(type_);
      read_lanes(all_, partner, lanes,
                 all_.alu(Opcode::xor_, Type::ud, {numbers, imm_ud(distance)}), width);
      combine(all_, lanes, partner);
    }
    bld_.mov(inst_.dst, retype(lanes, Type::ud));
  }

  // The lanes lie after as many identities, so that an offset shifts them up.
  void scan(bool exclusive) {
    const Reg padded = all_.vgrf(Type::ud, 2);
    const Reg lanes = retype(all_.offset(padded, 1), type_);
    const auto shifted = [&](unsigned distance) {
      return from_lane(padded, bld_.width() - distance);
    };
    all_.mov(padded, identity());
    fill(lanes);
    for (unsigned distance = 1; distance < bld_.width(); distance *= 2)
      combine(all_, lanes, retype(all_.copy(Type::ud, shifted(distance)), type_));
    bld_.mov(inst_.dst, shifted(exclusive));
  }

 private:
  Reg identity() const {
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    const bool real = type_ == Type::f;
    const bool is_signed = type_ == Type::d;
    switch (op_) {
      case ReduceOp::mul: return imm_ud(real ? imm_f(1).nr : 1);
      case ReduceOp::min: return imm_ud(real ? imm_f(kInfinity).nr : is_signed ? INT32_MAX : ~0U);
      case ReduceOp::max: return imm_ud(real ? imm_f(-kInfinity).nr : is_signed ? 1U << 31 : 0);
      case ReduceOp::and_: return imm_ud(~0U);
      default: return imm_ud(0);
    }
  }

  void fill(const Reg& lanes) const {
    all_.mov(retype(lanes, Type::ud), identity());
    bld_.mov(retype(lanes, Type::ud), retype(inst_.src[0], Type::ud));
  }

  void combine(const Builder& b, const Reg& into, const Reg& other) const {
    constexpr Opcode kOpcodes[] = {Opcode::add,  Opcode::mul, Opcode::sel, Opcode::sel,
                                   Opcode::and_, Opcode::or_, Opcode::xor_};
    Inst* inst =
        b.emit(kOpcodes[static_cast<unsigned>(op_) % std::size(kOpcodes)], into, {into, other});
    if (inst->opcode == Opcode::sel)
      inst->cond_mod = op_ == ReduceOp::min ? CondMod::l : CondMod::ge;
  }

  const Builder& bld_;
  Builder all_;
  const Inst& inst_;
  Type type_;
  ReduceOp op_;
};

void lower(const Builder& bld, const Inst& inst) {
  const Reg& value = inst.src[0];
  switch (inst.opcode) {
    case Opcode::reduce: return Combiner(bld, inst).reduce();
    case Opcode::inclusive_scan: return Combiner(bld, inst).scan(false);
    case Opcode::exclusive_scan: return Combiner(bld, inst).scan(true);
    case Opcode::read_from_live_channel: return read_live_lane(bld, inst.dst, value, inst.flag);
    case Opcode::read_from_channel:
      return read_lanes(bld.scalar(), inst.dst, value, inst.src[1], bld.width());
    case Opcode::shuffle: return read_lanes(bld, inst.dst, value, inst.src[1], bld.width());
    case Opcode::quad_swap: {
      const Reg partner = bld.alu(Opcode::xor_, Type::ud, {bld.channel_numbers(), inst.src[1]});
      return read_lanes(bld, inst.dst, value, partner, bld.width());
    }
    default: return vote(bld, inst);
  }
}

}  // namespace

bool lower_subgroup_ops(Shader& shader) {
  return rewrite(
      shader, [](const Inst& inst) { return is_subgroup(inst.opcode); }, lower);
}

}  // namespace caprock::brw
