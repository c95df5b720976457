// Derives edges, block numbers and the dominator tree from the control flow tree.

#include "compiler/nir/nir.h"

namespace caprock::nir {
namespace {

uint32_t loop_depth_of(const Block& block) {
  if (block.prev) return block.prev->block_before()->loop_depth;
  if (!block.parent) return 0;
  return block.parent->block_before()->loop_depth + (block.parent->cf_kind == CfKind::loop);
}

void compute_cfg(Function& function) {
  uint32_t count = 0;
  for (Block& block : function.blocks()) {
    block.index = count++;
    block.loop_depth = loop_depth_of(block);
    block.predecessors.clear();
  }
  function.end_block->index = count;
  function.end_block->predecessors.clear();
  function.num_blocks = count + 1;

  for (Block& block : function.blocks()) {
    block.successors = tree_successors(block);
    for (Block* successor : block.successors)
      if (successor) successor->predecessors.push_back(function.arena(), &block);
  }
}

Block* common_dominator(Block* a, Block* b) {
  while (a != b) {
    if (a->index > b->index)
      a = a->imm_dom;
    else
      b = b->imm_dom;
  }
  return a;
}

// Structured control flow needs one sweep, as back edges add nothing. Meeting neighbouring
// predecessors, and keeping the highest result, keeps a loop with many breaks linear.
Block* immediate_dominator(const Block& block) {
  Block* highest = nullptr;
  Block* previous = nullptr;
  for (Block* pred : block.predecessors) {
    if (pred->index >= block.index || (!pred->imm_dom && pred->index != 0)) continue;
    Block* met = previous ? common_dominator(previous, pred) : pred;
    if (!highest || met->index < highest->index) highest = met;
    previous = pred;
  }
  return highest;
}

void number_dominator_tree(Block* root) {
  uint32_t clock = 0;
  Block* block = root;
  while (block) {
    block->dom_pre = clock++;
    if (block->first_dom_child) {
      block = block->first_dom_child;
      continue;
    }
    for (; block; block = block->imm_dom) {
      block->dom_post = clock++;
      if (block->next_dom_sibling) break;
    }
    if (block) block = block->next_dom_sibling;
  }
}

void compute_dominance(Function& function) {
  const auto reset = [](Block& block) {
    block.imm_dom = immediate_dominator(block);
    block.first_dom_child = block.next_dom_sibling = nullptr;
    block.dom_pre = UINT32_MAX;
    block.dom_post = 0;
  };
  const auto join_parent = [](Block& block) {
    if (!block.imm_dom) return;
    block.next_dom_sibling = block.imm_dom->first_dom_child;
    block.imm_dom->first_dom_child = &block;
  };
  for (Block& block : function.blocks()) reset(block);
  reset(*function.end_block);
  join_parent(*function.end_block);
  for (Block& block : function.blocks_reversed()) join_parent(block);
  number_dominator_tree(function.start_block());
}

}  // namespace

void Function::require(Metadata wanted) {
  assert(!has_any(wanted, Metadata::divergence));
  if (!has_any(valid_metadata, Metadata::cfg)) {
    compute_cfg(*this);
    valid_metadata = (valid_metadata & ~Metadata::dominance) | Metadata::cfg;
  }
  if (has_any(wanted & ~valid_metadata, Metadata::dominance)) {
    compute_dominance(*this);
    valid_metadata |= Metadata::dominance;
  }
}

}  // namespace caprock::nir
