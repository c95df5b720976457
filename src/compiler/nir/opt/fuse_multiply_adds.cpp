#include <optional>

#include "compiler/nir/builder.h"
#include "compiler/nir/opt/opt.h"

namespace caprock::nir {
namespace {

// A product with more sums than this stays, which bounds the search of its uses.
constexpr unsigned kMaxSums = 16;

Alu* inexact_alu(Def* value, Op op) {
  Alu* alu = value && value->num_components == 1 ? value->as<Alu>() : nullptr;
  return alu && alu->op == op && !alu->exact ? alu : nullptr;
}

// How many sums use `value`, negated or not; more than kMaxSums if anything else does.
unsigned count_sums(const Def& value, bool through_negation = true) {
  unsigned sums = 0;
  for (const Src& use : value.uses()) {
    const Alu* negation = through_negation ? inexact_alu(use.parent_instr(), Op::fneg) : nullptr;
    if (negation)
      sums += count_sums(*negation, false);
    else
      sums += inexact_alu(use.parent_instr(), Op::fadd) ? 1 : kMaxSums + 1;
    if (sums > kMaxSums) break;
  }
  return sums;
}

struct Candidate {
  Alu* product;
  Alu* negation;
  unsigned sums;
};

std::optional<Candidate> candidate_in(const Src& addend) {
  Alu* negation = inexact_alu(addend.def, Op::fneg);
  Alu* product = inexact_alu(negation ? negation->src[0].def : addend.def, Op::fmul);
  const unsigned sums = product ? count_sums(*product) : kMaxSums + 1;
  if (sums > kMaxSums) return std::nullopt;
  return Candidate{product, negation, sums};
}

bool is_rare_constant(const Src& src) {
  return src.def->kind == InstrKind::load_const && src.def->has_one_use();
}

bool fuse(Alu& sum, const CompilerOptions& options) {
  if (sum.src[0].def == sum.src[1].def) return false;
  const std::optional<Candidate> first = candidate_in(sum.src[0]);
  const std::optional<Candidate> second = candidate_in(sum.src[1]);
  if (!first && !second) return false;
  const bool takes_second = second && (!first || second->sums <= first->sums);
  const auto [product, negation, sums] = takes_second ? *second : *first;
  const Src& addend = sum.src[takes_second ? 0 : 1];
  if (options.ffma_needs_registers && is_rare_constant(addend) && is_rare_constant(product->src[1]))
    return false;

  Builder b(sum);
  Scalar factor = product->src[0].scalar();
  if (negation) factor = {b.scalar_alu(Op::fneg, {factor})};
  sum.replace_with(b.scalar_alu(Op::ffma, {factor, product->src[1].scalar(), addend.scalar()}));
  for (Alu* operand : {negation, product})
    if (operand && operand->is_unused()) operand->remove();
  return true;
}

}  // namespace

bool fuse_multiply_adds(Function& function, const OptSettings& settings) {
  if (settings.exact) return false;
  bool progress = false;
  for (Block& block : function.blocks()) {
    for (Instr& instr : block.instrs) {
      Alu* sum = inexact_alu(&instr, Op::fadd);
      if (sum && settings.options.alu_ops.has(Op::ffma, sum->bit_size))
        progress |= fuse(*sum, settings.options);
    }
  }
  return progress;
}

}  // namespace caprock::nir
