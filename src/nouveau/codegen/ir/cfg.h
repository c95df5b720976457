#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "nouveau/codegen/ir/ir.h"
#include "util/dominance.h"

namespace caprock::nouveau {

// What a function's block order and branches imply. Blocks must have their index.
class Cfg {
 public:
  explicit Cfg(const Function& function);

  // Null for the entry and for an unreachable block.
  BasicBlock* idom(const BasicBlock& block) const;

  std::vector<InlineVector<Edge, 2>> edges;  // The branch's comes last.
  std::vector<FlowEdge> pairs;
  Dominance dominance;
  std::vector<FlowEdge> frontiers;

 private:
  void classify_edges();

  const Function& function_;
};

}  // namespace caprock::nouveau
