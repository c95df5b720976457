// The extended instruction set GLSL.std.450. Where Vulkan defines a precision as inherited from a
// formula, the formula is what we emit.

#include <array>
#include <numbers>

#include "compiler/nir/lower/vector_index.h"
#include "compiler/spirv/names.h"
#include "compiler/spirv/translator.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using nir::Builder;
using Alu = nir::Op;
using std::numbers::pi;

constexpr uint32_t kFirstOperand = 5;

std::optional<Alu> direct_op(GLSLstd450 op) {
  switch (op) {
    case GLSLstd450Round:
    case GLSLstd450RoundEven: return Alu::fround_even;
    case GLSLstd450Trunc: return Alu::ftrunc;
    case GLSLstd450FAbs: return Alu::fabs;
    case GLSLstd450SAbs: return Alu::iabs;
    case GLSLstd450FSign: return Alu::fsign;
    case GLSLstd450SSign: return Alu::isign;
    case GLSLstd450Floor: return Alu::ffloor;
    case GLSLstd450Ceil: return Alu::fceil;
    case GLSLstd450Fract: return Alu::ffract;
    case GLSLstd450Sin: return Alu::fsin;
    case GLSLstd450Cos: return Alu::fcos;
    case GLSLstd450Pow: return Alu::fpow;
    case GLSLstd450Exp2: return Alu::fexp2;
    case GLSLstd450Log2: return Alu::flog2;
    case GLSLstd450Sqrt: return Alu::fsqrt;
    case GLSLstd450InverseSqrt: return Alu::frsq;
    case GLSLstd450NMin:
    case GLSLstd450FMin: return Alu::fmin;
    case GLSLstd450UMin: return Alu::umin;
    case GLSLstd450SMin: return Alu::imin;
    case GLSLstd450NMax:
    case GLSLstd450FMax: return Alu::fmax;
    case GLSLstd450UMax: return Alu::umax;
    case GLSLstd450SMax: return Alu::imax;
    case GLSLstd450FMix: return Alu::flrp;
    case GLSLstd450Fma: return Alu::ffma;
    case GLSLstd450PackSnorm4x8: return Alu::pack_snorm_4x8;
    case GLSLstd450PackUnorm4x8: return Alu::pack_unorm_4x8;
    case GLSLstd450PackSnorm2x16: return Alu::pack_snorm_2x16;
    case GLSLstd450PackUnorm2x16: return Alu::pack_unorm_2x16;
    case GLSLstd450PackHalf2x16: return Alu::pack_half_2x16;
    case GLSLstd450PackDouble2x32: return Alu::pack_64_2x32;
    case GLSLstd450UnpackSnorm2x16: return Alu::unpack_snorm_2x16;
    case GLSLstd450UnpackUnorm2x16: return Alu::unpack_unorm_2x16;
    case GLSLstd450UnpackHalf2x16: return Alu::unpack_half_2x16;
    case GLSLstd450UnpackSnorm4x8: return Alu::unpack_snorm_4x8;
    case GLSLstd450UnpackUnorm4x8: return Alu::unpack_unorm_4x8;
    case GLSLstd450UnpackDouble2x32: return Alu::unpack_64_2x32;
    default: return std::nullopt;
  }
}

Def* constant_like(Builder& b, double value, const Def* like) {
  return b.imm_float(value, like->bit_size);
}

Def* subtract_from(Builder& b, double value, Def* x) {
  return b.fsub(constant_like(b, value, x), x);
}

Def* is_negative(Builder& b, Def* x) { return b.flt(x, constant_like(b, 0, x)); }

Def* with_sign_of(Builder& b, Def* magnitude, Def* source) {
  return b.ior(magnitude, b.iand_imm(source, uint64_t{1} << (source->bit_size - 1)));
}

// The coefficients start with the constant term.
Def* polynomial(Builder& b, Def* x, std::initializer_list<double> coefficients) {
  const double* coefficient = coefficients.end();
  Def* sum = constant_like(b, *--coefficient, x);
  while (coefficient != coefficients.begin()) sum = b.fadd_imm(b.fmul(sum, x), *--coefficient);
  return sum;
}

