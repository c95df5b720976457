// The arithmetic that takes several G4 instructions.

#include <algorithm>
#include <bit>

#include "intel/visa/translate/translator.h"
#include "util/bits.h"
#include "util/lexer.h"

namespace caprock::visa {
namespace {

using intel::MathFunction;

// A source that survives writes to `dst`, when those come before its later channels are read.
g4::Operand apart_from(const g4::Builder& builder, const g4::Operand& source,
                       const g4::Operand& dst) {
  if (!source.has_bounds() || !dst.has_bounds() || g4::same_value(source, dst)) return source;
  const bool may_overlap = source.is_indirect() || dst.is_indirect() || source.root() == dst.root();
  return may_overlap ? builder.converted(source, source.type) : source;
}

// Calls `after(part, channel)` behind each part, while its carries are in the accumulator.
template <class After>
void add_with_carry(const g4::Builder& builder, g4::Op op, const g4::Operand& dst,
                    const g4::Operand& a, const g4::Operand& b, After after) {
  g4::Kernel& kernel = builder.kernel();
  const Lanes lanes = builder.lanes();
  const unsigned width = std::min<unsigned>(lanes.size, kernel.platform.native_width());
  for (unsigned channel = 0; channel < lanes.size; channel += width) {
    const g4::Builder part = builder.with(lanes.part(channel, width));
    g4::Inst& sum = part.emit(op, dst.from_channel(channel),
                              {a.from_channel(channel), b.from_channel(channel)});
    kernel.set(sum, g4::kAccDst, g4::direct(kernel.accumulator, Type::ud));
    after(part, sum, channel);
  }
}

g4::Operand with_mme(g4::Operand operand, unsigned mme) {
  operand.mme = mme;
  return operand;
}

// Refines math.invm's reciprocal to a correctly rounded quotient. Channels whose result it gave at
// once (zeros, infinities, NaNs) have their flag set, and skip the rest.
g4::Operand divide_doubles(const g4::Builder& builder, const g4::Operand& dividend,
                           const g4::Operand& divisor) {
  g4::Kernel& kernel = builder.kernel();
  const auto spread = [&](const g4::Operand& value) {
    return with_mme(builder.compute(g4::Op::mov, Type::df, {value}), intel::kNoMme);
  };
  const g4::Operand a = spread(dividend);
  const g4::Operand b = spread(divisor);
  const g4::Operand zero = spread(g4::immediate(Type::df, 0));
  const g4::Operand one = spread(g4::immediate(Type::df, std::bit_cast<uint64_t>(1.0)));
  const g4::Operand result = builder.temporary(Type::df);
  const g4::Operand y0 = with_mme(result, 1);
  g4::Declare* done = builder.flag();
  kernel.set(builder.math(MathFunction::invm, y0, {a, b}), g4::kCondMod, g4::flag_operand(done));

  const auto step = [&](unsigned mme, const g4::Operand& addend, const g4::Operand& x,
                        const g4::Operand& y) {
    const g4::Operand dst =
        with_mme(mme == intel::kNoMme ? result : builder.temporary(Type::df), mme);
    g4::set_predicate(kernel, builder.emit(g4::Op::madm, dst, {addend, x, y}), done, true);
    return dst;
  };
  const g4::Operand q0 = step(2, zero, a, y0);
  const g4::Operand e0 = step(3, one, b.negated(), y0);
  const g4::Operand r0 = step(4, a, b.negated(), q0);
  const g4::Operand y1 = step(5, y0, e0, y0);
  const g4::Operand e1 = step(6, one, b.negated(), y1);
  const g4::Operand y2 = step(7, y0, e0, y1);
  const g4::Operand q1 = step(8, q0, r0, y1);
  const g4::Operand y3 = step(1, y1, e1, y2);
  const g4::Operand r1 = step(2, a, b.negated(), q1);
  step(intel::kNoMme, q1, r1, y3);
  return result;
}

std::optional<intel::Precision> find_precision(std::string_view name) {
  constexpr std::string_view kNames[] = {"u8", "u4", "u2", "s8", "s4", "s2", "hf", "bf", "tf32"};
  const auto* found = std::ranges::find(kNames, name);
  if (found == std::end(kNames)) return std::nullopt;
  return static_cast<intel::Precision>(found - kNames);
}

}  // namespace

void Translator::emit_carry(g4::Op op) const {
  const g4::Builder builder = at_end();
  const g4::Operand dst = operand(0);
  const g4::Operand carry = operand(1);
  if (dst.size() != 4) invalid("{} writes dwords", op_info(current_->op).name);
  const auto input = [&](size_t index) {
    if (current_->lanes.size <= device_.min_simd_width) return source(index);
    return apart_from(builder, apart_from(builder, source(index), dst), carry);
  };
  const g4::Operand a = input(2);
  add_with_carry(
      builder, op, dst, a, input(3), [&](const g4::Builder& part, g4::Inst& sum, unsigned channel) {
        finish(sum);
        predicated(
            part.mov(carry.from_channel(channel), g4::direct(kernel_.accumulator, Type::ud)));
      });
}

void Translator::emit_wide_multiply() const {
  const g4::Builder builder = at_end();
  const g4::Operand dst = operand(0);
  const unsigned half_bytes = align_up(4U * current_->lanes.size, device_.grf_bytes);
  if (!dst.is_grf() || dst.size() != 4 || dst.stride() != 1) unsupported("this destination");
  if (dst.root_offset() + half_bytes + 4 * current_->lanes.size > dst.root()->size)
    invalid("the destination has no room for the high halves");

  g4::Operand low = builder.registers(2 * half_bytes / device_.grf_bytes, dst.type);
  g4::Operand high = low.plus_bytes(half_bytes);
  const g4::Operand addend = source(3);
  const bool adds = !addend.is_immediate() || addend.bits != 0;
  const auto is_apart = [&](size_t index) {
    return !operand(index).has_bounds() ||
           (operand(index).is_grf() && operand(index).root() != dst.root());
  };
  if (!adds && !predicate_ && is_apart(1) && is_apart(2)) {
    builder.emit(g4::Op::madw, dst, {source(1), source(2)});
    return;
  }
  builder.emit(g4::Op::madw, low, {source(1), source(2)});
  if (adds) {
    const g4::Operand term = builder.converted(addend, integer_type(4, is_signed_int(addend.type)));
    const g4::Operand sum = low.retyped(Type::ud);
    add_with_carry(
        builder, g4::Op::addc, sum, sum, term.retyped(Type::ud),
        [&](const g4::Builder& part, g4::Inst&, unsigned channel) {
          const g4::Operand carry =
              part.compute(g4::Op::mov, Type::ud, {g4::direct(kernel_.accumulator, Type::ud)});
          part.emit(g4::Op::add, high.from_channel(channel), {high.from_channel(channel), carry});
        });
    if (is_signed_int(term.type))
      builder.emit(
          g4::Op::add, high,
          {high, builder.compute(g4::Op::asr, Type::d, {term, g4::immediate(Type::w, 31)})});
  }
  predicated(builder.mov(dst, low));
  predicated(builder.mov(dst.plus_bytes(half_bytes), high));
}

void Translator::emit_divide() const {
  const g4::Builder builder = at_end();
  const g4::Operand dst = operand(0);
  if (dst.type == Type::df) return emit_exact_divide();
  if (is_float(dst.type)) {
    const g4::Operand reciprocal = builder.temporary(dst.type);
    builder.math(MathFunction::inv, reciprocal, {source(2)});
    finish(builder.emit(g4::Op::mul, dst, {source(1), reciprocal}));
    return;
  }
  if (!device_.has_math_int_div || dst.size() == 8) unsupported("integer division");
  emit_plain(g4::Op::math).math =
      current_->op == Op::div ? MathFunction::int_quotient : MathFunction::int_remainder;
}

void Translator::emit_exact_divide() const {
  const g4::Operand dst = operand(0);
  if (!device_.has_madm || dst.type != Type::df)
    unsupported(fmt::format("the type {}", intel::name_of(dst.type)));
  const g4::Builder builder = at_end();
  const g4::Operand a = apart_from(builder, source(1), dst);
  const g4::Operand b = apart_from(builder, source(2), dst);
  const Lanes lanes = current_->lanes;
  const unsigned width = std::min<unsigned>(lanes.size, device_.min_simd_width);
  for (unsigned channel = 0; channel < lanes.size; channel += width) {
    const g4::Builder part = builder.with(lanes.part(channel, width));
    finish(part.mov(dst.from_channel(channel),
                    divide_doubles(part, a.from_channel(channel), b.from_channel(channel))));
  }
}

void Translator::emit_power() const {
  const g4::Builder builder = at_end();
  const g4::Operand exponent = builder.temporary(Type::f);
  builder.math(MathFunction::log, exponent,
               {builder.converted(source(1), Type::f).modified(Modifier::abs)});
  const g4::Operand scaled = builder.compute(g4::Op::mul, Type::f, {exponent, source(2)});
  finish(builder.math(MathFunction::exp, operand(0), {scaled}));
}

// src1 * src0 + src2 * (1 - src0)
void Translator::emit_interpolate() const {
  const g4::Builder builder = at_end();
  const g4::Operand one = g4::immediate(Type::f, std::bit_cast<uint32_t>(1.0F));
  const g4::Operand rest = builder.compute(g4::Op::add, Type::f, {source(1).negated(), one});
  const g4::Operand term = builder.compute(g4::Op::mul, Type::f, {source(3), rest});
  finish(builder.emit(g4::Op::pseudo_mad, operand(0), {source(2), source(1), term}));
}

void Translator::emit_dpas(g4::Op op) const {
  if (!device_.has_dpas || (op == g4::Op::dpasw && !device_.has_dpasw))
    unsupported("the instruction");
  std::string_view suffix = current_->suffix;
  if (suffix.starts_with("bf8") || suffix.starts_with("hf8")) unsupported("an 8-bit float");
  const std::optional<intel::Precision> weights = find_precision(next_word(suffix));
  const std::optional<intel::Precision> activations = find_precision(next_word(suffix));
  const uint64_t depth = parse_unsigned(next_word(suffix)).value_or(0);
  const uint64_t repeat = parse_unsigned(suffix).value_or(0);
  if (!weights || !activations || repeat < 1 || repeat > 8) bad_suffix();
  if (std::max(*weights, *activations) >= intel::Precision::hf && weights != activations)
    bad_suffix();
  if (depth != 8) unsupported("a systolic depth other than 8");
  if (weights == intel::Precision::tf32 && !kernel_.platform.has_narrow_dpas_result())
    unsupported("tf32");
  if (current_->lanes.size != device_.min_simd_width || predicate_ || current_->saturate)
    invalid("dpas has {} channels, no predicate and no saturation", device_.min_simd_width);

  g4::Inst& inst = at_end().emit(op);
  inst.systolic = {*weights, *activations, static_cast<uint8_t>(depth),
                   static_cast<uint8_t>(repeat)};
  for (unsigned i = 0; i < 4; ++i) {
    const g4::Slot slot = i == 0 ? g4::kDst : g4::source_slot(i - 1);
    g4::Operand matrix = operand(i).with_region({});
    if (matrix.is_null() && slot == g4::kSrc0) matrix.type = inst.dst().type;
    kernel_.set(inst, slot, matrix);
    if (matrix.is_null() && slot == g4::kSrc0) continue;
    if (!matrix.is_grf() || inst.operands[slot]->bounds.right >= matrix.root()->size)
      invalid("dpas's {} is too small", g4::slot_name(slot));
    const bool is_sum = i < 2;
    const bool is_narrow = kernel_.platform.has_narrow_dpas_result() &&
                           intel::name_of(matrix.type) == intel::name_of(*weights);
    const bool fits = is_sum && inst.systolic.is_float()
                          ? matrix.type == Type::f || is_narrow
                          : matrix.type == Type::d || matrix.type == Type::ud;
    if (!fits)
      invalid("dpas's {} cannot have the type {}", g4::slot_name(slot),
              intel::name_of(matrix.type));
  }
}

}  // namespace caprock::visa
