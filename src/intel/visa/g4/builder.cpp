#include "intel/visa/g4/builder.h"

#include <algorithm>
#include <bit>

namespace caprock::visa::g4 {

Inst& Builder::insert(Inst* inst) const {
  inst->block = block_;
  block_->insts.insert_before(next_, inst);
  return *inst;
}

Inst& Builder::emit(Op op) const {
  Inst* inst = kernel_->arena.make<Inst>();
  inst->op = op;
  inst->lanes = lanes_;
  inst->line = line_;
  return insert(inst);
}

Inst& Builder::emit(Op op, const Operand& dst, std::initializer_list<Operand> sources) const {
  Inst& inst = emit(op);
  kernel_->set(inst, kDst, dst);
  unsigned index = 0;
  for (const Operand& source : sources) kernel_->set(inst, source_slot(index++), source);
  return inst;
}

Inst& Builder::math(intel::MathFunction function, const Operand& dst,
                    std::initializer_list<Operand> sources) const {
  Inst& inst = emit(Op::math, dst, sources);
  inst.math = function;
  return inst;
}

Inst& Builder::cmp(CondMod condition, Declare* flag, const Operand& a, const Operand& b) const {
  Inst& inst = emit(Op::cmp, null_operand(a.type), {a, b});
  set_condition(*kernel_, inst, condition, flag);
  return inst;
}

Inst& Builder::send(const intel::Message& message, const Operand& response, unsigned data_bytes,
                    const Operand& first, const Operand& second) const {
  Inst& inst = emit(Op::send);
  inst.message = message;
  inst.data_bytes = data_bytes < kernel_->platform.grf_bytes() ? data_bytes : 0;
  kernel_->set(inst, kDst, response.with_region({}));
  kernel_->set(inst, kSrc0, first.with_region({}));
  kernel_->set(inst, kSrc1, second.with_region({}));
  return inst;
}

void Builder::copy_bytes(const Operand& dst, const Operand& source, unsigned bytes) const {
  const unsigned size =
      1U << std::countr_zero(4 | bytes | dst.root_offset() | source.root_offset());
  const Type type = unsigned_type(size);
  for (unsigned done = 0; done < bytes;) {
    const unsigned count =
        std::min(std::bit_floor((bytes - done) / size), 2 * kernel_->platform.native_width());
    with(Lanes::unmasked(count))
        .mov(dst.retyped(type).with_region({}).plus_bytes(done),
             source.retyped(type).with_region({}).plus_bytes(done));
    done += count * size;
  }
}

Operand Builder::temporary(Type type, unsigned stride, unsigned offset) const {
  const uint32_t bytes = offset + lanes_.size * stride * type_bytes(type);
  return direct(kernel_->add_temporary(File::grf, bytes), type, offset)
      .with_region(Region::linear(stride));
}

Operand Builder::registers(unsigned count, Type type) const {
  return direct(kernel_->add_temporary(File::grf, count * kernel_->platform.grf_bytes()), type);
}

Operand Builder::compute(Op op, Type type, std::initializer_list<Operand> sources) const {
  const Operand result = temporary(type);
  emit(op, result, sources);
  return lanes_.size == 1 ? result.scalar() : result;
}

Operand Builder::converted(const Operand& source, Type type) const {
  return (source.is_scalar() ? scalar() : *this).compute(Op::mov, type, {source});
}

void set_predicate(Kernel& kernel, Inst& inst, Declare* flag, bool inverse) {
  kernel.set(inst, kPredicate, flag_operand(flag));
  inst.predicate_inverse = inverse;
}

void set_condition(Kernel& kernel, Inst& inst, CondMod condition, Declare* flag) {
  kernel.set(inst, kCondMod, flag_operand(flag));
  inst.condition = condition;
}

void copy_predicate(Kernel& kernel, const Inst& from, Inst& to) {
  if (from.has(kPredicate))
    set_predicate(kernel, to, from.operands[kPredicate]->base, from.predicate_inverse);
}

CondMod mirrored(CondMod condition) {
  switch (condition) {
    case CondMod::g: return CondMod::l;
    case CondMod::ge: return CondMod::le;
    case CondMod::l: return CondMod::g;
    case CondMod::le: return CondMod::ge;
    default: return condition;
  }
}

}  // namespace caprock::visa::g4