// The angle of (x, y) for positive x and y. The minimax fit is within 5e-6, relatively; Vulkan
// allows 4096 units in the last place, which is at least 2.4e-4.
Def* first_quadrant_angle(Builder& b, Def* y, Def* x) {
  Def* smaller = b.fmin(x, y);
  Def* ratio = b.fdiv(smaller, b.fmax(x, y));
  Def* factor =
      polynomial(b, b.fmul(ratio, ratio),
                 {1, -0.333088998, 0.196183069, -0.122514938, 0.0587701664, -0.0139550649});
  Def* angle = b.fmul(ratio, factor);
  Def* steep = b.flt(x, y);
  return b.bcsel(steep, subtract_from(b, pi / 2, angle), angle);
}

Def* atan2(Builder& b, Def* y, Def* x) {
  Def* height = b.fabs(y);
  Def* angle = first_quadrant_angle(b, height, b.fabs(x));
  Def* leftwards = is_negative(b, x);
  return with_sign_of(b, b.bcsel(leftwards, subtract_from(b, pi, angle), angle), y);
}

Def* atan(Builder& b, Def* x) {
  Def* one = constant_like(b, 1, x);
  return with_sign_of(b, first_quadrant_angle(b, b.fabs(x), one), x);
}

Def* asin(Builder& b, Def* x) {
  Def* below = subtract_from(b, 1, x);
  Def* cosine = b.fsqrt(b.fmul(below, b.fadd_imm(x, 1)));
  return with_sign_of(b, first_quadrant_angle(b, b.fabs(x), cosine), x);
}

// acos(x) / sqrt(1 - x) is smooth on [0, 1]; the minimax fit is within 7e-6, relatively.
Def* acos(Builder& b, Def* x) {
  Def* magnitude = b.fabs(x);
  Def* factor =
      polynomial(b, magnitude, {pi / 2, -0.21424087, 0.0850861167, -0.0363140108, 0.00889534172});
  Def* angle = b.fmul(b.fsqrt(subtract_from(b, 1, magnitude)), factor);
  Def* obtuse = is_negative(b, x);
  return b.bcsel(obtuse, subtract_from(b, pi, angle), angle);
}

Def* exp(Builder& b, Def* x) { return b.fexp2(b.fmul_imm(x, std::numbers::log2e)); }
Def* log(Builder& b, Def* x) { return b.fmul_imm(b.flog2(x), std::numbers::ln2); }

Def* clamp(Builder& b, Alu max, Alu min, Def* x, Def* low, Def* high) {
  return b.alu(min, {b.alu(max, {x, low}), high});
}

// sinh with fsub, cosh with fadd.
Def* hyperbolic(Builder& b, Alu combine, Def* x) {
  return b.fmul_imm(b.alu(combine, {exp(b, x), exp(b, b.fneg(x))}), 0.5);
}

// Beyond the limit the result rounds to 1, and the quotient would be infinity over infinity.
Def* tanh(Builder& b, Def* x) {
  Def* limit = constant_like(b, x->bit_size == 16 ? 4.5 : 10, x);
  Def* growth = b.fexp2(b.fmul_imm(b.fmin(x, limit), 2 * std::numbers::log2e));
  return b.alu(Alu::fdiv, {b.fadd_imm(growth, -1), b.fadd_imm(growth, 1)});
}

// asinh of a positive x with 1, acosh with -1.
Def* inverse_hyperbolic(Builder& b, Def* x, double addend) {
  return log(b, b.fadd(x, b.fsqrt(b.fadd_imm(b.fmul(x, x), addend))));
}

Def* transcendental(Builder& b, GLSLstd450 op, Def* x) {
  switch (op) {
    case GLSLstd450Radians: return b.fmul_imm(x, pi / 180);
    case GLSLstd450Degrees: return b.fmul_imm(x, 180 / pi);
    case GLSLstd450Tan: return b.alu(Alu::fdiv, {b.fsin(x), b.fcos(x)});
    case GLSLstd450Asin: return asin(b, x);
    case GLSLstd450Acos: return acos(b, x);
    case GLSLstd450Atan: return atan(b, x);
    case GLSLstd450Sinh: return hyperbolic(b, Alu::fsub, x);
    case GLSLstd450Cosh: return hyperbolic(b, Alu::fadd, x);
    case GLSLstd450Tanh: return tanh(b, x);
    case GLSLstd450Asinh: return with_sign_of(b, inverse_hyperbolic(b, b.fabs(x), 1), x);
    case GLSLstd450Acosh: return inverse_hyperbolic(b, x, -1);
    case GLSLstd450Atanh:
      return b.fmul_imm(log(b, b.alu(Alu::fdiv, {b.fadd_imm(x, 1), subtract_from(b, 1, x)})), 0.5);
    case GLSLstd450Exp: return exp(b, x);
    case GLSLstd450Log: return log(b, x);
    default: return nullptr;
  }
}

