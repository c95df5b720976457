#include "nouveau/codegen/ir/operand_forms.h"

#include <utility>

namespace caprock::nouveau {
namespace {

// Zero is a register.
bool is_wide(const Instruction& instruction, unsigned index) {
  const Operand& source = instruction.src[index];
  return index < instruction.num_sources && source.file >= File::immediate && !source.is_zero();
}

void swap_sources(Instruction& instruction, unsigned other) {
  std::swap(instruction.src[1], instruction.src[other]);
  if (instruction.op == Op::lop3) {
    uint8_t columns[] = {kLutInputs[0], kLutInputs[1], kLutInputs[2]};
    std::swap(columns[1], columns[other]);
    instruction.sub_op = look_up(instruction.sub_op, columns[0], columns[1], columns[2]);
  } else if (instruction.op == Op::selp) {
    instruction.src[2].modifiers = toggled(instruction.src[2].modifiers, Modifier::not_);
  } else if (instruction.info().kind == OpKind::compare) {
    const auto bits = static_cast<unsigned>(instruction.condition);
    instruction.condition = static_cast<CondCode>((bits & 10) | (bits & 1) << 2 | (bits >> 2 & 1));
  }
}

}  // namespace

int arrange_sources(Instruction& instruction) {
  const Shape shape = instruction.info().shape;
  if (shape < Shape::binary || shape == Shape::copies) return kAllFit;
  // Predicate logic takes true and false anywhere.
  if (instruction.source_type == DataType::u8) return kAllFit;
  if (instruction.op == Op::shladd) return is_wide(instruction, 0) ? 0 : kAllFit;
  if (instruction.op == Op::shl || instruction.op == Op::shr)
    return is_wide(instruction, 0) && is_wide(instruction, 1) ? 0 : kAllFit;
  if (is_wide(instruction, 0)) {
    if ((shape != Shape::commutative && shape != Shape::multiply_add) || is_wide(instruction, 1))
      return 0;
    swap_sources(instruction, 0);
  }
  if (!is_wide(instruction, 2)) return kAllFit;
  if (shape >= Shape::ternary) return is_wide(instruction, 1) ? 2 : kAllFit;
  if ((instruction.op != Op::add && instruction.op != Op::lop3) || is_wide(instruction, 1))
    return 2;
  swap_sources(instruction, 2);
  return kAllFit;
}

Modifier allowed_modifiers(const Instruction& instruction, unsigned source) {
  constexpr Modifier kFloat = Modifier::neg | Modifier::abs;
  if (instruction.src[source].file == File::predicate) return Modifier::not_;
  if (is_logic(instruction.op)) return Modifier::not_;
  const bool reads_floats = is_float(instruction.source_type);
  switch (instruction.op) {
    case Op::add: return reads_floats ? kFloat : Modifier::neg;
    case Op::mad: return source == 2 ? Modifier::neg : Modifier::none;
    case Op::shladd: return source == 1 ? Modifier::none : Modifier::neg;
    case Op::popcnt:
    case Op::bfind: return Modifier::not_;
    case Op::mov:
    case Op::linterp:
    case Op::quadop: return Modifier::none;
    default: {
      const Shape shape = instruction.info().shape;
      return reads_floats && shape >= Shape::unary && shape != Shape::copies ? kFloat
                                                                             : Modifier::none;
    }
  }
}

Operand with_modifiers(Operand operand, Modifier applied, DataType type) {
  constexpr uint32_t kSign = 0x80000000;
  if (operand.is_immediate()) {
    uint32_t& top = type == DataType::f64 ? operand.second : operand.bits;
    if (has_any(applied, Modifier::abs)) top &= ~kSign;
    if (has_any(applied, Modifier::neg)) top = is_float(type) ? top ^ kSign : -top;
    if (has_any(applied, Modifier::not_)) top = type == DataType::u8 ? !top : ~top;
    return operand;
  }
  if (has_any(applied, Modifier::abs)) operand.modifiers = Modifier::abs;
  for (Modifier involution : {Modifier::neg, Modifier::not_})
    if (has_any(applied, involution)) operand.modifiers = toggled(operand.modifiers, involution);
  return operand;
}

uint8_t lut_of(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::not_: return static_cast<uint8_t>(~kLutInputs[0]);
    case Op::and_: return kLutInputs[0] & kLutInputs[1];
    case Op::or_: return kLutInputs[0] | kLutInputs[1];
    case Op::xor_: return kLutInputs[0] ^ kLutInputs[1];
    default: return instruction.sub_op;
  }
}

}  // namespace caprock::nouveau
