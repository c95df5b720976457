#include "intel/compiler/ir/builder.h"

namespace caprock::brw {

Builder Builder::like(const Inst& inst) const {
  Builder result(*shader_, *list_);
  result.line_ = inst.line;
  result.width_ = inst.exec_size;
  result.group_ = inst.group;
  result.no_mask_ = inst.no_mask;
  result.scalar_ = inst.no_mask && inst.exec_size == 1;
  return result;
}

Builder Builder::group(unsigned width, unsigned index) const {
  Builder result = *this;
  result.width_ = width;
  result.group_ += width * index;
  return result;
}

Builder Builder::exec_all(unsigned width) const {
  Builder result = *this;
  result.width_ = width;
  result.group_ = 0;
  result.no_mask_ = true;
  result.scalar_ = false;
  return result;
}

Builder Builder::scalar() const {
  Builder result = exec_all(1);
  result.scalar_ = true;
  return result;
}

Builder Builder::wide_scalar() const {
  Builder result = one_register();
  result.scalar_ = true;
  return result;
}

Reg Builder::vgrf(Type type, unsigned components) const {
  const unsigned pitch = std::max(4U, type_bytes(type));
  const unsigned bytes = width_ * pitch * components;
  const bool is_small = scalar_ && bytes <= Vgrf::kSmallBytes;
  const uint32_t nr =
      shader_->add_vgrf(is_small ? bytes : align_up<unsigned>(bytes, device().grf_bytes));
  Reg reg = with_stride(make_reg(File::vgrf, nr, type), pitch / type_bytes(type));
  reg.is_scalar = scalar_ && width_ > 1;
  return reg;
}

Reg Builder::registers(unsigned count) const {
  return make_reg(File::vgrf, shader_->add_vgrf(count * device().grf_bytes), Type::ud);
}

Reg Builder::address(unsigned dword) const {
  return component(make_reg(File::address, ++shader_->address_numbers, Type::ud), dword);
}

Reg Builder::offset(const Reg& reg, unsigned index) const {
  return byte_offset(reg, index * (reg.stride ? width_ * reg.lane_pitch() : type_bytes(reg.type)));
}

Inst* Builder::append_copy(const Inst& inst) const {
  Inst* copy = shader_->arena.make<Inst>(inst);
  copy->src = shader_->arena.copy<Reg>(inst.srcs()).data();
  return append(copy);
}

Inst* Builder::emit(Opcode opcode, const Reg& dst, std::span<const Reg> srcs) const {
  Inst* inst = shader_->arena.make<Inst>();
  inst->opcode = opcode;
  inst->exec_size = width_;
  inst->group = group_;
  inst->no_mask = no_mask_;
  inst->line = line_;
  inst->dst = dst;
  if (dst.exists() && !dst.is_null()) inst->size_written = span_of(dst, width_);
  inst->num_srcs = srcs.size();
  inst->src = shader_->arena.copy(srcs).data();
  return append(inst);
}

Inst* Builder::cmp(const Reg& dst, const Reg& a, const Reg& b, CondMod condition,
                   unsigned flag) const {
  Inst* inst = emit(Opcode::cmp, retype(dst, a.type), {a, b});
  inst->cond_mod = condition;
  inst->flag = flag;
  return inst;
}

Reg Builder::alu(Opcode opcode, Type type, std::initializer_list<Reg> srcs) const {
  return value_of(emit(opcode, vgrf(type), srcs)->dst);
}

Reg Builder::add(const Reg& a, uint32_t constant) const {
  if (a.is_imm()) return imm_ud(a.nr + constant);
  return constant ? alu(Opcode::add, Type::ud, {a, imm_ud(constant)}) : a;
}

Reg Builder::math(intel::MathFunction function, std::initializer_list<Reg> srcs) const {
  Inst* inst = emit(Opcode::math, vgrf(srcs.begin()->type), srcs);
  inst->math = function;
  return value_of(inst->dst);
}

Reg Builder::channel_numbers() const {
  const Reg numbers =
      retype(registers(div_round_up<unsigned>(width_ * 2, device().grf_bytes)), Type::uw);
  exec_all(8).mov(numbers, imm_of(Type::v, 0x76543210));
  for (unsigned done = 8; done < width_; done *= 2)
    exec_all(done).emit(Opcode::add, from_lane(numbers, done), {numbers, imm_uw(done)});
  return numbers;
}

bool Builder::is_contiguous(std::span<const Reg> components) const {
  const Reg& first = components[0];
  for (unsigned i = 0; i < components.size(); ++i) {
    const Reg& reg = components[i];
    if (!reg.is_vgrf() || reg.nr != first.nr || !reg.is_packed() || reg.has_modifier() ||
        type_bytes(reg.type) != 4 || reg.offset != first.offset + i * width_ * 4)
      return false;
  }
  return first.offset % device().grf_bytes == 0;
}

Reg Builder::gather(std::span<const Reg> components) const {
  return is_contiguous(components) ? retype(components[0], Type::ud) : load_payload(components);
}

Reg Builder::load_payload(std::span<const Reg> parts, unsigned header_size) const {
  const unsigned count = header_size + (parts.size() - header_size) * component_registers();
  Inst* inst = emit(Opcode::load_payload, registers(count), parts);
  inst->header_size = header_size;
  inst->size_written = count * device().grf_bytes;
  return inst->dst;
}

Inst* Builder::send(const intel::Message& message, const Reg& dst, unsigned response_registers,
                    const Payload& first, const Payload& second) const {
  const intel::Message sized =
      message.with_lengths(first.registers, second.registers, response_registers);
  Inst* inst = emit(Opcode::send, response_registers ? retype(dst, Type::ud) : null_of(Type::ud),
                    {imm_ud(sized.desc), imm_ud(sized.ex_desc), first.reg, second.reg});
  inst->sfid = message.sfid;
  inst->payload_bytes[0] = first.registers * device().grf_bytes;
  inst->payload_bytes[1] = second.registers * device().grf_bytes;
  inst->size_written = response_registers * device().grf_bytes;
  return inst;
}

}  // namespace caprock::brw
