// Derives edges, block numbers and the dominator tree from the control flow tree.

#include <vector>

#include "compiler/nir/nir.h"
#include "util/dominance.h"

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

void compute_dominance(Function& function) {
  std::vector<Block*> blocks;
  std::vector<FlowEdge> edges;
  blocks.reserve(function.num_blocks);
  edges.reserve(size_t{2} * function.num_blocks);
  for (Block& block : function.blocks()) {
    blocks.push_back(&block);
    for (const Block* successor : block.successors)
      if (successor) edges.push_back({block.index, successor->index});
  }
  blocks.push_back(function.end_block);

  const Dominance dominance(blocks.size(), edges);
  for (Block* block : blocks) {
    const uint32_t parent = dominance.idom(block->index);
    const bool is_reachable = dominance.is_reachable(block->index);
    block->imm_dom = parent == Dominance::kNone ? nullptr : blocks[parent];
    block->dom_pre = is_reachable ? dominance.preorder(block->index) : UINT32_MAX;
    block->dom_post = is_reachable ? block->dom_pre + dominance.descendants(block->index) : 0;
  }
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
