#include <algorithm>
#include <functional>
#include <queue>
#include <vector>

#include "intel/visa/g4/builder.h"
#include "intel/visa/opt/opt.h"

namespace caprock::visa::g4 {
namespace {

// Channels may wait at block `join` while the blocks from `first` on run.
struct Wait {
  uint32_t first;
  uint32_t join;
};

bool is_uniform(const Inst& branch) { return branch.lanes.size == 1; }

// Channels that leave a loop wait through all its later trips.
std::vector<Wait> find_waits(const Kernel& kernel) {
  std::vector<std::pair<uint32_t, uint32_t>> back_edges;  // (from, to), in order.
  for (const Block* block : kernel.blocks) {
    if (const Inst* branch = block->branch(); branch && branch->target->index <= block->index)
      back_edges.emplace_back(block->index, branch->target->index);
  }
  std::vector<Wait> waits;
  for (const Block* block : kernel.blocks) {
    const Inst* branch = block->branch();
    if (!branch || is_uniform(*branch)) continue;
    Wait wait{block->index + 1, std::max(branch->target->index, block->index + 1)};
    auto edge = std::ranges::lower_bound(back_edges, std::pair(wait.join, 0U));
    while (edge != back_edges.begin() && (--edge)->first >= std::min(wait.first, block->index))
      wait.first = std::min(wait.first, edge->second);
    waits.push_back(wait);
  }
  std::ranges::sort(waits, {}, &Wait::first);
  return waits;
}

// Whether the instruction before a branch gives all channels the same flag.
bool has_uniform_flag(const Kernel& kernel, const Inst& branch) {
  const Inst* test = branch.prev;
  return test && test->op == Op::cmp && test->lanes == Lanes::unmasked(kernel.simd_width) &&
         test->operands[kCondMod]->base == branch.operands[kPredicate]->base &&
         test->src(0).is_scalar() && test->src(1).is_scalar();
}

void widen(Kernel& kernel, Inst& branch) {
  if (branch.has(kPredicate) && !has_uniform_flag(kernel, branch)) {
    const Builder builder = Builder::before(kernel, branch).with({1, branch.lanes.offset, true});
    Declare* all = kernel.add_temporary(File::flag, kernel.simd_width);
    const Operand bits = builder.compute(Op::mov, Type::ud, {immediate(Type::ud, 0)});
    copy_predicate(kernel, branch, builder.mov(bits, immediate(Type::ud, UINT32_MAX)));
    builder.mov(flag_bits(all), bits);
    set_predicate(kernel, branch, all);
  }
  branch.lanes = {static_cast<uint8_t>(kernel.simd_width)};
  kernel.update_bounds(branch);
}

// A jump must not pass channels that wait. Returns whether one that would was made a goto.
bool widen_crossing_jumps(Kernel& kernel) {
  const std::vector<Wait> waits = find_waits(kernel);
  auto next = waits.begin();
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> joins;
  bool widened = false;
  for (Block* block : kernel.blocks) {
    for (; next != waits.end() && next->first <= block->index; ++next) joins.push(next->join);
    while (!joins.empty() && joins.top() <= block->index) joins.pop();
    block->is_divergent = !joins.empty();
    Inst* branch = block->branch();
    if (!branch || !is_uniform(*branch) || joins.empty() || joins.top() >= branch->target->index)
      continue;
    widen(kernel, *branch);
    joins.push(branch->target->index);
    widened = true;
  }
  return widened;
}

void add_join(Kernel& kernel, Block& block) {
  if (!block.insts.empty() && block.insts.first()->op == Op::join) return;
  Builder(kernel, block, block.insts.first(), {static_cast<uint8_t>(kernel.simd_width)})
      .emit(Op::join);
}

}  // namespace

bool process_gotos(Kernel& kernel) {
  bool progress = false;
  for (Block* block : kernel.blocks) {
    Inst* branch = block->branch();
    if (!branch) continue;
    progress = true;
    const uint32_t target = branch->target->index;
    if (target == block->index + 1) Kernel::remove(*branch);
    // No channel that runs is left behind.
    if (target <= block->index && !branch->has(kPredicate)) branch->lanes = {};
  }
  if (!progress) return false;
  while (widen_crossing_jumps(kernel)) {
  }
  for (Block* block : kernel.blocks) {
    Inst* branch = block->branch();
    if (!branch) continue;
    if (is_uniform(*branch)) {
      branch->op = Op::jmpi;
      branch->lanes.no_mask = true;
    } else if (const uint32_t join = std::max(branch->target->index, block->index + 1);
               join < kernel.blocks.size()) {
      add_join(kernel, *kernel.blocks[join]);
    }
  }
  return true;
}

}  // namespace caprock::visa::g4
