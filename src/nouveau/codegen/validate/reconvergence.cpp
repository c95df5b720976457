// nv.reconvergence. Lanes that part at a branch should be together again at the first block that
// all of them reach. From there on, until a `join` on a barrier that they entered before the
// branch, nothing may depend on it.
#ifndef NDEBUG

#include <utility>
#include <vector>

#include "nouveau/codegen/validate/report.h"

namespace caprock::nouveau::validator {
namespace {

class ReconvergenceChecker {
 public:
  ReconvergenceChecker(const Function& function, const Cfg& cfg, Report& report)
      : function_(function), report_(report), end_(function.blocks.size()), visited_(end_) {
    std::vector<FlowEdge> reversed;
    reversed.reserve(cfg.pairs.size());
    for (const FlowEdge& edge : cfg.pairs) reversed.push_back({edge.to, edge.from});
    for (const BasicBlock* block : function.blocks)
      if (block->successors.empty()) reversed.push_back({end_, block->index});
    post_ = Dominance(end_ + 1, reversed, end_);
  }

  void run() {
    // Each block starts with its dominator's open barriers.
    std::vector<uint32_t> open(end_);
    for (const BasicBlock* block : function_.blocks) {
      uint32_t barriers = block->idom ? open[block->idom->index] : 0;
      for (const Instruction& instruction : block->code) {
        if (instruction.op == Op::joinat) barriers |= barrier_of(instruction);
        if (instruction.op != Op::join) continue;
        if (!(barriers & barrier_of(instruction)))
          report_.add("nv.reconvergence", instruction,
                      "no joinat on this barrier comes first on every path");
        barriers &= ~barrier_of(instruction);
      }
      open[block->index] = barriers;
      const Instruction* branch = block->branch();
      if (branch && branch->is_guarded() && !branch->has(Trait::uniform))
        check_branch(*block, barriers);
    }
  }

 private:
  uint32_t barrier_of(const Instruction& instruction) const {
    return 1U << function_.values[instruction.src[0].value].reg;
  }

  bool joins(const BasicBlock& block, uint32_t barriers) const {
    for (const Instruction& instruction : block.code)
      if (instruction.op == Op::join && barriers & barrier_of(instruction)) return true;
    return false;
  }

  // The way out of a loop is run by each group as it leaves; they meet further on.
  uint32_t meeting_point(const BasicBlock& block, uint32_t barriers) const {
    const uint32_t first = post_.idom(block.index);
    if (first >= end_ || function_.blocks[first]->predecessors.size() > 1) return first;
    for (uint32_t later = first; later < end_; later = post_.idom(later))
      if (joins(*function_.blocks[later], barriers)) return later;
    return first;
  }

  void check_branch(const BasicBlock& block, uint32_t barriers) {
    const uint32_t start = meeting_point(block, barriers);
    if (start >= end_) return;
    std::vector<const BasicBlock*> work{function_.blocks[start]};
    visited_[start] = &block;
    while (!work.empty()) {
      const BasicBlock& apart = *work.back();
      work.pop_back();
      const Instruction* stop = apart.code.first();
      while (stop && !needs_convergence(*stop) &&
             !(stop->op == Op::join && barriers & barrier_of(*stop)))
        stop = stop->next;
      if (stop && stop->op != Op::join) {
        report_.add(
            "nv.reconvergence", *stop,
            fmt::format("lanes that part at the end of BB:{} have not joined again", block.id));
        return;
      }
      for (const Edge& edge : apart.successors)
        if (!stop && std::exchange(visited_[edge.to->index], &block) != &block)
          work.push_back(edge.to);
    }
  }

  const Function& function_;
  Report& report_;
  uint32_t end_;
  Dominance post_;
  std::vector<const BasicBlock*> visited_;  // By the branch that was being followed.
};

}  // namespace

void check_reconvergence(const Function& function, const Cfg& cfg, Report& report) {
  ReconvergenceChecker(function, cfg, report).run();
}

}  // namespace caprock::nouveau::validator

#endif
