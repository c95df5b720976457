#include "intel/isa/compaction.h"

#include "intel/isa/eu_isa.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

// From Gfx12 floats keep their top 12 bits and integers their bottom 12; Gfx9 keeps the bottom 13.
uint32_t narrow(Encoding encoding, Type type, uint32_t value) {
  if (encoding == Encoding::gfx9) return value & 0x1fff;
  return type == Type::f || type == Type::hf ? value >> 20 : value & 0xfff;
}

uint32_t widen(Encoding encoding, Type type, uint32_t value) {
  if (encoding == Encoding::gfx9) return sign_extend(value, 13);
  switch (type) {
    case Type::f: return value << 20;
    case Type::hf: return (value << 4) * 0x10001;
    case Type::uw: return value * 0x10001;
    case Type::w: return (sign_extend(value, 12) & 0xffff) * 0x10001;
    case Type::d: return sign_extend(value, 12);
    default: return value;
  }
}

const Operand* find_immediate(const Inst& inst) {
  if (inst.src[0].is_imm()) return &inst.src[0];
  return inst.src[1].is_imm() ? &inst.src[1] : nullptr;
}

uint32_t top_dword(const isaspec::Bits& bits) { return bits[1] >> 32; }

void set_top_dword(isaspec::Bits& bits, uint32_t value) {
  bits[1] = (bits[1] & low_bits(32)) | uint64_t{value} << 32;
}

}  // namespace

isaspec::Failure compact(Encoding encoding, const Inst& inst, Form form, isaspec::Bits bits,
                         uint64_t& word) {
  if (is_dpas(inst.opcode))
    return encoding == Encoding::xehpc ? eu::compact_dpas(encoding, bits, word) : "the opcode";
  if (form == Form::ternary) return eu::compact_ternary(encoding, bits, word);
  const Operand* immediate = find_immediate(inst);
  if (!immediate) return eu::compact_alu(encoding, bits, word);

  const uint32_t narrowed = narrow(encoding, immediate->type, top_dword(bits));
  if (type_bytes(immediate->type) == 8 ||
      widen(encoding, immediate->type, narrowed) != top_dword(bits)) {
    return "the immediate, in a compact instruction";
  }
  set_top_dword(bits, narrowed);
  return eu::compact_alu_imm(encoding, bits, word);
}

isaspec::Failure expand(Encoding encoding, Form form, uint64_t word, isaspec::Bits& bits) {
  if (eu::opcode_from_code(encoding, word & 0x7f) == Opcode::dpas)
    return encoding == Encoding::xehpc ? eu::expand_dpas(encoding, word, bits) : "compaction";
  if (form == Form::ternary) return eu::expand_ternary(encoding, word, bits);
  if (const isaspec::Failure failure = eu::expand_alu_imm(encoding, word, bits)) return failure;
  Inst kinds;
  if (const isaspec::Failure failure = eu::decode_immediates(encoding, bits, kinds)) return failure;
  const Operand* immediate = find_immediate(kinds);
  if (!immediate) return eu::expand_alu(encoding, word, bits);
  set_top_dword(bits, widen(encoding, immediate->type, top_dword(bits)));
  return nullptr;
}

}  // namespace caprock::intel
