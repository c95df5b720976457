// Rewrites that merge an instruction with the one that defines a source.

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "gallium/drivers/r600/sb/builder.h"
#include "gallium/drivers/r600/sb/passes.h"

namespace caprock::r600::sb {
namespace {

constexpr unsigned kMaxBooleanDepth = 3;

struct Comparison {
  // Not for an ordering of floats, which NaN fails both ways.
  std::optional<Comparison> negated() const {
    if (condition == Condition::e) return Comparison{Condition::ne, type, a, b};
    if (condition == Condition::ne) return Comparison{Condition::e, type, a, b};
    if (type == AluType::float_) return std::nullopt;
    return Comparison{condition == Condition::gt ? Condition::ge : Condition::gt, type, b, a};
  }

  Condition condition;
  AluType type;
  Operand a;
  Operand b;
};

class Peephole {
 public:
  explicit Peephole(Shader& shader) : shader_(shader) {}

  bool run() {
    for (Block* block : shader_.blocks)
      for (Instr& instr : block->instrs)
        if (instr.kind == InstrKind::alu) visit(instr);
    return progress_;
  }

 private:
  void visit(Instr& instr) {
    const AluInfo& info = instr.info();
    if (info.family == AluFamily::select) return fuse_select(instr);
    if (info.condition != Condition::none) return fuse_test(instr);
    switch (instr.op) {
      case AluOp::mov: return fold_into_definition(instr);
      case AluOp::add: return fuse_multiply(instr);
      case AluOp::muladd_ieee: return negate_addend(instr);
      case AluOp::and_int: return fuse_and(instr);
      case AluOp::not_int: return fuse_not(instr);
      case AluOp::trunc: return drop_rounding(instr);
      case AluOp::interp_xy:
      case AluOp::interp_zw: return narrow_interpolation(instr);
      default: return;
    }
  }

  // Counts may only grow too large, which costs a rewrite and never allows a wrong one.
  void become(Instr& instr, AluOp op, Operand a, Operand b = {}, Operand c = {}) {
    const Operand sources[] = {a, b, c};
    for (const Operand& source : instr.srcs())
      if (source.is_value()) --shader_.values[source.id].uses;
    instr.op = op;
    instr.num_srcs = source_count(op);
    std::ranges::copy(sources, instr.src);
    for (const Operand& source : instr.srcs())
      if (source.is_value()) ++shader_.values[source.id].uses;
    progress_ = true;
  }

  // The definition of an operand that has no modifiers.
  Instr* plain_def(const Operand& operand) const {
    Instr* def = operand.has_modifiers() ? nullptr : shader_.def_of(operand);
    return def && def->kind == InstrKind::alu && !def->clamp && !def->omod ? def : nullptr;
  }

  Instr* sole_def(const Operand& operand) const {
    Instr* def = shader_.def_of(operand);
    return def && shader_.values[operand.id].uses == 1 && is_pure(*def) ? def : nullptr;
  }

  bool is_boolean(const Operand& operand, unsigned depth = 0) const {
    const Instr* def = plain_def(operand);
    if (!def || depth > kMaxBooleanDepth) return false;
    if (def->op == AluOp::not_int) return is_boolean(def->src[0], depth + 1);
    if (def->op == AluOp::and_int || def->op == AluOp::or_int || def->op == AluOp::xor_int)
      return is_boolean(def->src[0], depth + 1) && is_boolean(def->src[1], depth + 1);
    return def->is(AluFamily::set);
  }

  // The comparison under which an operand is not zero.
  std::optional<Comparison> comparison_of(const Operand& operand) const {
    const Instr* def = plain_def(operand);
    if (!def) return std::nullopt;
    if (def->is(AluFamily::set) || def->is(AluFamily::set_float))
      return Comparison{def->info().condition, def->info().source_type, def->src[0], def->src[1]};
    if (def->op == AluOp::not_int && is_boolean(def->src[0]))
      return Comparison{Condition::e, AluType::int_, def->src[0], Operand::literal(0)};
    return std::nullopt;
  }

  void compare(Instr& instr, AluFamily family, const Comparison& comparison) {
    if (const auto op = find_comparison(family, comparison.condition, comparison.type))
      become(instr, *op, comparison.a, comparison.b);
  }

  // A branch, kill or comparison that tests another comparison's result against zero.
  void fuse_test(Instr& instr) {
    for (AluOp before = AluOp::nop; before != instr.op;) {
      before = instr.op;
      const AluInfo& info = instr.info();
      const bool tests_zero = info.condition == Condition::e || info.condition == Condition::ne;
      if (!tests_zero || info.source_type != AluType::int_ || !instr.src[1].is_literal(0)) return;
      std::optional<Comparison> comparison = comparison_of(instr.src[0]);
      if (comparison && info.condition == Condition::e) comparison = comparison->negated();
      if (comparison) compare(instr, info.family, *comparison);
    }
  }

  // A selection can compare its first source with zero itself.
  void fuse_select(Instr& instr) {
    for (unsigned round = 0; round < 2 && instr.op == AluOp::cnde_int; ++round) {
      const std::optional<Comparison> comparison = comparison_of(instr.src[0]);
      if (!comparison) return;
      const Operand if_true = instr.src[2];
      const Operand if_false = instr.src[1];
      if (comparison->type == AluType::float_ && if_true.is_literal(kFloatOne) &&
          if_false.is_literal(0))
        return compare(instr, AluFamily::set_float, *comparison);
      select_by_sign(instr, *comparison, if_true, if_false);
    }
  }

