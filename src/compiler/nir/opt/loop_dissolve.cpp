#include "compiler/nir/opt/loop_dissolve.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"

namespace caprock::nir {
namespace {

// Those of the loop itself, not of loops inside it.
std::vector<Block*> break_blocks(const Loop& loop) {
  std::vector<Block*> blocks;
  for (Block* block = loop.header(); block != loop.block_after();) {
    if (block->jump()) blocks.push_back(block);
    const bool nested = block->next && block->next->cf_kind == CfKind::loop;
    block = nested ? block->next->block_after() : next_block(block);
  }
  return blocks;
}

// Structured control flow has no way to skip ahead, so what follows an if that breaks either moves
// into its other branch, or under a new if that tests whether a break was taken.
class BreakRemover {
 public:
  explicit BreakRemover(Loop& loop) : loop_(loop), b_(Cursor::before_node(loop)) {
    const std::vector<Block*> breaks = break_blocks(loop);
    stayed_ = breaks.size() > 1 ? b_.imm_bool(false) : nullptr;
    Def* left = breaks.size() > 1 ? b_.imm_bool(true) : nullptr;
    for (Block* block : breaks) {
      at_break_[block->jump()] = {left};
      for (CfNode* node = block->parent; node != &loop && has_break_.insert(node).second;)
        node = node->parent;
    }
    for (Phi& phi : loop.block_after()->phis()) {
      ++exit_size_;
      for (const Src& src : phi.srcs()) at_break_[src.pred->jump()].push_back(src.def);
    }
  }

  // Returns the values of the phis after the loop.
  std::vector<Def*> run() {
    const Ending ending = lower(loop_.body, take_break(loop_.body));
    return {ending.begin() + 1, ending.end()};
  }

 private:
  // What holds at the end of a list: whether a break was taken; if so, the values of the phis after
  // the loop; if not, those of the phis after the list. Null is any value.
  using Ending = std::vector<Def*>;

  Ending take_break(CfList& list) {
    Jump* jump = list.last_block()->jump();
    jump->remove();
    return at_break_[jump];
  }

  // `ending` is what holds if the list runs to its end. Going backwards, each move is short.
  Ending lower(CfList& list, Ending ending) {
    for (CfNode* node = list.last(); node; node = node->prev) {
      if (!has_break_.erase(node)) continue;
      If& branch = *node->as<If>();
      const bool leaves =
          branch.then_list.last_block()->jump() || branch.else_list.last_block()->jump();
      ending = leaves ? nest_rest(branch, std::move(ending)) : guard_rest(branch, ending);
    }
    return ending;
  }

  static void move_rest(If& after, CfList& into) {
    const CfList rest =
        extract_list(Cursor::after_node(after), Cursor::end_of(*list_of(after).last_block()));
    insert_list(Cursor::end_of(*into.last_block()), rest);
  }

  Ending nest_rest(If& branch, Ending ending) {
    const bool then_leaves = branch.then_list.last_block()->jump() != nullptr;
    CfList& leaving = then_leaves ? branch.then_list : branch.else_list;
    CfList& staying = then_leaves ? branch.else_list : branch.then_list;
    move_rest(branch, staying);
    const Ending left = lower(leaving, take_break(leaving));
    const Ending stayed = lower(staying, std::move(ending));
    return then_leaves ? merge(branch, left, stayed) : merge(branch, stayed, left);
  }

  Ending guard_rest(If& branch, const Ending& ending) {
    std::vector<Phi*> phis;
    for (Phi& phi : branch.block_after()->phis()) phis.push_back(&phi);
    const auto lower_branch = [&](CfList& list) {
      Ending through(exit_size_);
      through[0] = stayed_;
      for (Phi* phi : phis) {
        Src& src = *phi->src_from(list.last_block());
        through.push_back(src.def);
        phi->remove_src(src);
      }
      return lower(list, std::move(through));
    };
    const Ending of_then = lower_branch(branch.then_list);
    const Ending of_else = lower_branch(branch.else_list);
    Ending merged = merge(branch, of_then, of_else, phis);
    merged.resize(exit_size_);

    If* guard = b_.function().make_if();
    guard->condition.set(merged[0]);
    insert_node(Cursor::after_node(branch), guard);
    move_rest(*guard, guard->else_list);
    return merge(*guard, merged, ending);
  }

