#include "intel/visa/from_nir/emitter.h"

#include <algorithm>

#include "util/bits.h"

namespace caprock::visa {

Operand immediate(Type type, uint64_t bits) {
  return {.type = type,
          .region = Region::linear(0),
          .value = bits & low_bits(intel::is_vector_imm(type) ? 32 : 8 * type_bytes(type))};
}

Operand as_scalar(Operand operand) {
  operand.region = Region::linear(0);
  return operand;
}

Operand as_raw(Operand operand) {
  operand.kind = OperandKind::raw;
  operand.region = {};
  return operand;
}

Operand with_modifier(Operand operand, Modifier modifier) {
  operand.modifier = modifier;
  return operand;
}

Operand from_channel(Operand operand, unsigned channel) {
  operand.offset += operand.region.element(channel) * type_bytes(operand.type);
  return operand;
}

VariableId Emitter::declare(char letter, Variable variable) {
  // IGC keeps the low numbers for the predefined variables.
  constexpr size_t kFirstNumber = 32 - kPredefinedCount;
  variable.name = keep(letter + std::to_string(kernel_.variables.size() + kFirstNumber));
  return kernel_.add_variable(variable);
}

Operand Emitter::variable(Type type, unsigned elements) {
  const auto alignment = static_cast<uint16_t>(kernel_.grf_bytes);
  return {.kind = OperandKind::region,
          .type = type,
          .variable = declare('V', {.type = type, .alignment = alignment, .elements = elements})};
}

Operand Emitter::temporary(Lanes lanes, Type type) {
  const Operand result = variable(type, lanes.size);
  return lanes.size == 1 ? as_scalar(result) : result;
}

Operand Emitter::special(VariableKind kind, unsigned elements) {
  const Type type = kind == VariableKind::address ? Type::uw : Type::ud;
  return {.kind = OperandKind::variable,
          .type = type,
          .variable = declare("GPATS" [static_cast<int>(kind)],
                              { .kind = kind, .type = type, .elements = elements })};
}

Operand Emitter::label() {
  kernel_.labels.push_back(keep("_L" + std::to_string(kernel_.labels.size())));
  return {.kind = OperandKind::label, .value = kernel_.labels.size() - 1};
}

Operand Emitter::view(Operand operand, Type type, unsigned index) {
  const unsigned size = type_bytes(type);
  if (operand.kind == OperandKind::immediate)
    return immediate(type, operand.value >> (8 * size * index));
  if (operand.type == type) return operand;
  const VariableId parent = kernel_.variables[operand.variable].alias;
  const VariableId root = parent == kNoVariable ? operand.variable : parent;
  views_.resize(kernel_.variables.size());
  VariableId& alias = views_[root][static_cast<size_t>(type)];
  if (!alias) {
    const Variable whole = kernel_.variables[root];
    alias = whole.type == type ? root
                               : declare('V', {.type = type,
                                               .alignment = whole.alignment,
                                               .elements = whole.bytes() / size,
                                               .alias = root});
  }
  operand.region.vstride *= type_bytes(operand.type) / size;
  operand.offset += index * size;
  operand.variable = alias;
  operand.type = type;
  return operand;
}

Instruction& Emitter::emit(Op op, Lanes lanes, std::span<const Operand> operands,
                           std::string_view suffix) {
  const std::span<Operand> copies = kernel_.arena.copy(operands);
  const std::string_view letters = op_info(op).operands;
  if ((letters.starts_with('d') || letters.starts_with('D')) && is_scalar(copies[0]))
    copies[0].region = {};
  return kernel_.instructions.emplace_back(
      Instruction{.op = op, .lanes = lanes, .suffix = suffix, .operands = copies, .line = line});
}

Operand Emitter::compute(Op op, Type type, std::initializer_list<Operand> sources,
                         bool per_channel) {
  const Lanes lanes =
      !per_channel && std::ranges::all_of(sources, is_scalar) ? Lanes::scalar() : all_;
  InlineVector<Operand, 5> operands{temporary(lanes, type)};
  for (const Operand& source : sources) operands.push_back(source);
  emit(op, lanes, operands);
  return operands[0];
}

}  // namespace caprock::visa
