#pragma once

// One EU instruction, the same for every generation. Register numbers count the device's own
// registers (64 bytes on Xe2), sub-registers count bytes, and strides count elements.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace caprock::intel {

// clang-format off
enum class Opcode : uint8_t {
  illegal, nop, sync, wait,
  mov, sel, movi, not_, and_, or_, xor_, shr, shl, asr, ror, rol, cmp, cmpn, csel,
  bfrev, bfe, bfi1, bfi2, bfn, lzd, fbh, fbl, cbit,
  add, add3, addc, subb, avg, mul, mac, mach, macl, mad, madm, dpas, dpasw, lrp, dp4a, line, pln,
  frc, rndu, rndd, rnde, rndz, math, ret,
  jmpi, if_, else_, endif, while_, break_, cont, halt, goto_, call, join,
  send, sendc,
  sends, sendsc,  // Gfx9's sends with two payloads; later, every send has two.
};

// uv, v and vf are immediates: eight 4-bit integers, or four 8-bit floats.
enum class Type : uint8_t { ub, uw, ud, uq, b, w, d, q, hf, f, df, bf, uv, v, vf };

enum class RegFile : uint8_t { arf, grf, imm };

// An architecture register's number is its kind plus an index.
enum class Arf : uint8_t {
  null = 0x00, address = 0x10, accumulator = 0x20, flag = 0x30, channel_enable = 0x40,
  message = 0x50, state = 0x70, control = 0x80, notification = 0x90, ip = 0xa0,
  thread_dependency = 0xb0, timestamp = 0xc0,
};

// `any` and `all` span the instruction's channels, and are all that Xe2 has beside `normal`.
enum class Predicate : uint8_t {
  none, normal, anyv, allv, any2h, all2h, any4h, all4h, any8h, all8h, any16h, all16h,
  any32h, all32h, any, all,
};

enum class CondMod : uint8_t { none, z, nz, g, ge, l, le, o, u };

// The unit's log and exp are to base 2.
enum class MathFunction : uint8_t {
  none, inv, log, exp, sqrt, rsq, sin, cos, rsqtm,
  invm, fdiv, pow, int_div_both, int_quotient, int_remainder,
};

enum class SyncFunction : uint8_t { nop, allrd, allwr, flush, fence, bar, host };

// Shared functions, by their numbers in hardware.
enum class Sfid : uint8_t {
  null = 0, sampler = 2, gateway = 3, sampler_cache = 4, render_cache = 5, urb = 6,
  thread_spawner = 7, constant_cache = 9, data_cache = 10, pixel_interpolator = 11,
  data_cache1 = 12, tgm = 13, slm = 14, ugm = 15,
};
// clang-format on

constexpr unsigned type_bytes(Type type) {
  constexpr uint8_t kBytes[] = {1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 2, 2, 2, 4};
  return kBytes[static_cast<int>(type)];
}
constexpr bool is_float(Type type) {
  return (type >= Type::hf && type <= Type::bf) || type == Type::vf;
}
constexpr bool is_signed_int(Type type) {
  return (type >= Type::b && type <= Type::q) || type == Type::v;
}
constexpr bool is_vector_imm(Type type) { return type >= Type::uv; }

// `none` with a distance means the instruction's own pipe, and is all that Gfx12 has.
enum class Pipe : uint8_t { none, float_, int_, long_, math, all };

enum class SbidMode : uint8_t { none, set, dst, src };

// The software scoreboard's annotation. swsb.h says which combinations can be encoded.
struct Swsb {
  Pipe pipe = Pipe::none;
  uint8_t distance = 0;  // Wait for the in-order instruction 1 to 7 back, and all before it.
  uint8_t sbid = 0;
  SbidMode mode = SbidMode::none;

  bool operator==(const Swsb&) const = default;
};

inline constexpr uint8_t kSwizzleXyzw = 0xe4;

// The vertical stride of an indirect source in which each row has an address of its own.
inline constexpr uint8_t kVxH = 0xff;

// What dpas packs into the dwords of its two matrices.
enum class Precision : uint8_t { u8, u4, u2, s8, s4, s2, hf, bf, tf32, bf8, hf8 };

