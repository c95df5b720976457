// 8-bit and 16-bit arithmetic in 32 bits. Each result is narrowed again by u2u8 or u2u16 and each
// operand is widened, looking through those, so a narrow value remains only where memory needs one:
// between a load and its u2u32, or between a u2u8 or u2u16 and its store.

#include <array>
#include <unordered_map>
#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/lower/each_instr.h"
#include "compiler/nir/lower/lower.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

bool is_narrow(unsigned bit_size) { return bit_size == 8 || bit_size == 16; }

Def* narrowed(Builder& b, Def* word, unsigned bit_size) {
  return bit_size == 8 ? b.u2u8(word) : b.u2u16(word);
}

// A word whose low bits are the value; the others may be anything.
Def* word_holding(Builder& b, Scalar value) {
  value = chase_movs(value);
  if (const auto bits = const_value(value)) return b.imm_int(*bits);
  if (value.def->kind == InstrKind::undef) return b.undef(1, 32);
  const Alu* cut = value.def->as<Alu>();
  if (cut && (cut->op == Op::u2u8 || cut->op == Op::u2u16) && cut->src[0].def->bit_size == 32)
    return b.channel(cut->src[0].scalar(value.comp));
  return b.scalar_alu(Op::u2u32, {value});
}

Def* widened(Builder& b, Scalar value, BaseType base) {
  const unsigned bits = value.def->bit_size;
  Def* word = word_holding(b, value);
  if (base == BaseType::float_) return b.unpack_half_2x16_split_x(word);
  if (base == BaseType::int_)
    return b.alu(bits == 8 ? Op::extract_i8 : Op::extract_i16, {word, b.imm_int(0)});
  const Alu* extension = word->as<Alu>();
  const bool is_clean =
      extension && extension->op == Op::u2u32 && extension->src[0].def->bit_size == bits;
  return is_clean ? word : b.iand_imm(word, low_bits(bits));
}

// Rounding towards zero takes back a step that rounding to nearest took away from it.
Def* half_bits(Builder& b, Def* value, bool toward_zero) {
  Def* nearest = b.pack_half_2x16_split(value, b.imm_float(0));
  if (!toward_zero) return nearest;
  Def* grew = b.alu(Op::flt, {b.fabs(value), b.fabs(b.unpack_half_2x16_split_x(nearest))});
  return b.isub(nearest, b.b2i32(grew));
}

// x * y + z of three halves, rounded to odd, so that rounding it to a half rounds only once.
Def* fused_halves(Builder& b, Def* x, Def* y, Def* z) {
  b.exact = true;
  const auto minus = [&](Def* left, Def* right) { return b.fadd(left, b.alu(Op::fneg, {right})); };
  Def* product = b.alu(Op::fmul, {x, y});
  Def* sum = b.fadd(product, z);
  Def* added = minus(sum, product);
  Def* lost = b.fadd(minus(product, minus(sum, added)), minus(z, added));
  Def* grew = b.alu(Op::ushr, {b.alu(Op::ixor, {sum, lost}), b.imm_int(31)});
  Def* odd = b.alu(Op::ior, {b.isub(sum, grew), b.imm_int(1)});
  return b.bcsel(b.alu(Op::flt, {b.imm_float(0), b.fabs(lost)}), odd, sum);
}

bool only_moves(Op op) { return op == Op::mov || op == Op::bcsel || is_vec(op); }

// The low bits of these results depend on the low bits of their operands alone.
bool ignores_high_bits(Op op) {
  using enum Op;
  return op == bcsel || op == iadd || op == isub || op == ineg || op == imul || op == inot ||
         op == iand || op == ior || op == ixor || op == ishl;
}

class Widener {
 public:
  Widener(const CompilerOptions& options, bool exact) : options_(options), exact_(exact) {}

  bool holds(unsigned bit_size) const {
    return has({BaseType::uint, static_cast<uint8_t>(bit_size)}) ||
           (bit_size == 16 && options_.has_float16);
  }

  bool lower(Alu& alu) {
    if (alu.num_components != 1 || alu.op == Op::mov || is_native(alu)) return false;
    Builder b(alu);
    Def* value = alu.info().is_conversion ? convert(b, alu) : compute(b, alu);
    if (!value) return false;
    Def* wide = value;
    if (is_narrow(alu.bit_size)) {
      if (alu.info().output_type.base == BaseType::float_) {
        b.exact = true;
        value = half_bits(b, value, rounds_toward_zero(b, alu));
      }
      value = narrowed(b, value, alu.bit_size);
    }
    if (may_contract(alu)) unrounded_[value] = wide;
    alu.replace_with(value);
    return true;
  }

