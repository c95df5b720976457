#include <bit>

#include "nouveau/codegen/ir/operand_forms.h"
#include "nouveau/codegen/select/selector.h"
#include "util/diagnostic.h"
#include "util/gpu_math.h"

namespace caprock::nouveau {
namespace {

using N = nir::Op;
using enum DataType;

constexpr Operand real(float value) { return Operand::immediate(std::bit_cast<uint32_t>(value)); }

DataType float_type(unsigned bits) { return bits == 64 ? f64 : bits == 16 ? f16 : f32; }

DataType integer_type(unsigned bits, bool is_signed) {
  return static_cast<DataType>(static_cast<int>(type_of_size(bits / 8)) + is_signed);
}

unsigned input_bits(const nir::Alu& alu) { return alu.src[0].def->bit_size; }

// A selector for `permt` that extends one byte or half.
uint32_t extension(unsigned first_byte, unsigned bytes, bool is_signed) {
  uint32_t selector = 0;
  for (unsigned i = 0; i < 4; ++i)
    selector |= (i < bytes ? first_byte + i : is_signed ? 8 + first_byte + bytes - 1 : 4) << 4 * i;
  return selector;
}

}  // namespace

// A 64-bit input is a register pair.
Operand Selector::input(const nir::Alu& alu, unsigned index) {
  const nir::Scalar scalar = alu.src[index].scalar();
  if (scalar.def->bit_size != 64) return word(*scalar.def, scalar.comp);
  return b_.merge(words_of(*scalar.def).subspan(size_t{2} * scalar.comp, 2));
}

void Selector::select(const nir::Alu& alu) {
  const bool only_moves = alu.op <= N::bcsel || alu.op == N::pack_64_2x32_split ||
                          alu.op == N::unpack_64_2x32_split_x ||
                          alu.op == N::unpack_64_2x32_split_y;
  if (only_moves) return select_moves(alu);
  std::optional<Operand> result;
  if (alu.num_components == 1) {
    const nir::OpInfo& info = alu.info();
    if (info.is_conversion)
      result = select_conversion(alu);
    else if (info.output_type.base == nir::BaseType::float_)
      result = select_float(alu);
    else if (alu.bit_size != 64 && !(result = select_comparison(alu)) &&
             !(result = select_integer(alu)))
      result = select_bits(alu);
  }
  if (!result)
    fail_unsupported("{} of {} bits on NVIDIA targets", alu.info().name, input_bits(alu));
  b_.split(*result, define(alu));
}

void Selector::select_moves(const nir::Alu& alu) {
  const std::span<Operand> results = define(alu);
  const unsigned width = alu.bit_size == 64 ? 2 : 1;
  for (unsigned i = 0; i < results.size(); ++i) {
    const auto same_word = [&](unsigned index, unsigned component) {
      return word(*alu.src[index].def, alu.src[index].swizzle[component] * width + i % width);
    };
    switch (alu.op) {
      case N::mov: results[i] = same_word(0, i / width); break;
      case N::pack_64_2x32_split: results[i] = input(alu, i); break;
      case N::unpack_64_2x32_split_x:
      case N::unpack_64_2x32_split_y:
        results[i] =
            source(alu, 0, 2 * alu.src[0].swizzle[0] + (alu.op == N::unpack_64_2x32_split_y));
        break;
      case N::bcsel:
        results[i] =
            alu.bit_size == 1
                ? b_.op(Op::lop3, u8, {input(alu, 0), same_word(1, 0), same_word(2, 0)}, kLutSelect)
                : b_.select(input(alu, 0), same_word(1, 0), same_word(2, 0));
        break;
      default: results[i] = same_word(i / width, 0); break;
    }
  }
}

Instruction& Selector::make_float(Op op, unsigned bits, std::initializer_list<Operand> sources) {
  Instruction& instruction = b_.make(op, float_type(bits), sources);
  const nir::FloatFormat format = shader_.info.float_controls.format(bits);
  if (format.flush && bits == 32) instruction.traits |= Trait::ftz;
  if (format.rounding == Rounding::toward_zero && (op == Op::add || op == Op::mul || op == Op::fma))
    instruction.round = RoundMode::rz;
  if (bits == 64) launch_.header.set_uses_doubles();
  return instruction;
}

std::optional<Operand> Selector::select_float(const nir::Alu& alu) {
  const unsigned bits = alu.bit_size;
  const auto unary = [&](Op op) { return b_.finish(make_float(op, bits, {input(alu, 0)})); };
  const auto binary = [&](Op op) {
    return b_.finish(make_float(op, bits, {input(alu, 0), input(alu, 1)}));
  };
  const auto in_turns = [&](Op op) {
    return b_.op(op, f32, {b_.op(Op::mul, f32, {input(alu, 0), real(gpu_math::kTurnsPerRadian)})});
  };
  const auto as_float = [&](CondCode condition) {
    Instruction& set = make_float(Op::set, 32, {input(alu, 0), input(alu, 1)});
    set.condition = condition;
    return b_.finish(set);
  };
  if (bits == 16) return std::nullopt;
  switch (alu.op) {
    case N::fadd: return binary(Op::add);
    case N::fmul: return binary(Op::mul);
    case N::ffma:
      return b_.finish(make_float(Op::fma, bits, {input(alu, 0), input(alu, 1), input(alu, 2)}));
    case N::fneg: return unary(Op::neg);
    case N::fabs: return unary(Op::abs);
    case N::fsat: return unary(Op::sat);
    case N::fmin:
    case N::fmax:
      return bits == 64 ? select_double_extreme(alu)
                        : binary(alu.op == N::fmin ? Op::min : Op::max);
    case N::frcp: return unary(Op::rcp);
    case N::frsq: return unary(Op::rsq);
    case N::fsqrt: return unary(Op::sqrt);
    case N::fexp2: return unary(Op::ex2);
    case N::flog2: return unary(Op::lg2);
    case N::fsin: return in_turns(Op::sin);
    case N::fcos: return in_turns(Op::cos);
    case N::ftrunc: return unary(Op::trunc);
    case N::fceil: return unary(Op::ceil);
    case N::ffloor: return unary(Op::floor);
    case N::fround_even:
      return convert(float_type(bits), float_type(bits), input(alu, 0), RoundMode::rni);
    case N::slt: return as_float(CondCode::lt);
    case N::sge: return as_float(CondCode::ge);
    case N::seq: return as_float(CondCode::eq);
    case N::sne: return as_float(CondCode::neu);
    case N::unpack_half_2x16_split_x:
    case N::unpack_half_2x16_split_y:
      return convert(f32, f16, input(alu, 0), RoundMode::nearest,
                     alu.op == N::unpack_half_2x16_split_y);
    default: return std::nullopt;
  }
}

// A number beats NaN. Of two zeros, the signs decide.
Operand Selector::select_double_extreme(const nir::Alu& alu) {
  const bool is_min = alu.op == N::fmin;
  const Operand a = input(alu, 0);
  const Operand b = input(alu, 1);
  const Operand better = b_.set(is_min ? CondCode::lt : CondCode::gt, f64, a, b);
  const Operand takes_a = b_.op(Op::or_, u8, {better, b_.set(CondCode::nan, f64, b, b)});
  const auto half = [&](unsigned index, unsigned upper) {
    return source(alu, index, 2 * alu.src[index].swizzle[0] + upper);
  };
  const Operand low = b_.select(takes_a, half(0, 0), half(1, 0));
  const Operand high = b_.select(takes_a, half(0, 1), half(1, 1));
  const Operand tie = b_.op(is_min ? Op::or_ : Op::and_, u32, {half(0, 1), half(1, 1)});
  const Operand words[] = {low, b_.select(b_.set(CondCode::eq, f64, a, b), tie, high)};
  return b_.merge(words);
}

std::optional<Operand> Selector::select_comparison(const nir::Alu& alu) {
  if (alu.bit_size != 1 || alu.info().output_type.base != nir::BaseType::bool_) return std::nullopt;
  const unsigned bits = input_bits(alu);
  const auto floats = [&](CondCode condition) {
    Instruction& set = make_float(Op::set, bits, {input(alu, 0), input(alu, 1)});
    set.type = u8;
    set.condition = condition;
    return b_.finish(set);
  };
  const auto integers = [&](CondCode condition, DataType type) -> std::optional<Operand> {
    if (bits == 32) return b_.set(condition, type, input(alu, 0), input(alu, 1));
    if (bits != 1 || (condition != CondCode::eq && condition != CondCode::ne)) return std::nullopt;
    return with_modifiers(b_.op(Op::xor_, u8, {input(alu, 0), input(alu, 1)}),
                          condition == CondCode::eq ? Modifier::not_ : Modifier::none, u8);
  };
  switch (alu.op) {
    case N::ieq: return integers(CondCode::eq, u32);
    case N::ine: return integers(CondCode::ne, u32);
    case N::ilt: return integers(CondCode::lt, s32);
    case N::ige: return integers(CondCode::ge, s32);
    case N::ult: return integers(CondCode::lt, u32);
    case N::uge: return integers(CondCode::ge, u32);
    case N::feq: return floats(CondCode::eq);
    case N::fneu: return floats(CondCode::neu);
    case N::flt: return floats(CondCode::lt);
    case N::fge: return floats(CondCode::ge);
    case N::fltu: return floats(CondCode::ltu);
    case N::fgeu: return floats(CondCode::geu);
    case N::fneo: return floats(CondCode::ne);
    case N::fequ: return floats(CondCode::equ);
    case N::ford: return floats(CondCode::num);
    case N::funord: return floats(CondCode::nan);
    default: return std::nullopt;
  }
}

std::optional<Operand> Selector::select_integer(const nir::Alu& alu) {
  if (alu.bit_size != 32) return std::nullopt;
  const auto binary = [&](Op op, DataType type, uint16_t sub_op = 0) {
    return b_.op(op, type, {input(alu, 0), input(alu, 1)}, sub_op);
  };
  const auto ternary = [&](Op op, uint16_t sub_op = 0) {
    return b_.op(op, u32, {input(alu, 0), input(alu, 1), input(alu, 2)}, sub_op);
  };
  const auto one_if_below = [&](Operand a, Operand b) {
    return b_.select(b_.set(CondCode::ge, u32, a, b), kZero, Operand::immediate(1));
  };
  switch (alu.op) {
    case N::iadd: return binary(Op::add, u32);
    case N::iadd3: return ternary(Op::add);
    case N::imul: return binary(Op::mul, u32);
    case N::imad: return ternary(Op::mad);
    case N::imul_high: return binary(Op::mul, s32, sub_op::kMulHigh);
    case N::umul_high: return binary(Op::mul, u32, sub_op::kMulHigh);
    case N::ineg: return b_.op(Op::neg, s32, {input(alu, 0)});
    case N::iabs: return b_.op(Op::abs, s32, {input(alu, 0)});
    case N::imin: return binary(Op::min, s32);
    case N::imax: return binary(Op::max, s32);
    case N::umin: return binary(Op::min, u32);
    case N::umax: return binary(Op::max, u32);
    case N::usub_borrow: return one_if_below(input(alu, 0), input(alu, 1));
    case N::uadd_carry: {
      Instruction& add = b_.make(Op::add, u32, {input(alu, 0), input(alu, 1)});
      b_.add_result(add);
      const Operand carry = b_.add_result(add, File::predicate, 1);
      b_.insert(add);
      return b_.select(with_modifiers(carry, Modifier::not_, u8), kZero, Operand::immediate(1));
    }
    case N::udot_4x8_uadd: return ternary(Op::dp4a);
    case N::sudot_4x8_iadd: return ternary(Op::dp4a, sub_op::kDotFirstSigned);
    case N::sdot_4x8_iadd:
      return ternary(Op::dp4a, sub_op::kDotFirstSigned | sub_op::kDotSecondSigned);
    default: return std::nullopt;
  }
}

Operand Selector::find_lowest_bit(Operand value) {
  return b_.op(Op::bfind, u32, {b_.op(Op::brev, u32, {value})}, sub_op::kBfindShiftAmount);
}

std::optional<Operand> Selector::select_bits(const nir::Alu& alu) {
  const DataType type = alu.bit_size == 1 ? u8 : u32;
  const auto logic = [&](Op op) { return b_.op(op, type, {input(alu, 0), input(alu, 1)}); };
  const auto shift = [&](Op op, DataType shifted) {
    Operand count = input(alu, 1);
    if (count.is_immediate()) count.bits %= 32;
    return b_.op(op, shifted, {input(alu, 0), count},
                 count.is_immediate() ? 0 : sub_op::kShiftWrap);
  };
  const auto rotate = [&](uint16_t direction) {
    return b_.op(Op::shf, u32, {input(alu, 0), input(alu, 1), input(alu, 0)},
                 direction | sub_op::kShfWrap);
  };
  const auto extract = [&](unsigned bytes, bool is_signed) -> std::optional<Operand> {
    const Operand index = input(alu, 1);
    if (!index.is_immediate()) return std::nullopt;
    return b_.op(Op::permt, u32,
                 {input(alu, 0),
                  Operand::immediate(extension(index.bits * bytes % 4, bytes, is_signed)), kZero});
  };
  switch (alu.op) {
    case N::iand: return logic(Op::and_);
    case N::ior: return logic(Op::or_);
    case N::ixor: return logic(Op::xor_);
    case N::inot:
      return type == u8 ? with_modifiers(input(alu, 0), Modifier::not_, u8)
                        : b_.op(Op::not_, u32, {input(alu, 0)});
    case N::bitfield_select:
      return b_.op(Op::lop3, type, {input(alu, 0), input(alu, 1), input(alu, 2)}, kLutSelect);
    default: break;
  }
  if (input_bits(alu) != 32) return std::nullopt;
  switch (alu.op) {
    case N::ishl: return shift(Op::shl, u32);
    case N::ishr: return shift(Op::shr, s32);
    case N::ushr: return shift(Op::shr, u32);
    case N::urol: return rotate(sub_op::kShfHigh);
    case N::uror: return rotate(sub_op::kShfRight);
    case N::bitfield_reverse: return b_.op(Op::brev, u32, {input(alu, 0)});
    case N::bit_count: return b_.op(Op::popcnt, u32, {input(alu, 0)});
    case N::ufind_msb: return b_.op(Op::bfind, u32, {input(alu, 0)});
    case N::ifind_msb: return b_.op(Op::bfind, s32, {input(alu, 0)});
    case N::find_lsb: return find_lowest_bit(input(alu, 0));
    case N::bfm: return b_.op(Op::bmsk, u32, {input(alu, 1), input(alu, 0)}, sub_op::kShiftWrap);
    case N::extract_u8: return extract(1, false);
    case N::extract_i8: return extract(1, true);
    case N::extract_u16: return extract(2, false);
    case N::extract_i16: return extract(2, true);
    case N::pack_half_2x16_split: {
      const Operand low = convert(f16, f32, input(alu, 0), RoundMode::nearest);
      if (input(alu, 1).is_zero()) return low;
      return b_.op(
          Op::permt, u32,
          {low, Operand::immediate(0x5410), convert(f16, f32, input(alu, 1), RoundMode::nearest)});
    }
    default: return std::nullopt;
  }
}

// A result of 16 bits has zeros above.
Operand Selector::convert(DataType to, DataType from, Operand value, RoundMode round,
                          uint16_t part) {
  Instruction& cvt = b_.make(Op::cvt, to, {size_of(from) < 4 ? b_.in_register(value) : value});
  cvt.source_type = from;
  cvt.round = round;
  cvt.sub_op = part;
  if ((from == f32 || (to == f32 && is_float(from))) &&
      shader_.info.float_controls.format(32).flush)
    cvt.traits |= Trait::ftz;
  if (from == f64 || to == f64) launch_.header.set_uses_doubles();
  const Operand result = b_.add_result(cvt, File::gpr, std::max(size_of(to), 4U));
  b_.insert(cvt);
  return result;
}

Operand Selector::resize_integer(const nir::Alu& alu, bool is_signed) {
  const unsigned bits = input_bits(alu);
  const nir::Scalar from = alu.src[0].scalar();
  Operand low = word(*from.def, from.comp * (bits == 64 ? 2 : 1));
  if (alu.bit_size <= bits && alu.bit_size < 64) return low;
  // A narrow load has already filled the word with zeros.
  if (bits < 32 && (is_signed || !from.def->as<nir::Intrinsic>()))
    low =
        b_.op(Op::permt, u32, {low, Operand::immediate(extension(0, bits / 8, is_signed)), kZero});
  if (alu.bit_size < 64) return low;
  if (bits == 64) return input(alu, 0);
  const Operand words[] = {low,
                           is_signed ? b_.op(Op::shr, s32, {low, Operand::immediate(31)}) : kZero};
  return b_.merge(words);
}

std::optional<Operand> Selector::select_conversion(const nir::Alu& alu) {
  using nir::BaseType;
  const BaseType from = alu.info().input_types[0].base;
  const BaseType to = alu.info().output_type.base;
  const unsigned bits = alu.bit_size;
  if (from == BaseType::bool_) {
    const uint32_t one = to != BaseType::float_ ? 1
                         : bits == 16           ? 0x3c00
                         : bits == 32           ? real(1).bits
                                                : 0x3ff00000;
    const Operand value = b_.select(with_modifiers(input(alu, 0), Modifier::not_, u8), kZero,
                                    Operand::immediate(one));
    const Operand words[] = {to == BaseType::float_ ? kZero : value,
                             to == BaseType::float_ ? value : kZero};
    return bits == 64 ? b_.merge(words) : value;
  }
  if (from != BaseType::float_ && to != BaseType::float_)
    return resize_integer(alu, from == BaseType::int_);
  const DataType source_type = from == BaseType::float_
                                   ? float_type(input_bits(alu))
                                   : integer_type(input_bits(alu), from == BaseType::int_);
  if (to != BaseType::float_)
    return convert(integer_type(std::max(bits, 32U), to == BaseType::int_), source_type,
                   input(alu, 0), RoundMode::rz);
  if (source_type == float_type(bits)) return input(alu, 0);
  const bool truncates =
      alu.op == N::f2f16_rtz ||
      (alu.op != N::f2f16_rtne &&
       shader_.info.float_controls.format(bits).rounding == Rounding::toward_zero);
  return convert(float_type(bits), source_type, input(alu, 0),
                 truncates ? RoundMode::rz : RoundMode::nearest);
}

}  // namespace caprock::nouveau
