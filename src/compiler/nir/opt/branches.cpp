// The normal form of control flow: an if's first branch is not empty, a branch that jumps is the
// first and the second is empty, no loop ends in a continue, and every loop can repeat.

#include <vector>

#include "compiler/nir/builder.h"
#include "compiler/nir/control_flow.h"
#include "compiler/nir/opt/dead_cf.h"
#include "compiler/nir/opt/effects.h"
#include "compiler/nir/opt/opt.h"

namespace caprock::nir {
namespace {

// What an outer if may compute before an inner one that is merged with it.
constexpr unsigned kMaxSpeculatedCost = 4;

bool is_empty(const CfList& list) {
  return list.is_single_block() && list.first_block()->instrs.empty();
}

bool jumps(const CfList& list) { return list.last_block()->jump() != nullptr; }

Def* negated_operand(Def* condition) {
  const auto* alu = condition->as<Alu>();
  const bool negates = alu && alu->op == Op::inot && alu->src[0].def->num_components == 1;
  return negates ? alu->src[0].def : nullptr;
}

void invert(If& branch) {
  Def* opposite = negated_operand(branch.condition.def);
  if (!opposite) opposite = Builder(Cursor::before_node(branch)).inot(branch.condition.def);
  branch.condition.set(opposite);
  swap_branches(branch);
}

bool order_branches(If& branch) {
  const CfList& first = branch.then_list;
  const CfList& second = branch.else_list;
  bool swaps = false;
  if (jumps(first) != jumps(second))
    swaps = jumps(second);
  else if (is_empty(first) != is_empty(second))
    swaps = is_empty(first);
  else
    swaps = negated_operand(branch.condition.def) != nullptr;
  if (swaps) invert(branch);
  return swaps;
}

// `if (c) { break; } else { B }` is `if (c) { break; } B`.
bool unnest_else(If& branch) {
  if (!jumps(branch.then_list) || jumps(branch.else_list) || is_empty(branch.else_list))
    return false;
  for (Phi& phi : branch.block_after()->phis()) phi.replace_with(phi.src[0].def);
  const CfList rest = extract_list(branch.else_list);
  insert_list(Cursor::after_node(branch), rest);
  return true;
}

// `if (c) { A; break; } else { B; break; }` is `if (c) { A } else { B } break;`.
bool merge_jumps(If& branch) {
  Block& first = *branch.then_list.last_block();
  Block& second = *branch.else_list.last_block();
  Block& after = *branch.block_after();
  if (!first.jump() || !second.jump() || first.jump()->jump != second.jump()->jump) return false;
  if (after.next || !after.instrs.empty()) return false;
  Block& target = *tree_successors(first)[0];
  const JumpKind kind = first.jump()->jump;
  first.jump()->remove();
  second.jump()->remove();
  Builder b(Cursor::end_of(after));
  b.jump(kind);
  for (Phi& phi : target.phis()) {
    Def* merged = b.if_phi(phi.src_from(&first)->def, phi.src_from(&second)->def);
    phi.remove_src(*phi.src_from(&first));
    phi.remove_src(*phi.src_from(&second));
    if (Src* unreachable = phi.src_from(&after)) phi.remove_src(*unreachable);
    phi.add_src(b.arena(), &after, merged);
  }
  return true;
}

// The inner if of `if (a) { cheap; if (b) { ... } }`, where both ways of skipping it agree.
If* sole_inner_if(const If& outer) {
  const Block& head = *outer.then_list.first_block();
  const Block& tail = *outer.then_list.last_block();
  If* inner = head.next && head.next->next == &tail ? head.next->as<If>() : nullptr;
  if (!inner || !is_empty(outer.else_list) || !is_empty(inner->else_list)) return nullptr;
  if (outer.control == SelectionControl::dont_flatten || Cursor::after_node(*inner).next())
    return nullptr;
  unsigned cost = 0;
  for (const Instr& instr : head.instrs) {
    cost += issue_cost(instr);
    if (!can_speculate(instr) || cost > kMaxSpeculatedCost) return nullptr;
  }
  for (const Phi& phi : outer.block_after()->phis()) {
    Def* entered = phi.src_from(&tail)->def;
    if (entered->parent().block == &tail)
      entered = entered->as<Phi>()->src_from(inner->else_list.last_block())->def;
    if (entered != phi.src_from(outer.else_list.last_block())->def) return nullptr;
  }
  return inner;
}

bool merge_nested(If& outer) {
  If* inner = sole_inner_if(outer);
  if (!inner) return false;
  Builder b(Cursor::before_node(outer));
  for (Instr& instr : outer.then_list.first_block()->instrs) move_instr(b.cursor, &instr);
  outer.condition.set(b.iand(outer.condition.def, inner->condition.def));
  replace_with_branch(*inner, true);
  return true;
}

// `if (c) { A } else { B } if (c) { C } else { D }` is `if (c) { A C } else { B D }`.
bool merge_with_previous(If& second) {
  Block& between = *second.block_before();
  If* first = between.prev ? between.prev->as<If>() : nullptr;
  if (!first || first->condition.def != second.condition.def || !between.instrs.empty())
    return false;
  for (const If* branch : {first, &second})
    if (jumps(branch->then_list) || jumps(branch->else_list)) return false;

  struct Merged {
    Phi* phi;
    Def* from_then;
    Def* from_else;
  };
  std::vector<Merged> phis;
  for (Phi& phi : second.block_after()->phis())
    phis.push_back({&phi, phi.src_from(second.then_list.last_block())->def,
                    phi.src_from(second.else_list.last_block())->def});
  insert_list(Cursor::end_of(*first->then_list.last_block()), extract_list(second.then_list));
  insert_list(Cursor::end_of(*first->else_list.last_block()), extract_list(second.else_list));
  for (const Merged& merged : phis) {
    move_instr(Cursor::end_of(between), merged.phi);
    merged.phi->src[0].pred = first->then_list.last_block();
    merged.phi->src[0].set(merged.from_then);
    merged.phi->src[1].pred = first->else_list.last_block();
    merged.phi->src[1].set(merged.from_else);
  }
  remove_node(second);
  return true;
}

bool simplify_if(If& branch) {
  bool progress = merge_jumps(branch);
  progress |= order_branches(branch);
  progress |= merge_nested(branch);
  progress |= unnest_else(branch);
  return merge_with_previous(branch) || progress;
}

bool has_jump_before_end(const Loop& loop, JumpKind kind) {
  for (Block* block = loop.header(); block != loop.body.last_block();) {
    if (block->jump() && block->jump()->jump == kind) return true;
    const bool nested_loop = block->next && block->next->cf_kind == CfKind::loop;
    block = nested_loop ? block->next->block_after() : next_block(block);
  }
  return false;
}

// A loop whose only jump is the break at its end.
bool dissolve_loop(Loop& loop) {
  Jump* last = loop.body.last_block()->jump();
  if (!last || last->jump != JumpKind::break_ || has_jump_before_end(loop, JumpKind::break_) ||
      has_jump_before_end(loop, JumpKind::continue_))
    return false;
  Block& before = *loop.block_before();
  for (const Block* block : {loop.header(), loop.block_after()})
    for (Phi& phi : block->phis()) phi.replace_with(phi.src[0].def);
  last->remove();
  const CfList body = extract_list(loop.body);
  Instr* following = loop.block_after()->instrs.first();
  remove_node(loop);
  insert_list(following ? Cursor::before(*following) : Cursor::end_of(before), body);
  return true;
}

bool simplify_loop(Loop& loop) {
  Jump* last = loop.body.last_block()->jump();
  if (!last || last->jump != JumpKind::continue_) return dissolve_loop(loop);
  last->remove();
  return true;
}

}  // namespace

bool simplify_branches(Function& function) {
  std::vector<CfNode*> inner_first;
  for (Block& block : function.blocks())
    if (block.prev) inner_first.push_back(block.prev);

  bool progress = false;
  for (CfNode* node : inner_first) {
    If* branch = node->as<If>();
    progress |= branch ? simplify_if(*branch) : simplify_loop(*node->as<Loop>());
  }
  return progress;
}

}  // namespace caprock::nir
