#include <algorithm>

#include "intel/isa/rules/rules.h"

namespace caprock::intel::rules {
namespace {

template <class Test>
bool any_source(const Check& check, Test test) {
  return std::ranges::any_of(check.sources, [&test](const Operand& s) { return test(s.type); });
}

template <class Test>
bool any_operand(const Check& check, Test test) {
  return test(check.inst.dst.type) || any_source(check, test);
}

template <unsigned kBytes>
bool has_bytes(Type type) {
  return type_bytes(type) == kBytes;
}

bool is_integer(Type type) { return !is_float(type); }
bool is_half(Type type) { return type == Type::hf; }
bool is_not_dword(Type type) { return type != Type::d && type != Type::ud; }
bool has_modifier(const Operand& source) { return source.negate || source.abs; }

void check_device(const Check& check) {
  const DeviceInfo& device = check.device;
  check.require(device.has_64bit_float || !any_operand(check, [](Type t) { return t == Type::df; }),
                "{} has no 64-bit floats", device.name);
  check.require(device.has_64bit_int ||
                    !any_operand(check, [](Type t) { return t == Type::q || t == Type::uq; }),
                "{} has no 64-bit integers", device.name);
  for (size_t i = 1; i < check.sources.size(); ++i) {
    check.require(device.has_align16 || type_bytes(check.sources[i].type) > 1,
                  "only src0 can be bytes");
  }
}

void check_mixing(const Check& check) {
  const Inst& inst = check.inst;
  check.require(!any_source(check, is_float) || !any_source(check, is_integer),
                "its sources mix integers and floats");
  if (any_operand(check, has_bytes<8>)) {
    const auto is_narrow = [](Type t) { return has_bytes<1>(t) || is_half(t); };
    check.require(!any_operand(check, is_narrow),
                  "nothing converts between a 64-bit type and bytes or half floats");
    const auto is_double = [](Type t) { return t == Type::df; };
    check.require(inst.opcode == Opcode::mov || !any_source(check, is_double) ||
                      !any_source(check, [](Type t) { return t != Type::df; }),
                  "its sources mix doubles with other types");
  }
  if (!is_mixed_float(check)) return;
  check.require(std::ranges::none_of(check.sources, [](const Operand& s) { return s.indirect; }),
                "floats mixed with half floats cannot be indirect");
  if (form_of(inst.opcode) == Form::ternary && inst.dst.type == Type::f) return;
  const bool is_strided_half = is_half(inst.dst.type) && inst.dst.hstride > 1;
  check.require(inst.exec_size <= check.device.min_simd_width || is_strided_half ||
                    (inst.opcode == Opcode::mov && !is_half(inst.dst.type)) ||
                    check.device.has_aligned_float_regions,
                "floats mixed with half floats are at most SIMD{}", check.device.min_simd_width);
}

// `wide` and `narrow` are the factors that may and may not have 32 bits.
void check_integer_multiply(const Check& check, const Operand& wide, const Operand& narrow) {
  const Inst& inst = check.inst;
  if (is_float(wide.type)) return;
  check.require(type_bytes(wide.type) <= 4 && type_bytes(narrow.type) <= 4,
                "factors have at most 32 bits");
  check.require(type_bytes(wide.type) >= type_bytes(narrow.type) || type_bytes(narrow.type) < 4,
                "the 32-bit factor comes first");
  check.require(type_bytes(narrow.type) < 4 || check.device.has_integer_dword_mul ||
                    type_bytes(inst.dst.type) == 8,
                "{} multiplies 32 bits by 16 only", check.device.name);
  if (type_bytes(wide.type) < 4 || inst.opcode != Opcode::mul) return;
  check.require(!inst.saturate && inst.cond_mod == CondMod::none,
                "a 32-bit multiply neither saturates nor sets flags");
  check.require(!check.device.has_swsb() || type_bytes(narrow.type) == 4 || !has_modifier(narrow),
                "the narrow factor takes no modifier");
}

void check_math(const Check& check) {
  const Inst& inst = check.inst;
  check.require(inst.dst.is_grf() || inst.dst.is_null(), "math writes only general registers");
  if (is_math_macro(inst)) return;
  if (inst.math < MathFunction::int_div_both) {
    check.require(!any_operand(check, [](Type t) { return t != Type::f && t != Type::hf; }),
                  "this function takes floats or half floats");
    check.require(!check.device.needs_wa_22016140776 || inst.exec_size == 1 ||
                      !is_half(inst.src[0].type) || !inst.src[0].is_scalar(),
                  "math cannot broadcast a half float");
    return;
  }
  check.require(!any_operand(check, is_not_dword), "division takes 32-bit integers");
  check.require(std::ranges::none_of(check.sources, has_modifier), "division takes no modifiers");
  check.require(inst.exec_size <= 8, "division is at most SIMD8");
}

void check_logic(const Check& check) {
  const Inst& inst = check.inst;
  check.require(!any_operand(check, is_float), "logic takes integers");
  check.require(
      std::ranges::none_of(check.sources, [](const Operand& s) { return s.abs; }) && !inst.saturate,
      "logic takes neither (abs) nor (sat)");
  check.require(inst.cond_mod < CondMod::o, "logic neither overflows nor is unordered");
}

void check_bit_field(const Check& check) {
  const Inst& inst = check.inst;
  check.require(!any_operand(check, is_float) && !is_not_dword(inst.dst.type),
                "it takes integers, and gives 32 bits");
  check.require(std::ranges::none_of(check.sources, has_modifier) && !inst.saturate &&
                    inst.cond_mod == CondMod::none,
                "it takes no modifiers, and sets no flags");
}

void check_selection(const Check& check) {
  const Inst& inst = check.inst;
  const bool has_condition = inst.cond_mod != CondMod::none;
  const bool has_predicate = inst.predicate != Predicate::none;
  if (inst.opcode == Opcode::sel) {
    check.require(has_condition != has_predicate, "sel has either a predicate or a condition");
    return;
  }
  check.require(has_condition && !has_predicate, "csel has a condition and no predicate");
  const unsigned size = type_bytes(inst.dst.type);
  check.require(!any_source(check, [size](Type t) { return type_bytes(t) != size; }) &&
                    (check.device.has_align16 ? inst.dst.type == Type::f : size == 2 || size == 4),
                "csel does not take these types");
}

void check_opcode(const Check& check) {
  const Inst& inst = check.inst;
  switch (inst.opcode) {
    case Opcode::not_:
    case Opcode::and_:
    case Opcode::or_:
    case Opcode::xor_:
    case Opcode::bfn: return check_logic(check);
    case Opcode::bfrev:
    case Opcode::bfe:
    case Opcode::bfi1:
    case Opcode::bfi2:
    case Opcode::fbh:
    case Opcode::fbl:
    case Opcode::cbit: return check_bit_field(check);
    case Opcode::sel:
    case Opcode::csel: return check_selection(check);
    case Opcode::math: return check_math(check);
    case Opcode::mul: return check_integer_multiply(check, inst.src[0], inst.src[1]);
    case Opcode::mad:
      check.require(!check.device.has_align16 || is_float(inst.dst.type), "mad takes floats");
      return check_integer_multiply(check, inst.src[1], inst.src[2]);
    case Opcode::cmp:
    case Opcode::cmpn: check.require(inst.cond_mod != CondMod::none, "it has no condition"); break;
    case Opcode::shl:
    case Opcode::shr:
    case Opcode::asr:
    case Opcode::rol:
    case Opcode::ror:
    case Opcode::avg:
    case Opcode::lzd: check.require(!any_operand(check, is_float), "it takes integers"); break;
    case Opcode::add3:
      check.require(
          !any_operand(check,
                       [](Type t) { return is_not_dword(t) && t != Type::w && t != Type::uw; }),
          "add3 takes integers of 16 or 32 bits");
      break;
    case Opcode::addc:
    case Opcode::subb:
    case Opcode::mach:
    case Opcode::macl:
    case Opcode::dp4a:
      check.require(!is_not_dword(inst.dst.type) && !any_source(check, is_float),
                    "it takes integers, and gives 32 bits");
      break;
    case Opcode::frc:
    case Opcode::rndu:
    case Opcode::rndd:
    case Opcode::rnde:
    case Opcode::rndz:
    case Opcode::line:
    case Opcode::pln:
    case Opcode::lrp:
      check.require(!any_operand(check, [](Type t) { return t != Type::f && t != Type::hf; }),
                    "it takes floats");
      break;
    default: break;
  }
}

}  // namespace

unsigned execution_bytes(const Check& check) {
  unsigned bytes = 2;
  for (const Operand& source : check.sources) bytes = std::max(bytes, type_bytes(source.type));
  return bytes;
}

bool is_mixed_float(const Check& check) {
  const bool is_comparison = check.inst.opcode == Opcode::cmp;
  const auto has = [&](auto test) {
    return is_comparison ? any_source(check, test) : any_operand(check, test);
  };
  return has([](Type t) { return is_half(t) || t == Type::bf; }) &&
         has([](Type t) { return t == Type::f; });
}

void check_types(const Check& check) {
  check_device(check);
  check_mixing(check);
  check_opcode(check);
}

}  // namespace caprock::intel::rules
