// The control flow tree, the edges and dominators derived from it, and the call graph.

#include <unordered_map>

#include "compiler/nir/validate/checks.h"

#ifndef NDEBUG

namespace caprock::nir::validator {
namespace {

struct PendingList {
  const CfList* list;
  const CfNode* parent;
  bool in_else;
};

// Returns whether the helpers that walk the tree can be trusted on it.
bool check_tree(const Function& function, Report& report) {
  std::vector<PendingList> pending{{&function.body, nullptr, false}};
  while (!pending.empty()) {
    const auto [list, parent, in_else] = pending.back();
    pending.pop_back();
    const CfNode* previous = nullptr;
    for (const CfNode* node = list->first(); node; previous = node, node = node->next) {
      const bool wants_block = !previous || previous->cf_kind != CfKind::block;
      if (node->prev != previous || node->parent != parent || node->in_else != in_else ||
          node->function != &function || (node->cf_kind == CfKind::block) != wants_block) {
        report.error(rule::kCfg, {},
                     "a node of '{}' is linked wrongly, or blocks do not alternate "
                     "with ifs and loops",
                     function.name);
        return false;
      }
      if (const Loop* loop = node->as<Loop>()) pending.push_back({&loop->body, loop, false});
      if (const If* branch = node->as<If>()) {
        pending.push_back({&branch->then_list, branch, false});
        pending.push_back({&branch->else_list, branch, true});
      }
    }
    if (!previous || previous != list->last() || previous->cf_kind != CfKind::block) {
      report.error(rule::kCfg, {}, "a list of '{}' does not end in a block", function.name);
      return false;
    }
  }
  return true;
}

// Returns whether the cached edges are the tree's.
bool check_edges(const std::vector<const Block*>& blocks, Report& report) {
  const size_t before = report.count();
  for (uint32_t i = 0; i < blocks.size(); ++i) {
    if (!report.expect_equal(rule::kCfg, at(*blocks[i]), i, blocks[i]->index,
                             "a block's number is stale"))
      return false;
  }
  std::vector<uint32_t> edges_seen(blocks.size());
  for (const Block* block : blocks) {
    const std::array<Block*, 2> successors = tree_successors(*block);
    if (successors != block->successors)
      report.error(rule::kCfg, at(*block), "the successors are not those of the if/loop tree");
    for (const Block* successor : successors) {
      if (!successor) continue;
      const uint32_t edge = edges_seen[successor->index]++;
      if (edge >= successor->predecessors.size() || successor->predecessors[edge] != block)
        report.error(rule::kCfg, at(*successor), "b{} is missing as a predecessor", block->index);
    }
  }
  for (const Block* block : blocks) {
    report.expect_equal(rule::kCfg, at(*block), edges_seen[block->index],
                        block->predecessors.size(), "the number of predecessors is wrong");
  }
  return report.count() == before;
}

void check_block(const Block& block, Report& report) {
  const Jump* jump = block.jump();
  if (jump && !block.successors[0])
    report.error(rule::kCfg, at(*jump), "there is no loop for this jump to leave");
  if (!block.prev && !block.parent) return;
  const Block* before = (block.prev ? block.prev : block.parent)->block_before();
  const bool enters_loop = !block.prev && block.parent->cf_kind == CfKind::loop;
  report.expect_equal(rule::kMetadata, at(block), before->loop_depth + enters_loop,
                      block.loop_depth, "a block's loop depth is stale");
}

}  // namespace

std::vector<const Block*> check_cfg(Function& function, Report& report) {
  if (!check_tree(function, report)) return {};
  function.require(Metadata::cfg);
  std::vector<const Block*> blocks;
  blocks.reserve(function.num_blocks);
  for (const Block& block : function.blocks()) blocks.push_back(&block);
  blocks.push_back(function.end_block);

  if (!function.end_block->instrs.empty()) {
    report.error(rule::kCfg, {}, "the end block of '{}' is not empty", function.name);
    return {};
  }
  if (!report.expect_equal(rule::kCfg, {}, blocks.size(), function.num_blocks,
                           "a function's block count is stale") ||
      !check_edges(blocks, report))
    return {};
  for (const Block* block : blocks) check_block(*block, report);
  return blocks;
}

// In structured control flow a block comes after its dominators, and back edges change nothing.
Dominators::Dominators(const std::vector<const Block*>& blocks) : nodes_(blocks.size()) {
  for (const Block* block : blocks) {
    uint32_t& parent = nodes_[block->index].parent;
    // Last first, so that each predecessor is met near where it branched off.
    for (size_t i = block->predecessors.size(); i-- > 0;) {
      const Block& pred = *block->predecessors[i];
      if (pred.index >= block->index || !is_reachable(pred)) continue;
      if (parent == kNone) parent = pred.index;
      for (uint32_t other = pred.index; other != parent;) {
        uint32_t& later = other > parent ? other : parent;
        later = nodes_[later].parent;
      }
    }
  }
  for (size_t i = nodes_.size(); i-- > 0;)
    if (nodes_[i].parent != kNone) nodes_[nodes_[i].parent].size += nodes_[i].size;
  for (Node& node : nodes_) {
    if (node.parent == kNone) continue;
    node.first = nodes_[node.parent].next_free;
    node.next_free = node.first + 1;
    nodes_[node.parent].next_free += node.size;
  }
}

void check_cached_dominance(const std::vector<const Block*>& blocks, const Dominators& dominators,
                            Report& report) {
  for (const Block* block : blocks) {
    const uint32_t parent = dominators.immediate(*block);
    const Block* expected = parent == Dominators::kNone ? nullptr : blocks[parent];
    if (block->imm_dom != expected || block->is_reachable() != dominators.is_reachable(*block) ||
        (expected && (!expected->dominates(*block) || block->dominates(*expected))))
      report.error(rule::kMetadata, at(*block), "the block's dominator is stale");
  }
}

// Takes away functions that nothing left calls; a cycle is what remains.
void check_call_graph(const Shader& shader, Report& report) {
  struct Node {
    std::vector<const Call*> calls;
    size_t callers = 0;
  };
  if (shader.functions.size() == 1) return;  // check_call sees a function that calls itself.
  std::unordered_map<const Function*, Node> nodes;
  for (const Function* function : shader.functions) nodes[function];
  for (const Function* function : shader.functions) {
    for (const Block& block : function->blocks()) {
      for (const Instr& instr : block.instrs) {
        const Call* call = instr.as<Call>();
        if (!call) continue;
        const auto callee = nodes.find(call->callee);
        if (callee == nodes.end())
          return report.error(rule::kCfg, at(*call), "the callee is not in the shader");
        ++callee->second.callers;
        nodes[function].calls.push_back(call);
      }
    }
  }
  std::vector<const Function*> uncalled;
  for (const Function* function : shader.functions)
    if (!nodes[function].callers) uncalled.push_back(function);
  for (size_t i = 0; i < uncalled.size(); ++i)
    for (const Call* call : nodes[uncalled[i]].calls)
      if (--nodes[call->callee].callers == 0) uncalled.push_back(call->callee);
  for (const Function* function : shader.functions) {
    const Node& node = nodes[function];
    if (node.callers && !node.calls.empty())
      return report.error(rule::kCfg, at(*node.calls[0]), "functions call each other in a cycle");
  }
}

}  // namespace caprock::nir::validator

#endif