constexpr unsigned precision_bits(Precision precision) {
  constexpr uint8_t kBits[] = {8, 4, 2, 8, 4, 2, 16, 16, 32, 8, 8};
  return kBits[static_cast<int>(precision)];
}

// dpas gives `repeat` rows of src0 + src2 * src1. Each row of src2 has `depth * ops_per_channel()`
// elements, and each channel holds a column of src1.
struct Systolic {
  constexpr bool is_float() const { return weights >= Precision::hf; }
  constexpr unsigned ops_per_channel() const {
    const unsigned widest = std::max(precision_bits(weights), precision_bits(activations));
    return 32 / std::max(widest, 4U);
  }
  constexpr unsigned weight_bytes(unsigned exec_size) const {
    return exec_size * depth * ops_per_channel() * precision_bits(weights) / 8;
  }
  constexpr unsigned row_bytes() const {
    return depth * ops_per_channel() * precision_bits(activations) / 8;
  }

  bool operator==(const Systolic&) const = default;

  Precision weights = Precision::u8;      // src1
  Precision activations = Precision::u8;  // src2
  uint8_t depth = 0;
  uint8_t repeat = 0;
};

// Operand::mme in a math macro: mme0 to mme7 are 1 to 8, and hold more bits of the exponent.
inline constexpr uint8_t kNoMme = 9;

// The default is the null register.
struct Operand {
  RegFile file = RegFile::arf;
  Type type = Type::ud;
  uint8_t nr = 0;
  uint8_t subnr = 0;  // In bytes. When indirect: which 16-bit element of a0 holds the address.

  // A destination has only `hstride`. Three-source instructions encode no width, so their sources
  // are scalar or evenly strided; the assembler takes any region that says so, such as <8;8,1>.
  uint8_t vstride = 0;
  uint8_t width = 1;
  uint8_t hstride = 0;
  uint8_t swizzle = kSwizzleXyzw;  // Align16 sources: two bits for each of four channels.

  bool negate : 1 = false;  // A bitwise not in logic instructions.
  bool abs : 1 = false;
  bool indirect : 1 = false;
  uint8_t mme : 4 = 0;
  int16_t address_offset = 0;  // Bytes added to an indirect address: -512 to 511.

  uint32_t imm = 0;  // A 16-bit value is in both halves; the assembler fills the upper one.

  constexpr bool is_imm() const { return file == RegFile::imm; }
  constexpr bool is_grf() const { return file == RegFile::grf; }
  constexpr bool is(Arf kind) const {
    return file == RegFile::arf && !indirect && (nr & 0xf0) == static_cast<uint8_t>(kind);
  }
  constexpr bool is_null() const { return is(Arf::null); }
  constexpr bool is_scalar() const { return vstride == 0 && (width == 1 || hstride == 0); }

  constexpr Operand region(uint8_t vertical, uint8_t row_width, uint8_t horizontal) const {
    Operand result = *this;
    result.vstride = vertical;
    result.width = row_width;
    result.hstride = horizontal;
    return result;
  }
  constexpr Operand scalar() const { return region(0, 1, 0); }

  bool operator==(const Operand&) const = default;
};

// These give the region <8;8,1>, which also serves a packed destination.
constexpr Operand grf(unsigned nr, Type type, unsigned byte = 0) {
  return {RegFile::grf, type, static_cast<uint8_t>(nr), static_cast<uint8_t>(byte), 8, 8, 1};
}
constexpr Operand arf(Arf kind, unsigned index, Type type, unsigned byte = 0) {
  Operand result = grf(static_cast<unsigned>(kind) + index, type, byte);
  result.file = RegFile::arf;
  return result;
}
constexpr Operand null_reg(Type type = Type::ud) { return arf(Arf::null, 0, type); }

constexpr Operand imm(Type type, uint32_t bits) {
  Operand result{RegFile::imm, type};
  const bool is_16bit = type_bytes(type) == 2 && !is_vector_imm(type);
  result.imm = is_16bit ? (bits & 0xffff) * 0x10001 : bits;
  return result;
}
constexpr Operand imm_f(float value) { return imm(Type::f, std::bit_cast<uint32_t>(value)); }