  // `phis`, which have no sources, take the values that follow those of the exit.
  Ending merge(If& branch, Ending of_then, Ending of_else, const std::vector<Phi*>& phis = {}) {
    Ending merged(std::max(of_then.size(), of_else.size()));
    of_then.resize(merged.size());
    of_else.resize(merged.size());
    for (size_t i = 0; i < merged.size(); ++i) {
      Phi* phi = i >= exit_size_ && !phis.empty() ? phis[i - exit_size_] : nullptr;
      merged[i] = of_then[i];
      if (!phi && of_then[i] == of_else[i]) continue;
      const Def& like = phi ? *phi : of_then[i] ? *of_then[i] : *of_else[i];
      if (!phi) phi = b_.phi(*branch.block_after(), like.num_components, like.bit_size);
      const auto add_source = [&](const CfList& list, Def* value) {
        b_.cursor = Cursor::end_of(*list.last_block());
        phi->add_src(b_.arena(), list.last_block(),
                     value ? value : b_.undef(like.num_components, like.bit_size));
      };
      add_source(branch.then_list, of_then[i]);
      add_source(branch.else_list, of_else[i]);
      merged[i] = phi;
    }
    return merged;
  }

  Loop& loop_;
  Builder b_;
  Def* stayed_ = nullptr;
  size_t exit_size_ = 1;
  std::unordered_map<const Jump*, Ending> at_break_;
  std::unordered_set<const CfNode*> has_break_;
};

// Pointers cannot go through phis, and constants should not.
bool is_better_copied(const Instr& instr) {
  return instr.kind == InstrKind::deref || instr.kind == InstrKind::load_const ||
         instr.kind == InstrKind::undef;
}

}  // namespace

void close_loop(Loop& loop, Cloner& cloner) {
  std::vector<Block*> blocks;
  for (Block& block : blocks_in(loop)) {
    blocks.push_back(&block);
    for (Phi& phi : block.phis())
      if (phi.num_srcs == 1) phi.replace_with(phi.src[0].def);
  }
  // Block numbers are renewed anyway, so a mark can stand in for them.
  constexpr uint32_t kInside = UINT32_MAX;
  loop.function->invalidate(Metadata::all);
  for (Block* block : blocks) block->index = kInside;

  const std::vector<Block*> breaks = break_blocks(loop);
  Block& after = *loop.block_after();
  Builder b(Cursor::after_phis(after));
  // Backwards, because a copied instruction takes its sources outside.
  for (size_t i = blocks.size(); i-- > 0;) {
    for (Instr& instr : blocks[i]->instrs.reversed()) {
      Instr* outside = nullptr;
      for (Src& use : instr.uses()) {
        if (use.use_block()->index == kInside) continue;
        if (!outside && is_better_copied(instr)) {
          outside = cloner.clone_instr(instr);
          cloner.reset();
          insert_instr(Cursor::after_phis(after), outside);
        } else if (!outside) {
          Phi* phi = b.phi(after, instr.num_components, instr.bit_size);
          for (Block* exit : breaks) phi->add_src(b.arena(), exit, &instr);
          outside = phi;
        }
        use.set(outside);
      }
    }
  }
  for (Block* block : blocks) block->index = 0;
}

void dissolve_loop(Loop& loop) {
  const std::vector<Def*> values = BreakRemover(loop).run();
  size_t next = 0;
  for (Phi& phi : loop.block_after()->phis()) phi.replace_with(values[next++]);
  insert_list(Cursor::before_node(loop), extract_list(loop.body));
  remove_node(loop);
}

}  // namespace caprock::nir
