// Arithmetic, logic, comparisons, conversions and derivatives of scalars and vectors.

#include <array>
#include <limits>
#include <utility>

#include "compiler/nir/lower/vector_index.h"
#include "compiler/spirv/translator.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using nir::BaseType;
using nir::Builder;
using spv::Op;
using Alu = nir::Op;

struct Direct {
  Alu op;
  bool swapped = false;
};

std::optional<Direct> arithmetic_op(Op op) {
  switch (op) {
    case Op::OpSNegate: return {{Alu::ineg}};
    case Op::OpFNegate: return {{Alu::fneg}};
    case Op::OpIAdd: return {{Alu::iadd}};
    case Op::OpFAdd: return {{Alu::fadd}};
    case Op::OpISub: return {{Alu::isub}};
    case Op::OpFSub: return {{Alu::fsub}};
    case Op::OpIMul: return {{Alu::imul}};
    case Op::OpVectorTimesScalar:
    case Op::OpFMul: return {{Alu::fmul}};
    case Op::OpUDiv: return {{Alu::udiv}};
    case Op::OpSDiv: return {{Alu::idiv}};
    case Op::OpFDiv: return {{Alu::fdiv}};
    case Op::OpUMod: return {{Alu::umod}};
    case Op::OpSRem: return {{Alu::irem}};
    case Op::OpSMod: return {{Alu::imod}};
    case Op::OpFRem: return {{Alu::frem}};
    case Op::OpFMod: return {{Alu::fmod}};
    case Op::OpQuantizeToF16: return {{Alu::fquantize2f16}};
    case Op::OpLogicalOr:
    case Op::OpBitwiseOr: return {{Alu::ior}};
    case Op::OpLogicalNotEqual:
    case Op::OpBitwiseXor: return {{Alu::ixor}};
    case Op::OpLogicalAnd:
    case Op::OpBitwiseAnd: return {{Alu::iand}};
    case Op::OpLogicalNot:
    case Op::OpNot: return {{Alu::inot}};
    default: return std::nullopt;
  }
}

std::optional<Direct> comparison_op(Op op) {
  switch (op) {
    case Op::OpLogicalEqual:
    case Op::OpIEqual: return {{Alu::ieq}};
    case Op::OpINotEqual: return {{Alu::ine}};
    case Op::OpULessThan: return {{Alu::ult}};
    case Op::OpSLessThan: return {{Alu::ilt}};
    case Op::OpUGreaterThan: return {{Alu::ult, true}};
    case Op::OpSGreaterThan: return {{Alu::ilt, true}};
    case Op::OpUGreaterThanEqual: return {{Alu::uge}};
    case Op::OpSGreaterThanEqual: return {{Alu::ige}};
    case Op::OpULessThanEqual: return {{Alu::uge, true}};
    case Op::OpSLessThanEqual: return {{Alu::ige, true}};
    case Op::OpFOrdEqual: return {{Alu::feq}};
    case Op::OpFUnordEqual: return {{Alu::fequ}};
    case Op::OpFOrdNotEqual: return {{Alu::fneo}};
    case Op::OpFUnordNotEqual: return {{Alu::fneu}};
    case Op::OpFOrdLessThan: return {{Alu::flt}};
    case Op::OpFUnordLessThan: return {{Alu::fltu}};
    case Op::OpFOrdGreaterThan: return {{Alu::flt, true}};
    case Op::OpFUnordGreaterThan: return {{Alu::fltu, true}};
    case Op::OpFOrdGreaterThanEqual: return {{Alu::fge}};
    case Op::OpFUnordGreaterThanEqual: return {{Alu::fgeu}};
    case Op::OpFOrdLessThanEqual: return {{Alu::fge, true}};
    case Op::OpFUnordLessThanEqual: return {{Alu::fgeu, true}};
    default: return std::nullopt;
  }
}

Def* direct(Translator& t, Instruction inst, Direct form) {
  std::array<Def*, 2> srcs{};
  const unsigned count = nir::op_info(form.op).num_inputs;
  for (unsigned i = 0; i < count; ++i) srcs[i ^ form.swapped] = t.def(inst[3 + i]);
  Def* result = t.b.alu(form.op, std::span(srcs.data(), count));
  if (form.op == Alu::iadd || form.op == Alu::isub || form.op == Alu::imul) {
    auto* alu = result->as<nir::Alu>();
    alu->no_signed_wrap = t.module.decoration(inst[2], spv::Decoration::NoSignedWrap).has_value();
    alu->no_unsigned_wrap =
        t.module.decoration(inst[2], spv::Decoration::NoUnsignedWrap).has_value();
  }
  return result;
}

