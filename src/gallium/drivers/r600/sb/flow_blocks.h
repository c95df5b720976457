#pragma once

#include <vector>

#include "compiler/backend/liveness.h"
#include "gallium/drivers/r600/sb/ir.h"

namespace caprock::r600::sb {

// The blocks as the shared algorithms see them. The caller fills in the positions.
inline std::vector<backend::FlowBlock> flow_blocks(const Shader& shader) {
  std::vector<backend::FlowBlock> blocks;
  blocks.reserve(shader.blocks.size());
  for (const Block* block : shader.blocks)
    blocks.push_back({{}, {block->predecessors.data(), block->predecessors.size()}});
  return blocks;
}

}  // namespace caprock::r600::sb
