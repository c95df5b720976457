#include "gallium/drivers/r600/sb/lives.h"

#include <algorithm>

#include "gallium/drivers/r600/sb/flow_blocks.h"
#include "gallium/drivers/r600/sb/slots.h"

namespace caprock::r600::sb {

using Kind = backend::Mention::Kind;

Lives::Lives(const Shader& shader)
    : shader_(shader),
      blocks_(flow_blocks(shader)),
      lives_(shader.values.size() + shader.arrays.size()) {
  const Block& entry = *shader.blocks[0];
  for (ValueId input : shader.inputs) {
    mention(shader.values[input].web, entry, 0, Kind::write);
    lives_[shader.values[input].web].needs_register = true;
  }
  for (unsigned array = 0; array < shader.arrays.size(); ++array)
    mention(array_unit(array), entry, 0, Kind::write);
  for (const Block* block : shader.blocks) visit(*block);
  find_ranges();
}

void Lives::mention(uint32_t unit, const Block& block, uint32_t position, Kind kind) {
  Life& life = lives_[unit];
  if (life.hull.empty()) {
    life.hull.begin = position;
    life.block = block.index;
    life.clause = clause_;
  }
  life.hull.end = std::max(life.hull.end, position + 1);
  life.accesses += weight_;
  if (life.clause != clause_) life.clause = 0;
  if (life.block != block.index) life.block = kManyBlocks;
  if (kind == Kind::write && life.writes < 2) ++life.writes;
  if (blocks_.size() > 1) mentions_.push_back({unit, {position, block.index, kind}});
}

void Lives::visit(const Block& block) {
  blocks_[block.index].positions.begin = position_;
  weight_ = static_cast<float>(1U << 2 * std::min(block.loop_depth, 8U));
  for (Instr* cursor = block.instrs.first(); cursor;) {
    ++position_;
    if (cursor->begins_clause || !cursor->in_group()) clause_ = cursor->in_group() ? position_ : 0;
    const Group group = next_group(cursor);
    for (const Instr* instr : group) read_operands(*instr);
    for (const Instr* instr : group) write_results(*instr);
  }
  clause_ = 0;
  blocks_[block.index].positions.end = ++position_;
}

void Lives::read_operands(const Instr& instr) {
  // An index is read by the MOVA before it.
  for (const Operand& source : instr.data_srcs()) {
    if (source.is_element())
      mention(array_unit(source.array()), *instr.block, position_ - 1, Kind::read);
    if (!source.reads_register() || shader_.values[source.id].file != File::gpr) continue;
    const ValueId web = shader_.values[source.id].web;
    mention(web, *instr.block, position_ - 1, Kind::read);
    lives_[web].needs_register = true;
    lives_[web].is_spill_code |=
        instr.kind == InstrKind::spill && shader_.values[source.id].uses == 1;
  }
}

void Lives::write_results(const Instr& instr) {
  if (instr.dst_element.is_element())
    mention(array_unit(instr.dst_element.array()), *instr.block, position_, Kind::partial_write);
  const bool can_mask = instr.kind == InstrKind::alu &&
                        (instr.info().sources < 3 || instr.src[2].forward == Forward::dot);
  for (ValueId result : instr.dsts()) {
    if (result == kNoValue || shader_.values[result].file != File::gpr) continue;
    const ValueId web = shader_.values[result].web;
    mention(web, *instr.block, position_, Kind::write);
    lives_[web].needs_register |= !can_mask;
    lives_[web].is_spill_code |= instr.kind == InstrKind::reload;
  }
}

void Lives::find_ranges() {
  // Within one block a hull is exact enough. A web that a loop carries is also written before it.
  std::erase_if(mentions_,
                [&](const UnitMention& m) { return lives_[m.unit].block != kManyBlocks; });
  if (mentions_.empty()) return;
  std::ranges::stable_sort(mentions_, {}, &UnitMention::unit);
  backend::LiveRangeFinder finder(blocks_);
  std::vector<backend::Mention> ordered;
  for (size_t i = 0; i < mentions_.size();) {
    const uint32_t unit = mentions_[i].unit;
    ordered.clear();
    for (; i < mentions_.size() && mentions_[i].unit == unit; ++i)
      ordered.push_back(mentions_[i].mention);
    const std::vector<backend::Interval> found = finder.find(ordered);
    Life& life = lives_[unit];
    life.first_range = ranges_.size();
    life.num_ranges = found.size();
    life.hull = {found.front().begin, found.back().end};
    ranges_.insert(ranges_.end(), found.begin(), found.end());
  }
}

}  // namespace caprock::r600::sb