Def* length(Builder& b, Def* x) {
  return x->num_components == 1 ? b.fabs(x) : b.fsqrt(dot(b, x, x));
}

Def* cross(Builder& b, Def* x, Def* y) {
  constexpr nir::Swizzle kYzx{0x021};
  constexpr nir::Swizzle kZxy{0x102};
  const auto product = [&](nir::Swizzle of_x, nir::Swizzle of_y) {
    Def* result = b.fmul(x, y);
    result->parent().src[0].swizzle = of_x;
    result->parent().src[1].swizzle = of_y;
    return result;
  };
  return b.alu(Alu::fsub, {product(kYzx, kZxy), product(kZxy, kYzx)});
}

Def* refract(Builder& b, Def* incident, Def* normal, Def* eta) {
  eta = resize_number(b, eta, *nir::scalar_type(nir::BaseType::float_, normal->bit_size));
  Def* cosine = dot(b, normal, incident);
  Def* sine_squared = subtract_from(b, 1, b.fmul(cosine, cosine));
  Def* k = subtract_from(b, 1, b.fmul(b.fmul(eta, eta), sine_squared));
  Def* bend = b.alu(Alu::fadd, {b.fmul(eta, cosine), b.fsqrt(k)});
  Def* refracted = b.alu(Alu::fsub, {b.fmul(eta, incident), b.fmul(bend, normal)});
  return b.alu(Alu::bcsel, {is_negative(b, k), constant_like(b, 0, k), refracted});
}

Def* smooth_step(Builder& b, Def* low, Def* high, Def* x) {
  Def* t = b.fsat(b.alu(Alu::fdiv, {b.fsub(x, low), b.fsub(high, low)}));
  return b.alu(Alu::fmul, {b.fmul(t, t), b.fadd_imm(b.fmul_imm(t, -2), 3)});
}

Def* compound(Builder& b, GLSLstd450 op, Def* x, Def* y, Def* z) {
  switch (op) {
    case GLSLstd450Atan2: return atan2(b, x, y);
    case GLSLstd450NClamp:
    case GLSLstd450FClamp: return clamp(b, Alu::fmax, Alu::fmin, x, y, z);
    case GLSLstd450UClamp: return clamp(b, Alu::umax, Alu::umin, x, y, z);
    case GLSLstd450SClamp: return clamp(b, Alu::imax, Alu::imin, x, y, z);
    case GLSLstd450Step:
      return b.alu(
          nir::conversion_op({nir::BaseType::bool_, 1}, {nir::BaseType::float_, x->bit_size}),
          {b.inot(b.flt(y, x))});
    case GLSLstd450SmoothStep: return smooth_step(b, x, y, z);
    case GLSLstd450Ldexp: return b.ldexp(x, resize_integer(b, y, 32, true));
    case GLSLstd450Length: return length(b, x);
    case GLSLstd450Distance: return length(b, b.fsub(x, y));
    case GLSLstd450Cross: return cross(b, x, y);
    case GLSLstd450Normalize:
      return x->num_components == 1 ? b.fsign(x) : b.fmul(x, b.frsq(dot(b, x, x)));
    case GLSLstd450FaceForward:
      return b.alu(Alu::bcsel, {is_negative(b, dot(b, z, y)), x, b.fneg(x)});
    case GLSLstd450Reflect: return b.fsub(x, b.fmul(b.fmul_imm(dot(b, y, x), 2), y));
    case GLSLstd450Refract: return refract(b, x, y, z);
    case GLSLstd450FindILsb: return resize_integer(b, b.find_lsb(x), x->bit_size, true);
    case GLSLstd450FindUMsb: return resize_integer(b, b.ufind_msb(x), x->bit_size, true);
    case GLSLstd450FindSMsb: return b.ifind_msb(x);
    default: return transcendental(b, op, x);
  }
}

