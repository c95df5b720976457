#pragma once

#include <bit>
#include <cstdint>

#include "intel/isa/inst.h"

namespace caprock::brw {

using intel::Arf;
using intel::CondMod;
using intel::Predicate;
using intel::Type;
using intel::type_bytes;

enum class File : uint8_t {
  bad,  // No operand.
  vgrf,
  grf,
  arf,
  imm,
  address,  // Part of a0. `nr` pairs a write with the read that consumes it.
};

// An operand.
struct Reg {
  static constexpr uint32_t kNoValue = UINT32_MAX;

  bool is_imm() const { return file == File::imm; }
  bool is_vgrf() const { return file == File::vgrf; }
  bool is_register() const { return file == File::vgrf || file == File::grf; }
  bool is(Arf kind) const { return file == File::arf && (nr & 0xf0) == static_cast<uint8_t>(kind); }
  bool is_null() const { return is(Arf::null); }
  bool exists() const { return file != File::bad; }
  // The same for all lanes.
  bool is_uniform() const { return is_imm() || (stride == 0 && vstride == 0); }
  bool is_packed() const { return stride == 1 && width == 0; }
  bool has_modifier() const { return negate || abs; }
  unsigned lane_pitch() const { return stride * type_bytes(type); }

  bool operator==(const Reg&) const = default;

  File file = File::bad;
  Type type = Type::ud;
  uint8_t stride = 1;  // Elements from lane to lane.
  uint8_t width = 0;   // Unless 0, lanes form rows of this many, `vstride` elements apart.
  uint8_t vstride = 0;
  bool negate : 1 = false;  // A bitwise not in logic instructions.
  bool abs : 1 = false;
  bool is_scalar : 1 = false;  // Computed alike in every lane of a register, whatever the mask.
  uint16_t offset = 0;         // In bytes.
  uint32_t nr = 0;             // For an immediate, its bits.

  // The virtual register and offset that the operand had before allocation.
  uint32_t value = kNoValue;
  uint16_t value_offset = 0;
};
static_assert(sizeof(Reg) == 20);

inline Reg make_reg(File file, uint32_t nr, Type type) {
  Reg reg;
  reg.file = file;
  reg.nr = nr;
  reg.type = type;
  return reg;
}

inline Reg with_stride(Reg reg, unsigned stride) {
  reg.stride = stride;
  reg.width = reg.vstride = 0;
  return reg;
}

inline Reg imm_of(Type type, uint32_t bits) {
  return with_stride(make_reg(File::imm, bits, type), 0);
}
inline Reg imm_ud(uint32_t value) { return imm_of(Type::ud, value); }
inline Reg imm_d(int32_t value) { return imm_of(Type::d, value); }
inline Reg imm_uw(uint16_t value) { return imm_of(Type::uw, value); }
inline Reg imm_f(float value) { return imm_of(Type::f, std::bit_cast<uint32_t>(value)); }
template <class Enum>
Reg imm_enum(Enum value) {
  return imm_ud(static_cast<uint32_t>(value));
}

inline Reg arf_reg(Arf kind, unsigned index, Type type) {
  return make_reg(File::arf, static_cast<unsigned>(kind) + index, type);
}
inline Reg null_of(Type type) { return arf_reg(Arf::null, 0, type); }

inline Reg retype(Reg reg, Type type) {
  reg.type = type;
  return reg;
}

inline Reg byte_offset(Reg reg, unsigned bytes) {
  if (reg.exists() && !reg.is_imm() && !reg.is_null()) reg.offset += bytes;
  return reg;
}

// Flags count in 16-bit steps: f0.0, f0.1, f1.0, ...
inline Reg flag_reg(unsigned flag, Type type) {
  return with_stride(byte_offset(arf_reg(Arf::flag, flag / 2, type), flag % 2 * 2), 0);
}

inline Reg with_region(Reg reg, unsigned vstride, unsigned width, unsigned stride) {
  reg.vstride = vstride;
  reg.width = width;
  reg.stride = stride;
  return reg;
}

// Bytes from the first lane's element to this lane's.
inline unsigned lane_offset(const Reg& reg, unsigned lane) {
  const unsigned elements = reg.width
                                ? lane / reg.width * reg.vstride + lane % reg.width * reg.stride
                                : lane * reg.stride;
  return elements * type_bytes(reg.type);
}

inline Reg from_lane(const Reg& reg, unsigned lane) {
  return byte_offset(reg, lane_offset(reg, lane));
}

// One lane's element, for all lanes.
inline Reg component(const Reg& reg, unsigned lane) { return with_stride(from_lane(reg, lane), 0); }

// Part `index` of each lane's element, seen as the narrower `type`.
inline Reg subscript(Reg reg, Type type, unsigned index) {
  const unsigned bytes = type_bytes(type);
  if (reg.is_imm()) {
    const uint32_t mask = bytes == 4 ? ~0U : (1U << 8 * bytes) - 1;
    return imm_of(type, reg.nr >> (8 * bytes * index) & mask);
  }
  const unsigned parts = type_bytes(reg.type) / bytes;
  reg.stride *= parts;
  reg.vstride *= parts;
  return byte_offset(retype(reg, type), index * bytes);
}

// Arithmetic negation. An immediate is changed instead.
inline Reg negate(Reg reg) {
  if (!reg.is_imm())
    reg.negate = !reg.negate;
  else if (intel::is_float(reg.type))
    reg.nr ^= 1U << (8 * type_bytes(reg.type) - 1);
  else
    reg.nr = -reg.nr;
  return reg;
}

// For logic instructions.
inline Reg complement(Reg reg) {
  if (reg.is_imm())
    reg.nr = ~reg.nr;
  else
    reg.negate = !reg.negate;
  return reg;
}

inline Reg without_modifiers(Reg reg) {
  reg.negate = reg.abs = false;
  return reg;
}

inline Type unsigned_type(unsigned bytes) { return static_cast<Type>(std::countr_zero(bytes)); }

}  // namespace caprock::brw
