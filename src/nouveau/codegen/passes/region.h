#pragma once

#include <span>
#include <vector>

#include "nouveau/codegen/ir/ir.h"

namespace caprock::nouveau {

// Offers `reorder` each run of instructions between phis and flow instructions. It returns their
// new order as indices, or nothing to keep them. Returns whether any run changed.
template <class Reorder>
bool reorder_regions(Function& function, Reorder reorder) {
  bool progress = false;
  std::vector<Instruction*> region;
  for (BasicBlock* block : function.blocks) {
    for (Instruction* end = block->after_phis(); end; end = end ? end->next : nullptr) {
      region.clear();
      for (; end && end->info().kind != OpKind::flow; end = end->next) region.push_back(end);
      if (region.size() < 3) continue;
      const std::span<const uint32_t> order = reorder(std::span<Instruction* const>(region));
      if (std::ranges::is_sorted(order)) continue;
      progress = true;
      for (uint32_t index : order) {
        block->code.remove(region[index]);
        block->code.insert_before(end, region[index]);
      }
    }
  }
  return progress;
}

}  // namespace caprock::nouveau
