// Definitions, uses and phis.

#include "compiler/nir/validate/checks.h"

#ifndef NDEBUG

namespace caprock::nir::validator {
namespace {

class SsaChecker {
 public:
  SsaChecker(const Function& function, const std::vector<const Block*>& blocks,
             const Dominators& dominators, Report& report)
      : blocks_(blocks), dominators_(dominators), report_(report), values_(function.num_defs) {}

  bool check() {
    for (const Block* block : blocks_)
      if (!enter_definitions(*block)) return false;
    for (const Block* block : blocks_) check_sources(*block);
    if (!all_sources_exist_) return false;
    for (const Block* block : blocks_)
      for (const Instr* instr = block->instrs.first(); instr; instr = instr->next)
        check_use_list(*instr);
    return true;
  }

 private:
  struct Value {
    const Def* def = nullptr;
    uint32_t position = 0;
    uint32_t uses = 0;
  };

  bool exists(const Def* def) const {
    return def && def->index < values_.size() && values_[def->index].def == def;
  }
  bool exists(const Block* block) const {
    return block && block->index < blocks_.size() && blocks_[block->index] == block;
  }

  bool enter_definitions(const Block& block) {
    const Instr* previous = nullptr;
    for (const Instr* instr = block.instrs.first(); instr; previous = instr, instr = instr->next) {
      if (instr->block != &block || instr->prev != previous ||
          (!instr->next && instr != block.instrs.last())) {
        report_.error(rule::kCfg, at(block), "an instruction is linked wrongly into its block");
        return false;
      }
      if (instr->index >= values_.size() || values_[instr->index].def) {
        report_.error(rule::kSsaDominance, at(*instr), "the value has no number of its own");
        return false;
      }
      values_[instr->index] = {instr, ++positions_};
      if (instr->kind == InstrKind::jump && instr->next)
        report_.error(rule::kCfg, at(*instr), "a jump is not the end of its block");
      if (instr->kind == InstrKind::phi && previous && previous->kind != InstrKind::phi)
        report_.error(rule::kPhi, at(*instr), "a phi follows another kind of instruction");
    }
    return true;
  }

  void check_sources(const Block& block) {
    for (const Instr* instr = block.instrs.first(); instr; instr = instr->next) {
      const Phi* phi = instr->as<Phi>();
      const uint32_t position = phi ? UINT32_MAX : values_[instr->index].position;
      for (unsigned i = 0; i < instr->num_srcs; ++i) {
        const Src& src = instr->src[i];
        check_source(src, at(*instr), i, phi ? src.pred : &block, position);
        if (src.parent_instr() != instr)
          report_.error(rule::kUseList, at(*instr), "source {} names another user", i);
      }
      if (phi) check_phi(*phi);
    }
    if (const If* branch = block.next ? block.next->as<If>() : nullptr) {
      check_source(branch->condition, at(*branch), 0, &block, UINT32_MAX);
      if (branch->condition.parent_if() != branch)
        report_.error(rule::kUseList, at(*branch), "the condition names another user");
    }
  }

  void check_source(const Src& src, Place place, unsigned i, const Block* block,
                    uint32_t position) {
    if (!exists(src.def) || !src.def->num_components) {
      all_sources_exist_ = false;
      return report_.error(rule::kSsaDominance, place,
                           "source {} has no definition in the function", i);
    }
    Value& value = values_[src.def->index];
    ++value.uses;
    if (!src.link || *src.link != &src)
      report_.error(rule::kUseList, place, "source {} is not in its value's use list", i);

    const Block* home = src.def->parent().block;
    if (home == block ? value.position >= position
                      : exists(block) && !dominators_.dominates(*home, *block))
      report_.error(rule::kSsaDominance, place, "the definition of source {} does not dominate it",
                    i);
  }

  void check_phi(const Phi& phi) {
    if (awaited_by_.empty()) awaited_by_.resize(blocks_.size());
    for (const Block* pred : phi.block->predecessors) awaited_by_[pred->index] = &phi;
    if (phi.block->index == 0) report_.error(rule::kPhi, at(phi), "a function starts with a phi");
    for (unsigned i = 0; i < phi.num_srcs; ++i) {
      const Src& src = phi.src[i];
      if (exists(src.pred) && awaited_by_[src.pred->index] == &phi) {
        awaited_by_[src.pred->index] = nullptr;
      } else {
        report_.error(rule::kPhi, at(phi), "source {} is from no predecessor, or from one twice",
                      i);
      }
      if (!exists(src.def)) continue;
      report_.expect_equal(rule::kPhi, at(phi), phi.bit_size, src.def->bit_size,
                           "the bit size of source {} is wrong", i);
      report_.expect_equal(rule::kPhi, at(phi), phi.num_components, src.def->num_components,
                           "the component count of source {} is wrong", i);
    }
    for (const Block* pred : phi.block->predecessors)
      if (awaited_by_[pred->index] == &phi)
        report_.error(rule::kPhi, at(phi), "there is no source for predecessor b{}", pred->index);
  }

  bool is_live_use(const Src& use) const {
    if (const Instr* user = use.parent_instr())
      return exists(user) && &use >= user->src && &use < user->src + user->num_srcs;
    const If* branch = use.parent_if();
    return branch && exists(branch->block_before()) && branch->block_before()->next == branch;
  }

  void check_use_list(const Instr& instr) {
    const uint32_t uses = values_[instr.index].uses;
    uint32_t listed = 0;
    for (const Src* use = instr.first_use; use && listed <= uses; use = use->next_use, ++listed) {
      if (use->def != &instr || !is_live_use(*use)) {
        return report_.error(rule::kUseList, at(instr),
                             "the use list holds a source that was removed or reads another value");
      }
    }
    report_.expect_equal(rule::kUseList, at(instr), uses, listed, "the use list's length is wrong");
  }

  const std::vector<const Block*>& blocks_;
  const Dominators& dominators_;
  Report& report_;
  std::vector<Value> values_;           // By Def::index.
  std::vector<const Phi*> awaited_by_;  // By block: the phi that still needs a source from it.
  uint32_t positions_ = 0;
  bool all_sources_exist_ = true;
};

}  // namespace

bool check_ssa(const Function& function, const std::vector<const Block*>& blocks,
               const Dominators& dominators, Report& report) {
  return SsaChecker(function, blocks, dominators, report).check();
}

}  // namespace caprock::nir::validator

#endif