Def* convert(Translator& t, Instruction inst, BaseType from, BaseType to) {
  Def* value = t.def(inst[3]);
  const uint8_t bits = t.numeric_type(inst[1]).bit_size();
  const uint8_t narrowest_from = from == BaseType::float_ ? 16 : 8;
  if (value->bit_size < narrowest_from || bits < (to == BaseType::float_ ? 16 : 8))
    fail_bad_input("conversion %{} has the wrong types", inst[2]);
  Alu op = nir::conversion_op({from, value->bit_size}, {to, bits});
  const auto rounding = t.module.decoration(inst[2], spv::Decoration::FPRoundingMode);
  if (op == Alu::f2f16 && rounding)
    op = static_cast<spv::FPRoundingMode>(*rounding) == spv::FPRoundingMode::RTZ ? Alu::f2f16_rtz
                                                                                 : Alu::f2f16_rtne;
  return op == Alu::mov ? value : t.b.alu(op, {value});
}

Def* bitcast(Builder& b, Def* value, unsigned bit_size) {
  const unsigned total = value->num_components * value->bit_size;
  if (total % bit_size != 0 || total / bit_size > 4 || value->bit_size == 1)
    fail_bad_input("a bitcast changes the size of its operand");
  return nir::bitcast_vector(b, value, bit_size);
}

Def* conversion(Translator& t, Instruction inst) {
  switch (inst.op()) {
    case Op::OpConvertFToU: return convert(t, inst, BaseType::float_, BaseType::uint);
    case Op::OpConvertFToS: return convert(t, inst, BaseType::float_, BaseType::int_);
    case Op::OpConvertSToF: return convert(t, inst, BaseType::int_, BaseType::float_);
    case Op::OpConvertUToF: return convert(t, inst, BaseType::uint, BaseType::float_);
    case Op::OpFConvert: return convert(t, inst, BaseType::float_, BaseType::float_);
    case Op::OpSConvert: return convert(t, inst, BaseType::int_, BaseType::int_);
    case Op::OpConvertPtrToU:
    case Op::OpConvertUToPtr:
    case Op::OpUConvert: return convert(t, inst, BaseType::uint, BaseType::uint);
    case Op::OpBitcast: return bitcast(t.b, t.def(inst[3]), t.numeric_type(inst[1]).bit_size());
    default: return nullptr;
  }
}

Def* count_operand(Translator& t, Id id) { return resize_integer(t.b, t.def(id), 32, false); }

Def* shift(Translator& t, Instruction inst, Alu op) {
  return t.b.alu(op, {t.def(inst[3]), count_operand(t, inst[4])});
}

// Vulkan allows these on 32 bits alone.
Def* word_operand(Translator& t, Id id) {
  Def* value = t.def(id);
  if (value->bit_size != 32)
    fail_unsupported("bit fields of {}-bit integers are not supported", value->bit_size);
  return value;
}

Def* bit_operation(Translator& t, Instruction inst) {
  Builder& b = t.b;
  switch (inst.op()) {
    case Op::OpShiftLeftLogical: return shift(t, inst, Alu::ishl);
    case Op::OpShiftRightLogical: return shift(t, inst, Alu::ushr);
    case Op::OpShiftRightArithmetic: return shift(t, inst, Alu::ishr);
    case Op::OpBitReverse: return b.bitfield_reverse(word_operand(t, inst[3]));
    case Op::OpBitCount:
      return resize_integer(b, b.bit_count(t.def(inst[3])), t.numeric_type(inst[1]).bit_size(),
                            false);
    case Op::OpBitFieldInsert:
      return b.alu(Alu::bitfield_insert, {word_operand(t, inst[3]), word_operand(t, inst[4]),
                                          count_operand(t, inst[5]), count_operand(t, inst[6])});
    case Op::OpBitFieldSExtract:
    case Op::OpBitFieldUExtract:
      return b.alu(
          inst.op() == Op::OpBitFieldSExtract ? Alu::ibitfield_extract : Alu::ubitfield_extract,
          {word_operand(t, inst[3]), count_operand(t, inst[4]), count_operand(t, inst[5])});
    default: return nullptr;
  }
}

Def* reduce(Builder& b, Alu op, Def* vector) {
  nir::Scalar result{vector, 0};
  for (uint8_t i = 1; i < vector->num_components; ++i)
    result = {b.scalar_alu(op, {result, {vector, i}})};
  return result.def;
}

// Exact, or the optimiser could assume that there are no NaNs and infinities.
Def* classify(Translator& t, Instruction inst) {
  Builder& b = t.b;
  Def* x = t.def(inst[3]);
  b.exact = true;
  if (inst.op() == Op::OpIsNan) return b.fneu(x, x);
  Def* infinity = b.imm_float(std::numeric_limits<double>::infinity(), x->bit_size);
  return b.feq(b.fabs(x), infinity);
}