struct Inst {
  Opcode opcode = Opcode::nop;
  uint8_t exec_size = 1;
  uint8_t channel_offset = 0;  // The first channel: selects execution mask and flag bits.
  uint8_t flag = 0;            // In 16-bit steps: f0.0, f0.1, f1.0, ...
  Predicate predicate = Predicate::none;
  CondMod cond_mod = CondMod::none;
  MathFunction math = MathFunction::none;
  SyncFunction sync = SyncFunction::nop;
  Sfid sfid = Sfid::null;
  uint8_t bfn_table = 0;      // Bit (src2 << 2 | src1 << 1 | src0) is the result.
  uint8_t write_mask = 0xf;   // Align16.
  uint8_t ex_desc_subnr = 0;  // With `ex_desc_in_a0`: which 32-bit element of a0.
  Swsb swsb;
  Systolic systolic;

  bool predicate_inverse : 1 = false;
  bool saturate : 1 = false;
  bool no_mask : 1 = false;
  bool acc_write : 1 = false;
  bool eot : 1 = false;
  bool desc_in_a0 : 1 = false;  // The whole descriptor is a0.0.
  bool ex_desc_in_a0 : 1 = false;
  bool ex_bso : 1 = false;  // With LSC: a0 holds only a surface offset, not the length.
  bool branch_control : 1 = false;
  bool atomic : 1 = false;
  bool serialize : 1 = false;  // A send from fused EUs goes out as two.
  bool breakpoint : 1 = false;
  bool compacted : 1 = false;  // Set by the decoder.
  // Gfx9 only. Its three-source instructions are align16 whether or not this is set: each source
  // is scalar, or packed and 16-byte aligned like the destination.
  bool align16 : 1 = false;
  bool no_dd_clear : 1 = false;
  bool no_dd_check : 1 = false;
  bool thread_switch : 1 = false;

  // Sources are in hardware order: mad gives src0 + src1 * src2. Only the last of two may be an
  // immediate; of three, src0 or src2 may be a 16-bit one (not on Gfx9). A send's payloads are
  // src[0] and src[1], and only their file and number count.
  Operand dst;
  std::array<Operand, 3> src;
  uint32_t imm_high = 0;  // The upper half of a 64-bit immediate, which only src[0] alone can be.

  uint32_t desc = 0;
  uint32_t ex_desc = 0;  // Without SFID and EOT. Bits 10:6 are the length of src[1].

  // Jump targets, as indices of instructions in the program.
  int32_t jip = 0;
  int32_t uip = 0;

  bool operator==(const Inst&) const = default;
};
static_assert(std::is_trivially_copyable_v<Inst> && sizeof(Inst) <= 108);

// How an opcode's operands are laid out.
enum class Form : uint8_t { bare, sync, unary, binary, math, ternary, send, jump, jump_uip };

Form form_of(Opcode opcode);
unsigned source_count(const Inst& inst);
constexpr bool is_send(Opcode opcode) { return opcode >= Opcode::send; }
constexpr bool is_dpas(Opcode opcode) { return opcode == Opcode::dpas || opcode == Opcode::dpasw; }
constexpr bool is_math_macro(const Inst& inst) {
  return inst.opcode == Opcode::madm || inst.math == MathFunction::invm ||
         inst.math == MathFunction::rsqtm;
}
// The bytes that a dpas reads from a source, or with `source` 3 writes.
unsigned dpas_operand_bytes(const Inst& inst, unsigned source);
constexpr bool is_jump(Opcode opcode) { return opcode >= Opcode::jmpi && opcode <= Opcode::join; }

// As Intel's assembler spells them.
std::string_view name_of(Opcode opcode);
std::string_view name_of(Type type);
std::string_view name_of(Predicate predicate);
std::string_view name_of(CondMod cond_mod);
std::string_view name_of(MathFunction function);
std::string_view name_of(SyncFunction function);
std::string_view name_of(Sfid sfid);
std::string_view name_of(Precision precision);

}  // namespace caprock::intel
