#include "intel/sim/alu.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

constexpr uint8_t kAllBytes = 0xff;

// One lane of a source. The masks have a bit for each byte.
struct Value {
  uint8_t poison = 0;
  uint8_t zeros = 0;  // Bytes known to be zero.
};

Value value_of(const RegisterFile& registers, const Place& source, unsigned lane) {
  const unsigned size = type_bytes(source.type);
  const uint8_t* bytes =
      (source.is_constant ? source.constant.data() : registers.data()) + source.at[lane];
  Value value;
  if (!source.is_constant) value.poison = registers.poison(source.at[lane], size);
  if (value.poison && (source.abs || source.negate)) value.poison = kAllBytes;
  if (is_signed_int(source.type) && value.poison >> (size - 1)) value.poison |= kAllBytes << size;
  if (source.negate) return value;
  for (unsigned i = 0; i < size; ++i) value.zeros |= (bytes[i] == 0) << i;
  if (!is_signed_int(source.type)) value.zeros |= kAllBytes << size;
  value.zeros &= ~value.poison;
  return value;
}

// Copies and logic keep bytes apart, so that code may pack values into unwritten registers. Sums,
// products and left shifts carry poison only upward. Anything else poisons its whole result.
uint8_t result_poison(const Op& op, const std::array<Value, 3>& src, bool takes_first) {
  const Inst& inst = op.inst;
  const uint8_t chosen = src[takes_first ? 0 : 1].poison;
  const uint8_t any = src[0].poison | src[1].poison | src[2].poison;
  const bool is_bytewise = op.unit == Unit::integer && !is_float(op.dst.type) && !inst.saturate;
  const auto bytes = [is_bytewise](uint8_t poison) -> uint8_t {
    return is_bytewise || !poison ? poison : kAllBytes;
  };
  const uint8_t whole = any ? kAllBytes : 0;
  switch (inst.opcode) {
    case Opcode::sel: return inst.cond_mod == CondMod::none ? bytes(chosen) : whole;
    case Opcode::csel: return src[2].poison ? kAllBytes : bytes(chosen);
    case Opcode::and_: return bytes(any & ~src[0].zeros & ~src[1].zeros);
    case Opcode::mov:
    case Opcode::movi:
    case Opcode::not_:
    case Opcode::or_:
    case Opcode::xor_: return bytes(any);
    case Opcode::add:
    case Opcode::mul: return bytes(any | -any);
    case Opcode::shl: return src[1].poison & 1 ? kAllBytes : bytes(src[0].poison | -src[0].poison);
    default: return whole;
  }
}

}  // namespace

uint32_t spread_poison(RegisterFile& registers, const Op& op, const Operands& operands,
                       uint32_t lanes, uint32_t selected, uint32_t poisoned_predicate) {
  bool is_clean = !(poisoned_predicate & lanes);
  for (unsigned i = 0; i < op.source_count; ++i) {
    is_clean &= !registers.may_be_poisoned(operands.src[i].footprint);
  }
  const Place& dst = operands.dst;
  if (is_clean) {
    if (!op.has_destination || !registers.may_be_poisoned(dst.footprint)) return 0;
    if (dst.is_packed && lanes == low_bits(op.inst.exec_size) && dst.at[0] < kFlagBase) {
      registers.clear_poison(dst.footprint.begin, dst.footprint.end);
      return 0;
    }
  }

  // Sources may overlap the destination, so read them all first.
  const unsigned size = type_bytes(dst.type);
  Lanes<uint8_t> results{};
  uint32_t poisoned = 0;
  for (const unsigned lane : set_bits(is_clean ? 0 : lanes)) {
    std::array<Value, 3> sources;
    for (unsigned i = 0; i < op.source_count; ++i) {
      sources[i] = value_of(registers, operands.src[i], lane);
    }
    results[lane] = poisoned_predicate >> lane & 1
                        ? kAllBytes
                        : result_poison(op, sources, selected >> lane & 1);
    poisoned |= uint32_t{(results[lane] & low_bits(size)) != 0} << lane;
  }
  for (const unsigned lane : set_bits(op.has_destination ? lanes : 0)) {
    registers.set_poison(dst.at[lane], size, results[lane]);
  }
  return poisoned;
}

}  // namespace caprock::intel
