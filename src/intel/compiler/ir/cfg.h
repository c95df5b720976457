#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "intel/compiler/ir/inst.h"
#include "util/small_vector.h"

namespace caprock::brw {

// A run of the instruction list. Edges are logical: the ways that one lane can go. Hardware also
// falls from each block into the next, with the lanes that jumped turned off.
struct Block {
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t loop_depth = 0;
  InlineVector<uint32_t, 2> successors;
  uint32_t first_predecessor = 0;
  uint32_t num_predecessors = 0;
};

struct Cfg {
  std::span<const uint32_t> predecessors(const Block& block) const {
    return std::span(edges).subspan(block.first_predecessor, block.num_predecessors);
  }

  std::vector<Block> blocks;
  std::vector<uint32_t> edges;
};

// The first instruction that breaks the nesting of control flow, or null.
const Inst* find_bad_nesting(std::span<Inst* const> insts);

// Control flow must nest.
Cfg build_cfg(std::span<Inst* const> insts);

}  // namespace caprock::brw
