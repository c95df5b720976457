#include "nouveau/codegen/ir/cfg.h"

namespace caprock::nouveau {

Cfg::Cfg(const Function& function) : edges(function.blocks.size()), function_(function) {
  for (const BasicBlock* block : function.blocks) {
    InlineVector<Edge, 2>& own = edges[block->index];
    if (block->falls_through() && block->index + 1 < function.blocks.size())
      own.push_back({function.blocks[block->index + 1]});
    const Instruction* branch = block->branch();
    if (branch && branch->target && (own.empty() || own[0].to != branch->target))
      own.push_back({branch->target});
    for (const Edge& edge : own) pairs.push_back({block->index, edge.to->index});
  }
  classify_edges();
  dominance = Dominance(function.blocks.size(), pairs);
  frontiers = dominance.frontiers(pairs);
}

BasicBlock* Cfg::idom(const BasicBlock& block) const {
  const uint32_t parent = dominance.idom(block.index);
  return parent == Dominance::kNone ? nullptr : function_.blocks[parent];
}

// By a depth-first search.
void Cfg::classify_edges() {
  struct Visit {
    uint32_t entered = 0;
    uint32_t next_edge = 0;
    bool open = false;
  };
  if (edges.empty()) return;
  std::vector<Visit> visits(edges.size());
  std::vector<uint32_t> path{0};
  uint32_t clock = 1;
  visits[0] = {clock, 0, true};
  while (!path.empty()) {
    Visit& from = visits[path.back()];
    if (from.next_edge == edges[path.back()].size()) {
      from.open = false;
      path.pop_back();
      continue;
    }
    Edge& edge = edges[path.back()][from.next_edge++];
    Visit& to = visits[edge.to->index];
    if (to.entered) {
      edge.type = to.open                     ? EdgeType::back
                  : to.entered > from.entered ? EdgeType::forward
                                              : EdgeType::cross;
      continue;
    }
    to = {++clock, 0, true};
    path.push_back(edge.to->index);
  }
}

}  // namespace caprock::nouveau
