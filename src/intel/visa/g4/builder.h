#pragma once

#include <initializer_list>

#include "intel/visa/g4/ir.h"

namespace caprock::visa::g4 {

// Inserts instructions of given lanes at one place. It is a value: `with` gives another.
class Builder {
 public:
  // A null `next` stands for the end of the block.
  Builder(Kernel& kernel, Block& block, Inst* next, Lanes lanes, uint32_t line = 0)
      : kernel_(&kernel), block_(&block), next_(next), lanes_(lanes), line_(line) {}
  static Builder before(Kernel& kernel, Inst& inst) {
    return {kernel, *inst.block, &inst, inst.lanes, inst.line};
  }
  static Builder after(Kernel& kernel, Inst& inst) {
    return {kernel, *inst.block, inst.next, inst.lanes, inst.line};
  }

  Kernel& kernel() const { return *kernel_; }
  Lanes lanes() const { return lanes_; }
  Builder with(Lanes lanes) const { return {*kernel_, *block_, next_, lanes, line_}; }
  Builder scalar() const { return with(Lanes::scalar()); }

  Inst& insert(Inst* inst) const;
  Inst& emit(Op op) const;
  Inst& emit(Op op, const Operand& dst, std::initializer_list<Operand> sources) const;
  Inst& mov(const Operand& dst, const Operand& source) const {
    return emit(Op::mov, dst, {source});
  }
  Inst& math(intel::MathFunction function, const Operand& dst,
             std::initializer_list<Operand> sources) const;
  Inst& cmp(CondMod condition, Declare* flag, const Operand& a, const Operand& b) const;
  // The message has its lengths. `data_bytes` matters for a response under one register.
  Inst& send(const intel::Message& message, const Operand& response, unsigned data_bytes,
             const Operand& first, const Operand& second = null_operand()) const;
  // Whatever the mask.
  void copy_bytes(const Operand& dst, const Operand& source, unsigned bytes) const;

  // An element for each channel, from `offset` bytes into a register.
  Operand temporary(Type type, unsigned stride = 1, unsigned offset = 0) const;
  Operand registers(unsigned count, Type type = Type::ud) const;
  Declare* flag() const { return kernel_->add_temporary(File::flag, lanes_.offset + lanes_.size); }
  // The result of an instruction, in a temporary of this type.
  Operand compute(Op op, Type type, std::initializer_list<Operand> sources) const;
  // A scalar source stays a scalar.
  Operand converted(const Operand& source, Type type) const;

 private:
  Kernel* kernel_;
  Block* block_;
  Inst* next_;
  Lanes lanes_;
  uint32_t line_;
};

void set_predicate(Kernel& kernel, Inst& inst, Declare* flag, bool inverse = false);
void set_condition(Kernel& kernel, Inst& inst, CondMod condition, Declare* flag);
// Does nothing if `from` has no predicate.
void copy_predicate(Kernel& kernel, const Inst& from, Inst& to);

// The condition that holds with the operands exchanged.
CondMod mirrored(CondMod condition);

}  // namespace caprock::visa::g4
