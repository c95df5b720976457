#include <optional>

#include "compiler/nir/builder.h"
#include "compiler/nir/opt/opt.h"

namespace caprock::nir {
namespace {

// A product with more sums than this stays, which bounds the search of its uses.
constexpr unsigned kMaxSums = 16;
constexpr size_t kMaxChain = 8;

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

Def* multiply_add(Builder& b, const Alu& product, bool negated, Scalar addend) {
  Scalar factor = product.src[0].scalar();
  if (negated) factor = {b.scalar_alu(Op::fneg, {factor})};
  return b.scalar_alu(Op::ffma, {factor, product.src[1].scalar(), addend});
}

bool is_rare_constant(const Src& src) {
  return src.def->kind == InstrKind::load_const && src.def->has_one_use();
}

// The multiply-adds of a dot product with a single use, outermost first, then its product.
using Chain = InlineVector<Alu*, kMaxChain>;

Chain chain_of(Def* value, const Block& block) {
  Chain chain;
  while (!chain.full() && value->has_one_use() && value->parent().block == &block) {
    if (Alu* product = inexact_alu(value, Op::fmul)) {
      chain.push_back(product);
      return chain;
    }
    Alu* link = inexact_alu(value, Op::ffma);
    if (!link) break;
    chain.push_back(link);
    value = link->src[2].def;
  }
  return {};
}

// (a * b + c * d) + e is a * b + (c * d + e), which fuses the product at the far end too.
bool extend_chain(Alu& sum, unsigned side) {
  Alu* negation = inexact_alu(sum.src[side].def, Op::fneg);
  if (negation && !negation->has_one_use()) return false;
  const Chain chain = chain_of(negation ? negation->src[0].def : sum.src[side].def, *sum.block);
  if (chain.size() < 2) return false;

  Builder b(sum);
  Scalar total = sum.src[1 - side].scalar();
  for (size_t i = chain.size(); i-- > 0;) total = {multiply_add(b, *chain[i], negation, total)};
  sum.replace_with(total.def);
  if (negation) negation->remove();
  for (Alu* link : chain) link->remove();
  return true;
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
  sum.replace_with(multiply_add(b, *product, negation, addend.scalar()));
  for (Alu* operand : {negation, product})
    if (operand && operand->is_unused()) operand->remove();
  return true;
}

}  // namespace

bool fuse_multiply_adds(Function& function, const OptSettings& settings) {
  if (settings.exact) return false;
  const bool reassociates = !function.shader->info.float_controls.signed_zero_inf_nan_preserve;
  bool progress = false;
  for (Block& block : function.blocks()) {
    for (Instr& instr : block.instrs) {
      Alu* sum = inexact_alu(&instr, Op::fadd);
      if (sum && settings.options.alu_ops.has(Op::ffma, sum->bit_size))
        progress |= fuse(*sum, settings.options) ||
                    (reassociates && (extend_chain(*sum, 1) || extend_chain(*sum, 0)));
    }
  }
  return progress;
}

}  // namespace caprock::nir