 private:
  bool has(AluType type) const {
    if (type.bit_size == 8) return options_.has_int8;
    if (type.bit_size != 16) return true;
    return type.base == BaseType::float_ ? options_.has_float16 : options_.has_int16;
  }

  bool is_native(const Alu& alu) const {
    if (only_moves(alu.op)) return holds(alu.bit_size);
    for (unsigned i = 0; i < alu.num_srcs; ++i)
      if (!has({alu.info().input_types[i].base, alu.src[i].def->bit_size})) return false;
    return has({alu.info().output_type.base, alu.bit_size});
  }

  static bool rounds_toward_zero(Builder& b, const Alu& alu) {
    if (alu.op == Op::f2f16_rtz || alu.op == Op::f2f16_rtne) return alu.op == Op::f2f16_rtz;
    return b.shader().info.float_controls.format(16).rounding == Rounding::toward_zero;
  }

  // Between two such operations a half may keep its extra precision, as when they are fused.
  bool may_contract(const Alu& alu) const {
    return !exact_ && !alu.exact && alu.bit_size == 16 && !alu.info().is_conversion &&
           alu.info().output_type.base == BaseType::float_ &&
           alu.block->function->shader->info.float_controls == FloatControls{};
  }

  Def* compute(Builder& b, const Alu& alu) const {
    std::array<Def*, 4> srcs{};
    for (unsigned i = 0; i < alu.num_srcs; ++i) {
      const Scalar source = alu.src[i].scalar();
      const bool is_equality = alu.op == Op::ieq || alu.op == Op::ine;
      if (!is_narrow(source.def->bit_size))
        srcs[i] = b.channel(source);
      else if (may_contract(alu) && unrounded_.contains(source.def))
        srcs[i] = unrounded_.at(source.def);
      else if (ignores_high_bits(alu.op))
        srcs[i] = word_holding(b, source);
      else
        srcs[i] = widened(b, source, is_equality ? BaseType::uint : alu.info().input_types[i].base);
    }
    if (alu.op == Op::ishl || alu.op == Op::ishr || alu.op == Op::ushr)
      srcs[1] = b.iand_imm(srcs[1], alu.bit_size - 1);
    if (exact_ && alu.op == Op::ffma) return fused_halves(b, srcs[0], srcs[1], srcs[2]);
    return b.alu(alu.op, std::span(srcs.data(), alu.num_srcs));
  }

  // Null for the conversions that this pass leaves behind.
  static Def* convert(Builder& b, const Alu& alu) {
    const Scalar source = alu.src[0].scalar();
    const BaseType from = alu.info().input_types[0].base;
    const BaseType to = alu.info().output_type.base;
    const unsigned from_bits = source.def->bit_size;
    if ((alu.op == Op::u2u8 || alu.op == Op::u2u16) && from_bits == 32) return nullptr;
    if (alu.op == Op::u2u32 && chase_movs(source).def->kind == InstrKind::intrinsic) return nullptr;

    Def* value = is_narrow(from_bits) ? widened(b, source, from) : b.channel(source);
    const Op op = conversion_op({from, value->bit_size}, {to, std::max<uint8_t>(alu.bit_size, 32)});
    return op == Op::mov ? value : b.alu(op, {value});
  }

  const CompilerOptions& options_;
  bool exact_;
  std::unordered_map<const Def*, Def*> unrounded_;
};

}  // namespace

bool lower_bit_size(Shader& shader, const CompilerOptions& options, bool exact) {
  Widener widener(options, exact);
  // Phis come first, so that their users see a conversion; their sources last.
  std::vector<std::pair<Phi*, Phi*>> phis;
  const auto needs_word = [&](Phi& phi) {
    return phi.num_components == 1 && !widener.holds(phi.bit_size);
  };
  for (Phi* phi : collect_each<Phi>(shader, needs_word)) {
    Builder b(Cursor::after_phis(*phi->block));
    phis.emplace_back(phi, b.phi(*phi->block, 1, 32));
    phi->replace_uses(narrowed(b, phis.back().second, phi->bit_size));
  }
  const bool progress = rewrite_each<Alu>(shader, [&](Alu& alu) { return widener.lower(alu); });
  for (const auto& [phi, wide] : phis) {
    for (const Src& src : phi->srcs()) {
      Builder b(Cursor::before_jump(*src.pred));
      wide->add_src(b.arena(), src.pred, word_holding(b, {src.def}));
    }
    phi->remove();
  }
  return progress || !phis.empty();
}

}  // namespace caprock::nir
