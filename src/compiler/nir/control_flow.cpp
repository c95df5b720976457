#include "compiler/nir/control_flow.h"

#include <utility>
#include <vector>

namespace caprock::nir {
namespace {

void adopt(CfNode& node, const CfNode& sibling) {
  node.parent = sibling.parent;
  node.in_else = sibling.in_else;
}

void move_instrs_to_end(Block& to, Block& from, Instr* first) {
  if (!first) return;
  to.instrs.splice_after(to.instrs.last(), from.instrs, first, from.instrs.last());
  for (Instr* instr = first; instr; instr = instr->next) instr->block = &to;
}

// Only the first successor can have phis: both branches of an if have a single predecessor. Split
// and merge briefly leave two blocks side by side, and such an edge has no phis either.
Block* phi_successor(const Block& block) {
  if (!block.jump() && block.next && block.next->cf_kind == CfKind::block) return nullptr;
  return tree_successors(block)[0];
}

Block* split_block(Cursor at) {
  Block& head = *at.block();
  Block* tail = head.function->make_block();
  adopt(*tail, head);
  Block* successor = phi_successor(head);
  move_instrs_to_end(*tail, head, at.next());
  list_of(head).insert_after(&head, tail);
  if (successor && !head.jump()) rename_phi_sources(*successor, &head, tail);
  head.function->invalidate(Metadata::all);
  return tail;
}

void undefine_uses(Instr& instr, Function& function) {
  if (instr.is_unused()) return;
  auto* undef = function.make_instr<Undef>(0, instr.num_components, instr.bit_size);
  insert_instr(Cursor::start_of(*function.start_block()), undef);
  instr.replace_uses(undef);
}

void delete_instrs(Block& block) {
  for (Instr& instr : block.instrs.reversed()) {
    undefine_uses(instr, *block.function);
    instr.remove();
  }
}

void merge_with_next(Block& first) {
  Block& second = *first.block_after();
  Block* successor = phi_successor(second);
  if (first.jump()) {
    if (successor) remove_phi_sources(*successor, &second);
    delete_instrs(second);
  } else {
    if (successor) rename_phi_sources(*successor, &second, &first);
    move_instrs_to_end(first, second, second.instrs.first());
  }
  list_of(first).remove(&second);
}

std::vector<Block*> collect_blocks(const CfList& list) {
  std::vector<Block*> blocks{list.first_block()};
  while (blocks.back() != list.last_block()) blocks.push_back(next_block(blocks.back()));
  return blocks;
}

}  // namespace

CfList& list_of(const CfNode& node) {
  if (!node.parent) return node.function->body;
  if (auto* loop = node.parent->as<Loop>()) return loop->body;
  auto* branch = node.parent->as<If>();
  return node.in_else ? branch->else_list : branch->then_list;
}

void remove_phi_sources(Block& block, const Block* pred) {
  for (Phi& phi : block.phis())
    if (Src* src = phi.src_from(pred)) phi.remove_src(*src);
}

void rename_phi_sources(Block& block, const Block* pred, Block* new_pred) {
  for (Phi& phi : block.phis())
    if (Src* src = phi.src_from(pred)) src->pred = new_pred;
}

Block* insert_node(Cursor at, CfNode* node) {
  Block& head = *at.block();
  Block* tail = split_block(at);
  adopt(*node, head);
  list_of(head).insert_after(&head, node);
  return tail;
}

Cursor insert_list(Cursor at, CfList list) {
  Block& head = *at.block();
  Instr* following = at.next();
  if (list.is_single_block() && !list.first_block()->jump()) {
    for (Instr& instr : list.first_block()->instrs) move_instr(at, &instr);
    return at;
  }

  split_block(at);
  for (CfNode& node : list) adopt(node, head);
  Block* last = list.is_single_block() ? &head : list.last_block();
  list_of(head).splice_after(&head, list, list.first(), list.last());
  merge_with_next(head);
  if (last->jump()) following = nullptr;
  merge_with_next(*last);
  return following ? Cursor::before(*following) : Cursor::end_of(*last);
}

CfList extract_list(Cursor begin, Cursor end) {
  Block& head = *begin.block();
  const bool one_block = end.block() == &head;
  const bool is_empty = one_block && begin.next() == end.next();
  Block* last = end.block();
  split_block(end);
  Block* first = split_block(is_empty ? Cursor::end_of(head) : begin);
  CfList extracted;
  extracted.splice_after(nullptr, list_of(head), first, one_block ? first : last);
  merge_with_next(head);
  return extracted;
}

CfList extract_list(CfList& list) {
  return extract_list(Cursor::after_phis(*list.first_block()), Cursor::end_of(*list.last_block()));
}

void delete_list(CfList list) {
  const std::vector<Block*> blocks = collect_blocks(list);
  for (Block* block : blocks) {
    if (Block* target = block->jump() ? tree_successors(*block)[0] : nullptr)
      remove_phi_sources(*target, block);
    for (Instr& instr : block->instrs)
      for (Src& src : instr.srcs()) src.set(nullptr);
    if (If* branch = block->next ? block->next->as<If>() : nullptr) branch->condition.set(nullptr);
  }
  for (Block* block : blocks) delete_instrs(*block);
}

void remove_node(CfNode& node) {
  assert(Cursor::after_node(node).next() == node.block_after()->instrs.first());
  delete_list(extract_list(Cursor::before_node(node), Cursor::after_node(node)));
}

void delete_rest_of_list(Cursor from) {
  Block& last = *list_of(*from.block()).last_block();
  if (Block* successor = last.jump() ? nullptr : tree_successors(last)[0])
    remove_phi_sources(*successor, &last);
  delete_list(extract_list(from, Cursor::end_of(last)));
}

void swap_branches(If& branch) {
  std::swap(branch.then_list, branch.else_list);
  for (CfNode& node : branch.then_list) node.in_else = false;
  for (CfNode& node : branch.else_list) node.in_else = true;
  branch.function->invalidate(Metadata::all);
}

}  // namespace caprock::nir
