// Marks from the side effects backwards, through sources and through the control flow that decides
// whether marked code runs, and removes the rest.

#include <vector>

#include "compiler/nir/control_flow.h"
#include "compiler/nir/opt/opt.h"

namespace caprock::nir {
namespace {

bool has_side_effect(const Instr& instr) {
  switch (instr.kind) {
    case InstrKind::intrinsic: {
      const Intrinsic& intrinsic = *instr.as<Intrinsic>();
      return !intrinsic.info().can_eliminate ||
             (intrinsic.has(Index::access) && has_any(intrinsic.access(), Access::volatile_));
    }
    case InstrKind::jump: return instr.as<Jump>()->jump >= JumpKind::return_;
    default: return instr.kind == InstrKind::call;
  }
}

class DeadCode {
 public:
  explicit DeadCode(Function& function)
      : function_(function), states_(function.num_defs), live_nodes_(function.num_blocks) {}

  // One backward scan finds nearly everything; the worklist takes what back edges reach late.
  bool run() {
    for (Block& block : function_.blocks_reversed()) scan(block);
    while (!late_.empty()) {
      Instr& instr = *late_.back();
      late_.pop_back();
      mark_operands(instr);
      mark_enclosing_nodes(*instr.block);
    }

    bool progress = false;
    for (Instr* instr : passed_) {
      if (states_[instr->index] == State::live) continue;
      instr->remove();
      progress = true;
    }
    return remove_dead_nodes() || progress;
  }

 private:
  enum class State : uint8_t { unseen, passed, live };

  void scan(Block& block) {
    bool any_live = false;
    for (Instr* instr = block.instrs.last(); instr; instr = instr->prev) {
      if (states_[instr->index] == State::live || has_side_effect(*instr)) {
        states_[instr->index] = State::live;
        mark_operands(*instr);
        any_live = true;
      } else if (instr->kind != InstrKind::jump) {
        states_[instr->index] = State::passed;
        passed_.push_back(instr);
      }
    }
    if (any_live) mark_enclosing_nodes(block);
  }

  void mark(Def& def) {
    if (states_[def.index] == State::passed) late_.push_back(&def.parent());
    states_[def.index] = State::live;
  }

  void mark_operands(const Instr& instr) {
    for (const Src& src : instr.srcs()) mark(*src.def);
    if (instr.kind == InstrKind::phi)
      for (const Src& src : instr.srcs()) mark_enclosing_nodes(*src.pred);
  }

  // A live loop needs its jumps, and so the ifs around them.
  void mark_enclosing_nodes(const Block& block) {
    for (CfNode* node = block.parent; node && mark_node(*node); node = node->parent) {
      const auto* loop = node->as<Loop>();
      if (!loop) continue;
      for (const Block* target : {loop->header(), loop->block_after()})
        for (const Block* pred : target->predecessors)
          if (pred->index >= loop->header()->index)
            for (CfNode* inner = pred->parent; mark_node(*inner);) inner = inner->parent;
    }
  }

  bool mark_node(CfNode& node) {
    uint8_t& live = live_nodes_[node.block_after()->index];
    if (live) return false;
    live = 1;
    if (auto* branch = node.as<If>()) mark(*branch->condition.def);
    return true;
  }

  bool remove_dead_nodes() {
    std::vector<CfNode*> dead;
    for (Block* block = function_.start_block(); block;) {
      CfNode* node = block->next;
      const bool is_dead = node && !live_nodes_[node->block_after()->index];
      if (is_dead) dead.push_back(node);
      block = is_dead ? node->block_after() : next_block(block);
    }
    for (CfNode* node : dead) remove_node(*node);
    return !dead.empty();
  }

  Function& function_;
  std::vector<State> states_;
  std::vector<uint8_t> live_nodes_;  // By the block after each.
  std::vector<Instr*> passed_;
  std::vector<Instr*> late_;
};

}  // namespace

bool eliminate_dead_code(Function& function) {
  function.require(Metadata::cfg);
  return DeadCode(function).run();
}

}  // namespace caprock::nir