Def* derivative(Translator& t, Instruction inst, nir::IntrinsicOp op) {
  Def* x = t.def(inst[3]);
  return stage_intrinsic(t, op, {x}, x->num_components, x->bit_size);
}

Def* width(Translator& t, Instruction inst, nir::IntrinsicOp ddx, nir::IntrinsicOp ddy) {
  Def* across = t.b.fabs(derivative(t, inst, ddx));
  return t.b.fadd(across, t.b.fabs(derivative(t, inst, ddy)));
}

Def* other_operation(Translator& t, Instruction inst) {
  using nir::IntrinsicOp;
  switch (inst.op()) {
    case Op::OpDot: {
      Def* x = t.def(inst[3]);
      return dot(t.b, x, t.def(inst[4]));
    }
    case Op::OpAny: return reduce(t.b, Alu::ior, t.def(inst[3]));
    case Op::OpAll: return reduce(t.b, Alu::iand, t.def(inst[3]));
    case Op::OpIsNan:
    case Op::OpIsInf: return classify(t, inst);
    case Op::OpDPdx: return derivative(t, inst, IntrinsicOp::ddx);
    case Op::OpDPdy: return derivative(t, inst, IntrinsicOp::ddy);
    case Op::OpDPdxFine: return derivative(t, inst, IntrinsicOp::ddx_fine);
    case Op::OpDPdyFine: return derivative(t, inst, IntrinsicOp::ddy_fine);
    case Op::OpDPdxCoarse: return derivative(t, inst, IntrinsicOp::ddx_coarse);
    case Op::OpDPdyCoarse: return derivative(t, inst, IntrinsicOp::ddy_coarse);
    case Op::OpFwidth: return width(t, inst, IntrinsicOp::ddx, IntrinsicOp::ddy);
    case Op::OpFwidthFine: return width(t, inst, IntrinsicOp::ddx_fine, IntrinsicOp::ddy_fine);
    case Op::OpFwidthCoarse:
      return width(t, inst, IntrinsicOp::ddx_coarse, IntrinsicOp::ddy_coarse);
    default: return nullptr;
  }
}

// The operations whose result is a struct of a low and a high part.
bool extended(Translator& t, Instruction inst) {
  std::array<Alu, 2> ops;
  switch (inst.op()) {
    case Op::OpIAddCarry: ops = {Alu::iadd, Alu::uadd_carry}; break;
    case Op::OpISubBorrow: ops = {Alu::isub, Alu::usub_borrow}; break;
    case Op::OpUMulExtended: ops = {Alu::imul, Alu::umul_high}; break;
    case Op::OpSMulExtended: ops = {Alu::imul, Alu::imul_high}; break;
    default: return false;
  }
  const Type& type = t.type(inst[1]);
  t.set(inst, t.make_composite(type, [&](uint32_t i) {
    return Value::of(type.part(i), t.b.alu(ops[i & 1], {t.def(inst[3]), t.def(inst[4])}));
  }));
  return true;
}

}  // namespace

Def* dot(Builder& b, Def* x, Def* y) {
  constexpr Alu kOps[] = {Alu::fmul, Alu::fdot2, Alu::fdot3, Alu::fdot4};
  return b.alu(kOps[x->num_components - 1], {x, y});
}

Def* resize_number(Builder& b, Def* value, const nir::Type& type) {
  if (value->bit_size == type.bit_size) return value;
  if (type.base != BaseType::float_)
    return resize_integer(b, value, type.bit_size, type.base == BaseType::int_);
  return b.alu(nir::conversion_op({type.base, value->bit_size}, {type.base, type.bit_size}),
               {value});
}

Def* resize_integer(Builder& b, Def* value, unsigned bit_size, bool is_signed) {
  if (value->bit_size == bit_size) return value;
  if (value->bit_size == 1 || bit_size == 1) fail_bad_input("a boolean stands for an integer");
  const BaseType base = is_signed ? BaseType::int_ : BaseType::uint;
  return b.alu(nir::conversion_op({base, value->bit_size}, {base, static_cast<uint8_t>(bit_size)}),
               {value});
}

bool translate_alu(Translator& t, Instruction inst) {
  std::optional<Direct> form = arithmetic_op(inst.op());
  if (!form) form = comparison_op(inst.op());
  Def* result = form ? direct(t, inst, *form) : conversion(t, inst);
  if (!result) result = bit_operation(t, inst);
  if (!result) result = other_operation(t, inst);
  if (!result) return extended(t, inst);
  t.set(inst, result);
  return true;
}

}  // namespace caprock::spirv
