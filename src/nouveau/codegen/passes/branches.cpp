#include <algorithm>
#include <vector>

#include "nouveau/codegen/passes/passes.h"

namespace caprock::nouveau {
namespace {

// Where a block leads, whatever the order of the blocks.
struct Exits {
  Instruction* test = nullptr;  // A guarded branch.
  BasicBlock* otherwise = nullptr;
  bool removed = false;
  std::vector<BasicBlock*> arrivals;  // In the order of the phis' sources.
};

CondCode opposite(CondCode guard_condition) {
  return guard_condition == CondCode::eq ? CondCode::ne : CondCode::eq;
}

class BranchSimplifier {
 public:
  explicit BranchSimplifier(Function& function)
      : function_(function), exits_(function.blocks.size()) {}

  void run() {
    for (BasicBlock* block : function_.blocks) take_branch(*block);
    for (BasicBlock* block : function_.blocks) bypass(*block);
    std::erase_if(function_.blocks,
                  [&](const BasicBlock* block) { return exits_[block->index].removed; });
    for (size_t i = 0; i < function_.blocks.size(); ++i) {
      sort_phi_sources(*function_.blocks[i]);
      put_branch(*function_.blocks[i],
                 i + 1 < function_.blocks.size() ? function_.blocks[i + 1] : nullptr);
    }
    function_.update_cfg();
  }

 private:
  void take_branch(BasicBlock& block) {
    Exits& exits = exits_[block.index];
    exits.arrivals.assign(block.predecessors.begin(), block.predecessors.end());
    if (block.falls_through() && block.index + 1 < function_.blocks.size())
      exits.otherwise = function_.blocks[block.index + 1];
    Instruction* branch = block.branch();
    if (!branch) return;
    block.code.remove(branch);
    if (!branch->is_guarded())
      exits.otherwise = branch->target;
    else if (branch->target != exits.otherwise)
      exits.test = branch;
  }

  // One of a test's two targets must stay the block that follows it.
  bool keeps_a_fall_through(const BasicBlock& from, const BasicBlock& block,
                            const BasicBlock* target) const {
    const Exits& exits = exits_[from.index];
    uint32_t next = from.index + 1;
    while (next < exits_.size() && (exits_[next].removed || next == block.index)) ++next;
    const BasicBlock* other = exits.test->target == &block ? exits.otherwise : exits.test->target;
    return other->index == next || target->index == next;
  }

  // A block with one way in and one way out, and nothing in it but leaving convergence barriers.
  void bypass(BasicBlock& block) {
    Exits& exits = exits_[block.index];
    BasicBlock* target = exits.otherwise;
    if (exits.test || !target || target == &block || exits.arrivals.size() != 1 || block.index == 0)
      return;
    for (const Instruction& instruction : block.code)
      if (instruction.op != Op::break_ || instruction.is_guarded()) return;
    BasicBlock& from = *exits.arrivals[0];
    Exits& before = exits_[from.index];
    std::vector<BasicBlock*>& arrivals = exits_[target->index].arrivals;
    const bool meets_itself = std::ranges::find(arrivals, &from) != arrivals.end();
    if (meets_itself || (before.test && !keeps_a_fall_through(from, block, target))) return;

    const bool is_taken = before.test && before.test->target == &block;
    for (Instruction& leave : block.code) {
      block.code.remove(&leave);
      from.code.push_back(&leave);
      if (!before.test) continue;
      leave.guard = before.test->guard;
      leave.guard_condition =
          is_taken ? before.test->guard_condition : opposite(before.test->guard_condition);
    }
    (is_taken ? before.test->target : before.otherwise) = target;
    std::ranges::replace(arrivals, &block, &from);
    exits.removed = true;
  }

  void sort_phi_sources(BasicBlock& block) {
    const std::vector<BasicBlock*>& arrivals = exits_[block.index].arrivals;
    if (std::ranges::is_sorted(arrivals, {}, &BasicBlock::index)) return;
    std::vector<std::pair<uint32_t, Operand>> sources(arrivals.size());
    for (Instruction* phi = block.code.first(); phi && phi->op == Op::phi; phi = phi->next) {
      for (size_t i = 0; i < sources.size(); ++i) sources[i] = {arrivals[i]->index, phi->src[i]};
      std::ranges::sort(sources, {}, &std::pair<uint32_t, Operand>::first);
      for (size_t i = 0; i < sources.size(); ++i) phi->src[i] = sources[i].second;
    }
  }

  void put_branch(BasicBlock& block, const BasicBlock* next) {
    Exits& exits = exits_[block.index];
    for (Instruction& instruction : block.code)
      if (instruction.op == Op::joinat && instruction.target &&
          exits_[instruction.target->index].removed)
        instruction.target = nullptr;
    if (exits.test) {
      if (exits.otherwise && exits.otherwise != next) {
        exits.test->target = exits.otherwise;
        exits.test->guard_condition = opposite(exits.test->guard_condition);
      }
      block.code.push_back(exits.test);
    } else if (exits.otherwise && exits.otherwise != next) {
      block.code.push_back(function_.make_instruction(Op::bra, DataType::none, 0));
      block.code.last()->target = exits.otherwise;
    }
  }

  Function& function_;
  std::vector<Exits> exits_;  // By the blocks' index at the start.
};

}  // namespace

bool simplify_branches(Function& function, const Settings&) {
  if (function.blocks.size() == 1) return false;
  BranchSimplifier(function).run();
  return true;
}

}  // namespace caprock::nouveau