// Modf and Frexp: the second result goes through a pointer, or into a struct with the first.
void split_number(Translator& t, Instruction inst, GLSLstd450 op) {
  Builder& b = t.b;
  Def* x = t.def(inst[kFirstOperand]);
  const bool through_pointer = op == GLSLstd450Modf || op == GLSLstd450Frexp;
  const Type& type = t.type(inst[1]);
  const Value pointer =
      through_pointer ? as_logical_pointer(t, t.value(inst[kFirstOperand + 1])) : Value{};
  if (!through_pointer && (type.kind != TypeKind::struct_ || type.length != 2))
    fail_bad_input("the result of {} %{} is not a pair", name_of(op), inst[2]);
  const Type& second = through_pointer ? *pointer.type : type.part(1);
  std::array<Def*, 2> results;
  if (op == GLSLstd450Modf || op == GLSLstd450ModfStruct) {
    Def* whole = b.ftrunc(x);
    results = {b.fsub(x, whole), whole};
  } else {
    results = {b.frexp_sig(x), resize_integer(b, b.frexp_exp(x), second.bit_size(), true)};
  }
  if (!through_pointer)
    return t.set(inst, t.make_composite(type, [&](uint32_t i) {
      return Value::of(type.part(i), results[i & 1]);
    }));
  store(t, pointer, Value::of(second, results[1]));
  t.set(inst, results[0]);
}

Def* interpolate(Translator& t, Instruction inst, GLSLstd450 op) {
  using nir::IntrinsicOp;
  nir::Deref* input = t.deref(t.value(inst[kFirstOperand]));
  if (input->mode != nir::VarMode::shader_in || !input->type->is_vector_or_scalar())
    fail_bad_input("{} %{} is not of an input", name_of(op), inst[2]);
  const unsigned components = input->type->length;
  const unsigned bits = input->type->bit_size;
  if (op == GLSLstd450InterpolateAtCentroid)
    return stage_intrinsic(t, IntrinsicOp::interp_deref_at_centroid, {input}, components, bits);
  return stage_intrinsic(t,
                         op == GLSLstd450InterpolateAtSample ? IntrinsicOp::interp_deref_at_sample
                                                             : IntrinsicOp::interp_deref_at_offset,
                         {input, t.def(inst[kFirstOperand + 1])}, components, bits);
}

}  // namespace

void translate_glsl450(Translator& t, Instruction inst) {
  if (inst[4] >= GLSLstd450Count) fail_bad_input("GLSL.std.450 has no instruction {}", inst[4]);
  const auto op = inst.as<GLSLstd450>(4);
  switch (op) {
    case GLSLstd450Determinant: return t.set(inst, determinant(t, t.value(inst[kFirstOperand])));
    case GLSLstd450MatrixInverse: return t.set(inst, inverse(t, t.value(inst[kFirstOperand])));
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct:
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: return split_number(t, inst, op);
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset:
      return t.set(inst,
                   resize_number(t.b, interpolate(t, inst, op), *t.numeric_type(inst[1]).nir));
    default: break;
  }

  // These three promise what happens to NaN.
  t.b.exact |= op == GLSLstd450NMin || op == GLSLstd450NMax || op == GLSLstd450NClamp;
  std::array<Def*, 3> srcs{t.def(inst[kFirstOperand])};
  for (uint32_t i = 1; i < srcs.size(); ++i)
    srcs[i] = kFirstOperand + i < inst.size() ? t.def(inst[kFirstOperand + i]) : srcs[0];
  const std::optional<Alu> direct = direct_op(op);
  Def* result = direct ? t.b.alu(*direct, std::span(srcs.data(), nir::op_info(*direct).num_inputs))
                       : compound(t.b, op, srcs[0], srcs[1], srcs[2]);
  if (!result) fail_unsupported("the GLSL.std.450 instruction {} is not supported", name_of(op));
  t.set(inst, result);
}

}  // namespace caprock::spirv
