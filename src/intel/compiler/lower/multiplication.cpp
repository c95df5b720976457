// The multiplier of most chips takes 32 by 16 bits.
#include "intel/compiler/ir/builder.h"
#include "intel/compiler/passes.h"

namespace caprock::brw {
namespace {

bool is_dword(const Reg& reg) { return reg.type == Type::d || reg.type == Type::ud; }

bool fits_word(const Reg& reg) { return reg.is_imm() && reg.nr + 0x8000 < 0x18000; }

void multiply_low(const Builder& bld, Inst& inst) {
  const Reg a = inst.src[0];
  const Reg b = inst.src[1];
  if (fits_word(b)) {
    inst.src[1] = imm_of(b.nr > 0xffff ? Type::w : Type::uw, b.nr & 0xffff);
    bld.append(&inst);
    return;
  }
  // The upper product comes first, as the destination may be a source.
  const Reg upper = bld.alu(Opcode::mul, inst.dst.type, {a, subscript(b, Type::uw, 1)});
  bld.emit(Opcode::mul, inst.dst, {a, subscript(b, Type::uw, 0)});
  const Reg top = subscript(inst.dst, Type::uw, 1);
  bld.emit(Opcode::add, top, {top, subscript(upper, Type::uw, 0)});
}

void multiply_high(const Builder& bld, const Inst& inst) {
  bld.emit(Opcode::mul, arf_reg(Arf::accumulator, 0, inst.dst.type),
           {inst.src[0], subscript(inst.src[1], Type::uw, 0)});
  bld.emit(Opcode::mach, inst.dst, inst.srcs())->acc_write = true;
}

}  // namespace

bool lower_integer_multiplication(Shader& shader) {
  const auto needs_lowering = [&](const Inst& inst) {
    if (inst.opcode == Opcode::mulh) return true;
    return inst.opcode == Opcode::mul && is_dword(inst.src[0]) && is_dword(inst.src[1]) &&
           (!shader.device.has_integer_dword_mul || fits_word(inst.src[1]));
  };
  return rewrite(shader, needs_lowering, [](const Builder& bld, Inst& inst) {
    inst.opcode == Opcode::mulh ? multiply_high(bld, inst) : multiply_low(bld, inst);
  });
}

}  // namespace caprock::brw
