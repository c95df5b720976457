#include "intel/visa/g4/operand.h"

#include "util/bits.h"

namespace caprock::visa::g4 {

Operand immediate(Type type, uint64_t bits) {
  const unsigned width = intel::is_vector_imm(type) ? 32 : 8 * type_bytes(type);
  return {.kind = OperandKind::immediate,
          .type = type,
          .region = Region::linear(0),
          .bits = bits & low_bits(width)};
}

int64_t Operand::integer() const {
  return is_signed_int(type) ? sign_extend(bits, 8 * size()) : static_cast<int64_t>(bits);
}

Operand Operand::retyped(Type other) const {
  if (is_immediate()) return immediate(other, bits);
  Operand result = *this;
  result.type = other;
  return result;
}

Operand Operand::with_region(Region other) const {
  Operand result = *this;
  if (!is_constant()) result.region = other;
  return result;
}

Operand Operand::modified(Modifier other) const {
  Operand result = *this;
  result.modifier = other;
  return result;
}

Operand Operand::negated() const {
  if (!is_immediate()) return modified(static_cast<Modifier>(static_cast<int>(modifier) ^ 1));
  return immediate(type, is_float(type) ? bits ^ uint64_t{1} << (8 * size() - 1) : 0 - bits);
}

Operand Operand::plus_bytes(uint32_t bytes) const {
  Operand result = *this;
  if (is_direct()) result.offset += bytes;
  if (is_indirect()) result.address_offset = static_cast<int16_t>(address_offset + bytes);
  return result;
}

Operand Operand::from_channel(unsigned channel) const {
  if (!region.is_vxh()) return plus_bytes(region.element(channel) * size());
  Operand result = plus_bytes(channel % region.width * region.hstride * size());
  result.offset += 2 * (channel / region.width);
  return result;
}

Operand Operand::piece(Type part, unsigned index) const {
  if (is_immediate()) return immediate(part, bits >> (8 * index * type_bytes(part)));
  const unsigned parts = size() / type_bytes(part);
  Operand result = retyped(part).plus_bytes(index * type_bytes(part));
  if (!region.is_vxh()) result.region.vstride *= parts;
  result.region.hstride *= parts;
  return result;
}

bool same_value(const Operand& a, const Operand& b) {
  if (a.kind != b.kind || a.type != b.type || a.modifier != b.modifier) return false;
  if (a.is_null() || a.is_immediate()) return a.bits == b.bits;
  return a.root() == b.root() && a.root_offset() == b.root_offset() && a.region == b.region &&
         a.address_offset == b.address_offset;
}

}  // namespace caprock::visa::g4
