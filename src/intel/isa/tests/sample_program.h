#pragma once

#include "intel/isa/scoreboard.h"
#include "intel/isa/tests/builders.h"

namespace caprock::intel::test {

inline void append_optional_features(const DeviceInfo& target, Insts& insts) {
  using enum Opcode;
  const uint8_t n = target.min_simd_width;
  if (target.has_pln) insts.push_back(alu(pln, 16, f(30), f(2, 4).scalar(), f(4)));
  if (target.has_lrp) insts.push_back(alu(lrp, 8, f(30), f(2), f(3), f(4, 1).scalar()));
  if (target.has_math_pow) insts.push_back(math_inst(MathFunction::pow, 8, f(30), f(2), f(3)));
  if (target.has_math_int_div)
    insts.push_back(math_inst(MathFunction::int_quotient, 8, d(30), d(2), d(3)));
  if (target.has_rotate) insts.push_back(alu(rol, n, ud(30), ud(2), imm(Type::uw, 3)));
  if (target.has_dp4a) insts.push_back(alu(dp4a, n, d(30), d(2), ud(3), d(4)).sat());
  if (!target.has_align16)
    insts.push_back(alu(mad, n, d(30), imm(Type::w, -7), d(2), grf(3, Type::uw)));
  if (target.has_add3) insts.push_back(alu(add3, n, d(30), d(2), negated(d(3)), imm(Type::w, 9)));
  if (target.has_bfn) {
    insts.push_back(alu(bfn, n, ud(30), ud(2), ud(3), ud(4)));
    insts.back().bfn_table = 0xca;
  }
  if (target.has_64bit_float) {
    insts.push_back(move(n, grf(30, Type::df), imm(Type::df, 0x54442d18)));
    insts.back().imm_high = 0x400921fb;
  }
}

// Valid code with every form and kind of operand that the device has. It computes nothing.
inline Insts sample_program(const DeviceInfo& target) {
  using enum Opcode;
  const uint8_t n = target.min_simd_width;
  const Predicate any = target.has_group_predicates ? Predicate::any8h : Predicate::any;
  Build descriptor_in_a0 = load(target, 0, ud(24), ud(2));
  descriptor_in_a0.desc_in_a0 = true;
  Build upper_half = alu(add, 16, f(10), f(2), imm_f(0.5F)).at_channel(16);
  Insts insts = {
      alu(cmp, n, null_reg(Type::f), f(2), imm_f(1.25F)).cond(CondMod::l).on_flag(1),
      jump(if_, 4, 5).when().on_flag(1),
      alu(mul, n, f(10), negated(f(2)), f(3, 5).scalar()).sat(),
      jump(else_, 5, 5),
      alu(sel, n, d(10), d(2), imm_d(-2048)).cond(CondMod::ge),
      jump(endif, 6),
      jump(break_, 9, 9).when(any),
      jump(cont, 9, 9).unless().on_flag(2),
      alu(and_, n, ud(11), negated(ud(2)), imm_ud(0xfff)).cond(CondMod::nz),
      jump(while_, 6),
      jump(halt, 11, 11).when(),
      jump(jmpi, 13).when(),
      alu(nop, 1),
      upper_half,
      move(8, grf(12, Type::uw), imm(Type::uv, 0x76543210)).unmasked(),
      move(n, strided(grf(13, Type::hf), 2), f(2)),
      move(n, grf(14, Type::hf), imm(Type::hf, 0x3c00)),
      move(n, strided(grf(15, Type::b, 1), 4), d(2)).sat(),
      move(1, grf(16, Type::w, 6), imm(Type::w, -5)).unmasked(),
      move(1, arf(Arf::flag, 1, Type::uw, 2), grf(1, Type::uw, 28)).unmasked(),
      move(1, ud(17, 3), arf(Arf::state, 0, Type::ud, 8)).unmasked(),
      move(8, arf(Arf::address, 0, Type::uw), grf(12, Type::uw)).unmasked(),
      move(8, ud(18), indirect(Type::ud, -64, kVxH)),
      move(1, ud(19), indirect(Type::ud, 480, 0)).unmasked(),
      alu(mul, n, arf(Arf::accumulator, 0, Type::d), d(2), strided(grf(3, Type::uw), 2)),
      alu(mach, n, d(20), d(2), d(3)),
      alu(mad, n, f(21), f(2), negated(f(3, 7).scalar()), f(4)).sat(),
      alu(bfe, n, ud(22), ud(2), ud(3), ud(4)),
      math_inst(MathFunction::rsq, n, f(23), f(2)),
      move(1, arf(Arf::address, 0, Type::ud), imm_ud(descriptor_in_a0.desc)).unmasked(),
      descriptor_in_a0,
      send_inst(n, encode(target, SamplerMessage{SamplerOp::sample, 3, 2, n}).with_lengths(1, 1, 4),
                f(26), f(2), f(4)),
      store(target, 7, ud(2), ud(26)),
      send_inst(n, barrier_message(), {}, ud(5)).unmasked(),
      target.has_swsb() ? sync_inst(SyncFunction::bar) : alu(wait, 1).unmasked(),
  };
  append_optional_features(target, insts);
  insts.push_back(end_thread(target));
  return insert_scoreboard(target, insts);
}

}  // namespace caprock::intel::test