  void select_by_sign(Instr& instr, Comparison comparison, Operand if_true, Operand if_false) {
    const bool orders =
        comparison.condition == Condition::gt || comparison.condition == Condition::ge;
    if (orders && comparison.type == AluType::uint) return;
    if (comparison.a.is_literal(0) && comparison.type == AluType::float_) {
      comparison = {comparison.condition, comparison.type, -comparison.b, comparison.a};
    } else if (comparison.a.is_literal(0) || comparison.condition == Condition::ne) {
      comparison = *comparison.negated();
      std::swap(if_true, if_false);
    }
    if (!comparison.b.is_literal(0)) return;
    if (!orders) comparison.a.abs = false;
    const auto op = find_comparison(AluFamily::select, comparison.condition, comparison.type);
    if (!op || comparison.a.abs) return;
    if (comparison.type == AluType::float_) {
      if_true = with_negation(if_true);
      if_false = with_negation(if_false);
    }
    become(instr, *op, comparison.a, if_true, if_false);
  }

  Operand with_negation(const Operand& operand) const {
    const Instr* def = plain_def(operand);
    return def && def->is_copy() && !def->src[0].abs ? def->src[0] : operand;
  }

  void fuse_not(Instr& instr) {
    const Instr* def = plain_def(instr.src[0]);
    if (!def || !def->is(AluFamily::set)) return;
    if (const auto opposite = comparison_of(instr.src[0])->negated())
      compare(instr, AluFamily::set, *opposite);
  }

  void fuse_and(Instr& instr) {
    const Instr* def = plain_def(instr.src[0]);
    const Operand mask = instr.src[1];
    if (!def || !mask.is_literal()) return;
    if (def->is(AluFamily::set) && mask.id == kFloatOne)
      return compare(instr, AluFamily::set_float, *comparison_of(instr.src[0]));
    const bool is_field = mask.id != ~0U && std::has_single_bit(mask.id + 1);
    if (is_field && def->op == AluOp::lshr_int)
      become(instr, AluOp::bfe_uint, def->src[0], def->src[1],
             Operand::literal(std::popcount(mask.id)));
  }

  // MULADD_IEEE rounds the product, so this changes no bit.
  void fuse_multiply(Instr& instr) {
    if (instr.omod || instr.src[0].abs || instr.src[1].abs) return;
    for (unsigned i = 0; i < 2; ++i) {
      const Operand product = instr.src[i];
      const Instr* def = sole_def(product);
      if (!def || def->clamp || def->omod || def->block->loop_depth < instr.block->loop_depth)
        continue;
      if ((def->op != AluOp::mul_ieee && def->op != AluOp::mul) || def->src[0].abs ||
          def->src[1].abs)
        continue;
      become(instr, def->op == AluOp::mul ? AluOp::muladd : AluOp::muladd_ieee,
             def->src[0].modified(false, product.neg), def->src[1], instr.src[1 - i]);
      return negate_addend(instr);
    }
  }

  // A dot product cannot negate what one slot passes to the next.
  void negate_addend(Instr& instr) {
    Instr* def = instr.src[2].neg ? sole_def(instr.src[2]) : nullptr;
    if (!def || def->op != AluOp::mul_ieee || !negate(*def)) return;
    instr.src[2].neg = false;
    progress_ = true;
  }

  // A MOV that only negates or clamps can leave that to the instruction before it.
  void fold_into_definition(Instr& instr) {
    Operand& source = instr.src[0];
    if (!is_pure(instr) || instr.omod || source.abs || !(source.neg || instr.clamp)) return;
    Instr* def = sole_def(source);
    if (!def || def->num_dsts != 1 || def->info().result_type != AluType::float_) return;
    if (is_interpolation(def->op) || (source.neg && !negate(*def))) return;
    def->clamp |= std::exchange(instr.clamp, false);
    source.neg = false;
    progress_ = true;
  }

  bool negate(Instr& def) const {
    // The sign of a sum that is zero would change.
    const bool adds = def.op == AluOp::add || def.op == AluOp::muladd_ieee;
    if (def.clamp || !(def.op == AluOp::mul_ieee || (adds && !shader_.safe_math))) return false;
    def.src[0] = -def.src[0];
    if (adds) def.src[def.num_srcs - 1] = -def.src[def.num_srcs - 1];
    return true;
  }

  void drop_rounding(Instr& instr) {
    using enum AluOp;
    const Instr* def = shader_.def_of(instr.src[0]);
    if (!def || def->omod) return;
    for (AluOp whole : {trunc, floor, ceil, rndne, int_to_flt, uint_to_flt})
      if (def->is(whole)) return become(instr, mov, instr.src[0]);
  }

  // The first of two components takes half the slots on its own.
  void narrow_interpolation(Instr& instr) {
    if (instr.dst[1] != kNoValue) return;
    instr.op = instr.op == AluOp::interp_xy ? AluOp::interp_x : AluOp::interp_z;
    instr.num_dsts = 1;
    progress_ = true;
  }

  Shader& shader_;
  bool progress_ = false;
};

}  // namespace

bool peephole(Shader& shader) { return Peephole(shader).run(); }

}  // namespace caprock::r600::sb
