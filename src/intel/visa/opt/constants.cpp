#include "intel/visa/opt/constants.h"

namespace caprock::visa::g4 {
namespace {

bool is_integer_constant(const Operand& operand) {
  return operand.is_immediate() && !is_float(operand.type) && !intel::is_vector_imm(operand.type);
}

}  // namespace

std::optional<Operand> narrowed(const Operand& constant, unsigned bytes) {
  if (!is_integer_constant(constant)) return std::nullopt;
  const bool is_signed = is_signed_int(constant.type);
  const int64_t value = constant.integer();
  if (value < 0 && !is_signed) return std::nullopt;
  for (const bool as_signed : {is_signed, !is_signed}) {
    const Operand narrow = immediate(integer_type(bytes, as_signed), value);
    if (narrow.integer() == value) return narrow;
  }
  return std::nullopt;
}

std::optional<Operand> fold(Op op, Type type, const Operand& a, const Operand& b) {
  if (is_float(type) || !is_integer_constant(a) || !is_integer_constant(b)) return std::nullopt;
  const uint64_t x = a.integer();
  const uint64_t y = b.integer();
  switch (op) {
    case Op::add: return immediate(type, x + y);
    case Op::mul: return immediate(type, x * y);
    case Op::and_: return immediate(type, x & y);
    case Op::or_: return immediate(type, x | y);
    case Op::xor_: return immediate(type, x ^ y);
    case Op::shl: return immediate(type, x << (y & (type_bytes(type) == 8 ? 63 : 31)));
    default: return std::nullopt;
  }
}

}  // namespace caprock::visa::g4
