// Global code motion, after Click: a pure instruction may stand anywhere between the last of its
// sources' blocks and the common dominator of its uses.

#include <vector>

#include "gallium/drivers/r600/sb/passes.h"

namespace caprock::r600::sb {
namespace {

// Each value hoisted holds a register through the whole loop.
constexpr unsigned kMaxHoistedPerLoop = 48;

void move(Instr& instr, Block& to, Instr* before) {
  instr.block->instrs.remove(&instr);
  instr.block = &to;
  to.instrs.insert_before(before, &instr);
}

// By block.
std::vector<const Region*> innermost_loops(const Shader& shader) {
  std::vector<const Region*> loops(shader.blocks.size());
  for (const Block* block : shader.blocks)
    if (const Region* parent = block->parent)
      loops[block->index] = parent->is_loop() ? parent : loops[parent->before->index];
  return loops;
}

bool hoist_invariants(Shader& shader, std::span<const Region* const> loops) {
  std::vector<unsigned> hoisted(shader.blocks.size());  // By the block before the loop.
  bool progress = false;
  for (Block* block : shader.blocks) {
    if (block->loop_depth == 0) continue;
    for (Instr& instr : block->instrs) {
      if (!is_pure(instr)) continue;
      uint32_t earliest = 0;
      for (const Operand& source : instr.srcs())
        if (const Instr* def = shader.def_of(source))
          earliest = std::max(earliest, def->block->index);
      Block* to = block;
      for (const Region* loop = loops[to->index]; loop && earliest <= loop->before->index &&
                                                  hoisted[loop->before->index] < kMaxHoistedPerLoop;
           loop = loops[to->index]) {
        to = loop->before;
        ++hoisted[to->index];
      }
      if (to == block) continue;
      move(instr, *to, nullptr);
      progress = true;
    }
  }
  return progress;
}

class Sinker {
 public:
  Sinker(Shader& shader, std::span<const Region* const> loops)
      : shader_(shader), loops_(loops), latest_(shader.values.size()) {}

  bool run() {
    for (const Block* block : shader_.blocks)
      for (const Instr& phi : block->phis)
        for (unsigned i = 0; i < phi.num_srcs; ++i)
          note_use(phi.src[i], *shader_.blocks[block->predecessors[i]]);
    bool progress = false;
    for (size_t index = shader_.blocks.size(); index-- > 0;) {
      for (Instr& instr : shader_.blocks[index]->instrs.reversed()) {
        if (Block* to = destination(instr)) {
          move(instr, *to, to->instrs.first());
          progress = true;
        }
        for (const Operand& source : instr.srcs()) {
          // A derivative also reads the lanes that do not take the branch.
          const Instr* def = takes_derivatives(instr) ? shader_.def_of(source) : nullptr;
          note_use(source, def ? *def->block : *instr.block);
        }
      }
    }
    return progress;
  }

 private:
  void note_use(const Operand& source, Block& block) {
    if (!source.is_value()) return;
    Block*& latest = latest_[source.id];
    latest = latest ? common_dominator(latest, &block) : &block;
  }

  // Only a branch that may be skipped gains, and only one that has a clause already.
  Block* destination(const Instr& instr) const {
    if (!is_pure(instr)) return nullptr;
    Block* to = nullptr;
    for (ValueId result : instr.dsts())
      if (Block* latest = result == kNoValue ? nullptr : latest_[result])
        to = to ? common_dominator(to, latest) : latest;
    const Block* from = instr.block;
    while (to && to->index > from->index && loops_[to->index] != loops_[from->index]) to = to->idom;
    if (!to || to->index <= from->index || to->instrs.empty()) return nullptr;
    const bool nested = to->parent && to->parent->before->index >= from->index;
    return nested ? to : nullptr;
  }

  Shader& shader_;
  std::span<const Region* const> loops_;
  std::vector<Block*> latest_;
};

}  // namespace

bool move_code(Shader& shader) {
  if (shader.blocks.size() == 1) return false;
  const std::vector<const Region*> loops = innermost_loops(shader);
  const bool hoisted = hoist_invariants(shader, loops);
  return Sinker(shader, loops).run() || hoisted;
}

}  // namespace caprock::r600::sb
