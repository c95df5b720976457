#pragma once

// The fields of eu.xml that are more than one member of Inst. A `*_code` is kInvalid, and a `set_*`
// false, where there is no encoding.

#include <cstdint>

#include "compiler/isaspec/runtime.h"
#include "intel/dev/device_info.h"
#include "intel/isa/inst.h"

namespace caprock::intel::eu {

uint32_t swsb_code(Encoding encoding, Opcode opcode, Swsb swsb);
bool set_swsb(Encoding encoding, Inst& inst, uint64_t code);

inline uint32_t swsb_code(Encoding encoding, const Inst& inst) {
  if (inst.swsb.distance == 0 && inst.swsb.mode == SbidMode::none) return 0;
  return swsb_code(encoding, inst.opcode, inst.swsb);
}

inline uint32_t short_imm(const Operand& source) {
  return type_bytes(source.type) == 2 ? source.imm & 0xffff : isaspec::kInvalid;
}

inline bool set_short_imm(Operand& source, uint64_t code) {
  source.imm = code * 0x10001;
  return type_bytes(source.type) == 2;
}

inline uint8_t ternary_width(const Operand& source) {
  const unsigned width = source.hstride == 0 ? source.vstride : source.vstride / source.hstride;
  return width == 0 ? 1 : width;
}

inline uint32_t replication_code(const Operand& source) {
  if (!source.is_grf()) return isaspec::kInvalid;
  if (source.is_scalar()) return 1;
  return source.hstride == 1 && source.vstride == source.width ? 0 : isaspec::kInvalid;
}

inline bool set_replication(Operand& source, uint64_t code) {
  source = code ? source.scalar() : source.region(4, 4, 1);
  source.file = RegFile::grf;
  return true;
}

inline bool set_align16_type(Operand& source, Type first, uint64_t is_half) {
  const Type other = first == Type::hf ? Type::f : first;
  source.type = is_half ? Type::hf : other;
  return true;
}

}  // namespace caprock::intel::eu
