#include "compiler/nir/analysis/pressure.h"

#include <algorithm>
#include <numeric>

#include "compiler/nir/opt/effects.h"

namespace caprock::nir {

uint32_t Pressure::weight(const Def& def) {
  if (def.kind == InstrKind::load_const || def.kind == InstrKind::undef) return 0;
  const uint32_t dwords = def.num_components * (def.bit_size == 64 ? 2 : 1);
  if (def.divergent || !can_speculate(def.parent())) return dwords * kLaneValue;
  return def.kind == InstrKind::alu ? dwords : 0;
}

Pressure::Pressure(Function& function) : ranges_(function.num_defs) {
  function.require(Metadata::cfg);
  uint32_t next = 0;
  for (const Block& block : function.blocks()) {
    block_starts_.push_back(next++);
    for (const Instr& instr : block.instrs) ranges_[instr.index].first = next++;
    ++next;
  }
  block_starts_.push_back(next);

  profile_.resize(next);
  for (const Block& block : function.blocks())
    for (const Instr& instr : block.instrs) {
      Range& range = ranges_[instr.index];
      range.last = range.first;
      for (const Src& use : instr.uses())
        range.last = std::max(range.last, position_of_use(instr, use));
      profile_[range.first] += weight(instr);
      profile_[range.last] -= weight(instr);
    }
  std::partial_sum(profile_.begin(), profile_.end(), profile_.begin());
}

uint32_t Pressure::position_of_use(const Instr& instr, const Src& use) const {
  const Block& block = *use.use_block();
  const Instr* user = use.parent_instr();
  uint32_t at = user && user->kind != InstrKind::phi ? position(*user) : end_of(block);
  for (const Loop* loop = block.loop_depth ? block.enclosing_loop() : nullptr;
       loop && loop->header()->index > instr.block->index; loop = loop->enclosing_loop())
    at = end_of(*loop->body.last_block());
  return at;
}

uint32_t Pressure::peak() const { return std::ranges::max(profile_); }

}  // namespace caprock::nir
