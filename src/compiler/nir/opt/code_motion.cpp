// Global code motion in two halves: out of loops, then down to where a value is needed.

#include <algorithm>
#include <vector>

#include "compiler/nir/opt/effects.h"
#include "compiler/nir/opt/opt.h"

namespace caprock::nir {
namespace {

// Each hoisted value that the loop still reads holds a register throughout it.
constexpr unsigned kMaxHoistedLiveValues = 12;
constexpr unsigned kMaxDominatorSteps = 64;

bool is_inside(const Block& block, const Loop& loop) {
  return block.index >= loop.header()->index && block.index < loop.block_after()->index;
}

// Not worth a register of its own: a source modifier, a copy or a uniform operand.
bool is_free(const Instr& instr) { return issue_cost(instr) == 0; }

class Hoister {
 public:
  explicit Hoister(Function& function) : held_(function.num_defs) {}

  // Inner loops have already left their invariants in this one.
  bool hoist_from(Loop& loop) {
    bool progress = false;
    live_values_ = 0;
    for (Block* block = loop.header(); block != loop.block_after();) {
      for (Instr& instr : block->instrs) {
        if (!is_invariant(instr, loop) || !admit(instr, loop)) continue;
        move_instr(Cursor::before_node(loop), &instr);
        progress = true;
      }
      const bool inner_loop = block->next && block->next->cf_kind == CfKind::loop;
      block = inner_loop ? block->next->block_after() : next_block(block);
    }
    return progress;
  }

 private:
  static bool is_invariant(const Instr& instr, const Loop& loop) {
    return can_speculate(instr) && std::ranges::none_of(instr.srcs(), [&](const Src& src) {
             return is_inside(*src.def->parent().block, loop);
           });
  }

  // A hoisted operand that only `instr` reads hands its register on.
  bool admit(const Instr& instr, const Loop& loop) {
    unsigned freed = 0;
    for (const Src& src : instr.srcs())
      freed += held_[src.def->index] == &loop && src.def->has_one_use();
    const unsigned needed = is_free(instr) ? std::min(freed, 1U) : instr.num_components;
    if (needed > freed && live_values_ + needed - freed > kMaxHoistedLiveValues) return false;
    live_values_ += needed - freed;
    if (needed) held_[instr.index] = &loop;
    return true;
  }

  std::vector<const Loop*> held_;
  unsigned live_values_ = 0;
};

// Null if it is far above `a`, which keeps sinking linear.
Block* nearby_common_dominator(Block* a, const Block* b) {
  for (unsigned step = 0; step < kMaxDominatorSteps; ++step, a = a->imm_dom)
    if (a->dominates(*b)) return a;
  return nullptr;
}

// Goes backwards, so that users are in their final place before their operands move.
class Sinker {
 public:
  explicit Sinker(Function& function)
      : function_(function), rank_(function.num_defs), end_rank_(function.num_blocks) {}

  bool run() {
    for (Block& block : function_.blocks_reversed()) {
      if (!block.is_reachable()) continue;
      end_rank_[block.index] = new_rank(block.jump());
      for (Instr& instr : block.instrs.reversed()) {
        if (instr.kind == InstrKind::phi) break;
        if (instr.kind == InstrKind::jump) continue;
        if (!sink(instr)) rank_[instr.index] = new_rank(&instr);
      }
    }
    return progress_;
  }

 private:
  // Ranks grow towards the start. An instruction that moves joins the front of its user's rank.
  uint32_t new_rank(Instr* instr) {
    front_.push_back(instr);
    return front_.size() - 1;
  }

  static bool can_move(const Instr& instr) {
    if (const auto* intrinsic = instr.as<Intrinsic>())
      return intrinsic->can_reorder() && intrinsic->op != IntrinsicOp::load_barycentric_at_offset &&
             intrinsic->op != IntrinsicOp::load_barycentric_at_sample;
    return instr.kind == InstrKind::alu;
  }

  bool sink(Instr& instr) {
    Block* target = can_move(instr) ? latest_block(instr) : nullptr;
    if (!target || (target == instr.block && !prefers_its_user(instr))) return false;
    uint32_t rank = end_rank_[target->index];
    for (const Src& use : instr.uses()) {
      const Instr* user = use.parent_instr();
      if (user && user->block == target && user->kind != InstrKind::phi)
        rank = std::max(rank, rank_[user->index]);
    }
    if (target != instr.block || instr.next != front_[rank]) {
      move_instr(front_[rank] ? Cursor::before(*front_[rank]) : Cursor::end_of(*target), &instr);
      progress_ = true;
    }
    front_[rank] = &instr;
    rank_[instr.index] = rank;
    return true;
  }

  static Block* latest_block(const Instr& instr) {
    Block* home = instr.block;
    Block* latest = nullptr;
    for (const Src& use : instr.uses()) {
      Block* block = use.use_block();
      // Lanes that skip a branch must still hold what a derivative inside it reads.
      if (block == home || !block->is_reachable() ||
          (!use.is_if() && needs_neighbours(*use.parent_instr())))
        return home;
      latest = latest ? nearby_common_dominator(latest, block) : block;
      if (!latest) return home;
    }
    if (!latest) return nullptr;
    const Loop* own_loop = home->loop_depth ? home->enclosing_loop() : nullptr;
    const bool may_enter_loops = is_operand_only(instr);
    while (latest != home && ((own_loop && !is_inside(*latest, *own_loop)) ||
                              (latest->loop_depth > home->loop_depth && !may_enter_loops)))
      latest = latest->imm_dom;
    return latest;
  }

  // It becomes part of its user, so repeating it costs nothing.
  static bool is_operand_only(const Instr& instr) {
    const auto* alu = instr.as<Alu>();
    return is_free(instr) && !(alu && (is_vec(alu->op) || alu->op == Op::fsat));
  }

  Function& function_;
  std::vector<uint32_t> rank_;
  std::vector<uint32_t> end_rank_;
  std::vector<Instr*> front_;
  bool progress_ = false;
};

}  // namespace

bool hoist_loop_invariants(Function& function) {
  function.require(Metadata::cfg);
  Hoister hoister(function);
  bool progress = false;
  for (Block& block : function.blocks())
    if (Loop* loop = block.prev ? block.prev->as<Loop>() : nullptr)
      progress |= hoister.hoist_from(*loop);
  return progress;
}

bool sink_instructions(Function& function) {
  function.require(Metadata::dominance);
  return Sinker(function).run();
}

}  // namespace caprock::nir
