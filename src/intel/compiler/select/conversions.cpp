// Changes of type and width, packing, and the float modes that they depend on.
#include "intel/compiler/select/selection.h"

namespace caprock::brw {
namespace {

using nir::BaseType;
using nir::Op;

constexpr uint32_t kRoundingMask = 3 << 4;
constexpr uint32_t kRoundTowardZero = 3 << 4;
constexpr uint32_t kKeepDenormals64 = 1 << 6;
constexpr uint32_t kKeepDenormals32 = 1 << 7;
constexpr uint32_t kKeepDenormals16 = 1 << 10;

// The byte or word that an extract_* with a constant index reads.
std::optional<Reg> extracted_field(Selection& s, const nir::Alu& alu) {
  Type type;
  switch (alu.op) {
    case Op::extract_u8: type = Type::ub; break;
    case Op::extract_i8: type = Type::b; break;
    case Op::extract_u16: type = Type::uw; break;
    case Op::extract_i16: type = Type::w; break;
    default: return std::nullopt;
  }
  const auto index = nir::const_value(alu.src[1].scalar());
  if (!index || alu.bit_size != 32) return std::nullopt;
  const Reg whole = s.in_register(s.dword(alu.src[0].scalar()));
  return subscript(whole, type, *index % (4 / type_bytes(type)));
}

// A conversion to float reads a narrow integer as it is, without the widening before it.
Reg conversion_source(Selection& s, const nir::Alu& alu, Type type) {
  const auto* inner = alu.src[0].def->as<nir::Alu>();
  if (is_float(type)) return s.arithmetic(alu.src[0].scalar(), type);
  if (inner && inner->block == alu.block && alu.bit_size == 32 &&
      !s.device().has_aligned_float_regions) {
    std::optional<Reg> narrow = extracted_field(s, *inner);
    const unsigned bits = inner->src[0].def->bit_size;
    if ((inner->op == Op::u2u32 || inner->op == Op::i2i32) && bits < 32)
      narrow = s.typed(inner->src[0].scalar(), type_of(inner->info().output_type.base, bits));
    if (narrow && (type == Type::d || !is_signed_int(narrow->type))) return *narrow;
  }
  return s.typed(alu.src[0].scalar(), type);
}

void move_result(Selection& s, const nir::Alu& alu, Type type, const Reg& from) {
  const Builder b = s.builder_for(alu, {from});
  s.define_result(alu, b, b.mov(b.vgrf(type), from));
}

void convert_boolean(Selection& s, const nir::Alu& alu) {
  constexpr uint32_t kOnes[] = {0x3c00, 0x3f800000, 0x3ff00000};
  const bool real = alu.info().output_type.base == BaseType::float_;
  const Reg truth = s.in_register(s.logic(alu.src[0].scalar()));
  const Builder b = s.builder_for(alu, {truth});
  const Reg result = b.and_(truth, real ? kOnes[alu.bit_size / 32] : 1);
  if (alu.bit_size != 64) return s.define(alu, 0, result);
  s.define(alu, 0, result, real);
  s.define(alu, 0, imm_ud(0), !real);
}

void resize_integer(Selection& s, const nir::Alu& alu) {
  const nir::Scalar from = alu.src[0].scalar();
  const BaseType base = alu.info().output_type.base;
  const unsigned bits = from.def->bit_size;
  Reg low = s.value(from);
  if (alu.bit_size > bits && bits < 32) {
    const Reg narrow = s.typed(from, type_of(base, bits));
    low = s.builder_for(alu, {narrow}).copy(type_of(base, 32), narrow);
  }
  s.define(alu, 0, low);
  if (alu.bit_size != 64) return;
  Reg high = bits == 64 ? s.value(from, 1) : imm_ud(0);
  if (bits < 64 && base == BaseType::int_)
    high = s.builder_for(alu, {low})
               .alu(Opcode::asr, Type::d, {s.in_register(retype(low, Type::d)), imm_ud(31)});
  s.define(alu, 0, high, 1);
}

// Runs `emit` under a rounding mode that may not be the shader's.
template <class Emit>
void with_rounding(Selection& s, uint32_t rounding, Emit emit) {
  const uint32_t usual = float_mode_of(s.nir.info.float_controls) & kRoundingMask;
  if (rounding != usual) set_float_mode(s.bld, kRoundingMask, rounding);
  emit();
  if (rounding != usual) set_float_mode(s.bld, kRoundingMask, usual);
}

uint32_t rounding_of(const Selection& s, const nir::Alu& alu) {
  if (alu.op == Op::f2f16_rtne) return 0;
  const bool toward_zero = s.nir.info.float_controls.rounding_rtz & alu.bit_size;
  return toward_zero || alu.op == Op::f2f16_rtz ? kRoundTowardZero : 0;
}

bool convert_number(Selection& s, const nir::Alu& alu) {
  const BaseType to = alu.info().output_type.base;
  const Type from = type_of(alu.info().input_types[0].base, alu.src[0].def->bit_size);
  // Narrow integers are written whole.
  const Type type =
      type_of(to, to == BaseType::float_ ? alu.bit_size : std::max<int>(alu.bit_size, 32));
  const auto is_quad = [](Type t) { return t == Type::q || t == Type::uq; };
  if ((is_quad(from) || is_quad(type)) && !s.device().has_64bit_int) return false;

  Reg source = conversion_source(s, alu, from);
  // Nothing converts directly between 64 bits and bytes or half floats.
  const auto is_narrow = [](Type t) { return type_bytes(t) == 1 || t == Type::hf; };
  if ((type_bytes(from) == 8 && is_narrow(type)) || (type_bytes(type) == 8 && is_narrow(from)))
    source = s.bld.copy(type_bytes(from) == 1 ? Type::d : Type::f, source);
  if (to == BaseType::float_)
    with_rounding(s, rounding_of(s, alu), [&] { move_result(s, alu, type, source); });
  else
    move_result(s, alu, type, source);
  return true;
}

// The first part is written whole, and the others into it.
void pack_parts(Selection& s, const nir::Alu& alu, Type part) {
  const Reg whole = s.bld.copy(Type::ud, s.typed(alu.src[0].scalar(), part));
  for (unsigned i = 1; i < alu.num_srcs; ++i)
    s.bld.mov(subscript(whole, part, i), s.typed(alu.src[i].scalar(), part));
  s.define(alu, 0, whole);
}

void pack_half(Selection& s, const nir::Alu& alu) {
  const Reg whole = s.bld.vgrf(Type::ud);
  const Reg upper = s.bld.vgrf(Type::hf);
  with_rounding(s, 0, [&] {
    s.bld.mov(subscript(whole, Type::hf, 0), s.arithmetic(alu.src[0].scalar(), Type::f));
    s.bld.mov(upper, s.arithmetic(alu.src[1].scalar(), Type::f));
  });
  s.bld.mov(subscript(whole, Type::uw, 1), retype(upper, Type::uw));
  s.define(alu, 0, whole);
}

bool select_packing(Selection& s, const nir::Alu& alu) {
  const nir::Scalar first = alu.src[0].scalar();
  switch (alu.op) {
    case Op::pack_64_2x32_split:
      for (unsigned half : {0, 1}) s.define(alu, 0, s.dword(alu.src[half].scalar()), half);
      break;
    case Op::unpack_64_2x32_split_x: s.define(alu, 0, s.value(first, 0)); break;
    case Op::unpack_64_2x32_split_y: s.define(alu, 0, s.value(first, 1)); break;
    case Op::pack_32_2x16_split: pack_parts(s, alu, Type::uw); break;
    case Op::pack_32_4x8_split: pack_parts(s, alu, Type::ub); break;
    case Op::unpack_32_2x16_split_x: s.define(alu, 0, s.value(first)); break;
    case Op::unpack_32_2x16_split_y:
      s.define(alu, 0, subscript(s.in_register(s.dword(first)), Type::uw, 1));
      break;
    case Op::pack_half_2x16_split: pack_half(s, alu); break;
    case Op::unpack_half_2x16_split_x:
    case Op::unpack_half_2x16_split_y: {
      const unsigned half = alu.op == Op::unpack_half_2x16_split_y;
      move_result(s, alu, Type::f, subscript(s.in_register(s.dword(first)), Type::hf, half));
      break;
    }
    default: {
      const std::optional<Reg> field = extracted_field(s, alu);
      if (!field) return false;
      move_result(s, alu, is_signed_int(field->type) ? Type::d : Type::ud, *field);
    }
  }
  return true;
}

}  // namespace

// Hardware has one rounding mode for all widths; conversions switch it where they differ.
uint32_t float_mode_of(const nir::FloatControls& controls) {
  return (controls.rounding_rtz & 32 ? kRoundTowardZero : 0) |
         (controls.denorm_preserve & 16 ? kKeepDenormals16 : 0) |
         (controls.denorm_preserve & 32 ? kKeepDenormals32 : 0) |
         (controls.denorm_preserve & 64 ? kKeepDenormals64 : 0);
}

void set_float_mode(const Builder& bld, uint32_t mask, uint32_t bits) {
  const Reg control = arf_reg(Arf::control, 0, Type::ud);
  const Reg current = component(control, 0);
  if (mask & ~bits) bld.scalar().emit(Opcode::and_, control, {current, imm_ud(~mask)});
  if (bits) bld.scalar().emit(Opcode::or_, control, {current, imm_ud(bits)});
}

bool select_conversion(Selection& s, const nir::Alu& alu) {
  const nir::OpInfo& info = alu.info();
  if (!info.is_conversion) return select_packing(s, alu);
  const BaseType from = info.input_types[0].base;
  if (from == BaseType::bool_)
    convert_boolean(s, alu);
  else if (from != BaseType::float_ && info.output_type.base != BaseType::float_)
    resize_integer(s, alu);
  else
    return convert_number(s, alu);
  return true;
}

}  // namespace caprock::brw
