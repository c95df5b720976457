#include "intel/visa/g4/def_use.h"

#include <vector>

#include "intel/visa/g4/footprint.h"

namespace caprock::visa::g4 {
namespace {

bool is_untracked(const Declare& root) {
  return root.address_taken ||
         (root.file == File::architecture && root.arf != intel::Arf::accumulator);
}

// Both are masked, and give each byte to the same channel.
bool have_same_channels(const Operand& a, const Operand& b) {
  if (a.kind == OperandKind::flag || b.kind == OperandKind::flag) return a.kind == b.kind;
  const Inst& first = *a.owner;
  const Inst& second = *b.owner;
  if (a.is_accumulator()) return first.lanes == second.lanes;
  if (!a.is_direct() || !b.is_direct() || !a.region.is_linear() || !b.region.is_linear())
    return false;
  if (first.lanes.size == 1) return first.lanes == second.lanes;
  if (a.pitch() != b.pitch()) return false;
  const auto origin = [](const Operand& operand) {
    return static_cast<int64_t>(operand.bounds.left - operand.bounds.left % operand.pitch()) -
           int64_t{operand.owner->lanes.offset} * operand.pitch();
  };
  return origin(a) == origin(b);
}

// Whether nothing is left of an earlier write where a later one overlaps it.
bool hides(const Operand& later, const Operand& earlier) {
  const Inst& inst = *later.owner;
  if (inst.writes_conditionally()) return false;
  if (inst.lanes.no_mask) return true;
  return !earlier.owner->lanes.no_mask && is_alu(inst.op) && is_alu(earlier.owner->op) &&
         have_same_channels(later, earlier);
}

class ChainBuilder {
 public:
  explicit ChainBuilder(Kernel& kernel) : kernel_(kernel), map_(kernel), units_(map_.count()) {}

  void run() {
    for (Block* block : kernel_.blocks) {
      block_start_ = writes_.size();
      for (Inst& inst : block->insts) visit(inst);
      if (!kernel_.successors(*block).empty()) leaving_ = writes_.size();
    }
    for (uint32_t i = 0; i < writes_.size(); ++i) {
      const Write& write = writes_[i];
      Inst& inst = *write.operand->owner;
      if (write.mask && write.operand == inst.operands[kDst]) inst.is_overwritten = false;
      if (i < leaving_ && (write.mask & units_[write.unit].exposed)) inst.is_live_out = true;
    }
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  // Conditional writes pile up; beyond this many a unit's oldest count as read by everything.
  static constexpr unsigned kMaxWrites = 64;

  struct Write {
    const Operand* operand;
    uint64_t mask;  // What later writes have left of it.
    uint32_t unit;
    uint32_t older;
  };
  struct Unit {
    uint64_t exposed = 0;
    uint32_t newest = kNone;
  };

  bool is_in_block(uint32_t write) const { return write != kNone && write >= block_start_; }

  void visit(Inst& inst) {
    inst.first_def = inst.first_use = nullptr;
    inst.use_count = 0;
    inst.is_live_out = false;
    inst.is_overwritten = inst.has(kDst) && inst.dst().is_grf();
    if (inst.op == Op::lifetime_end) return;
    for_each_read(inst, [&](Slot slot, Operand& operand) {
      operand.is_exposed = is_untracked(*operand.root());
      if (operand.is_exposed) return;
      map_.for_each(operand,
                    [&](uint32_t unit, uint64_t mask) { read(operand, slot, unit, mask); });
    });
    for_each_write(inst, [&](Slot, const Operand& operand) {
      if (is_untracked(*operand.root())) {
        inst.is_live_out = true;
        inst.is_overwritten = false;
        return;
      }
      map_.for_each(operand, [&](uint32_t unit, uint64_t mask) { write(operand, unit, mask); });
    });
  }

  void read(Operand& operand, Slot slot, uint32_t unit, uint64_t mask) {
    Inst& use = *operand.owner;
    for (uint32_t i = units_[unit].newest; mask && is_in_block(i); i = writes_[i].older) {
      const Write& write = writes_[i];
      if (!(write.mask & mask)) continue;
      Inst& def = *write.operand->owner;
      const Edge* last = def.first_use;
      if (!last || last->use != &use || last->slot != slot) add_edge(kernel_, def, use, slot);
      if (reaches_all_channels(*write.operand, operand)) mask &= ~write.mask;
    }
    if (!mask) return;
    operand.is_exposed = true;
    if (!operand.root()->is_local) units_[unit].exposed |= mask;
  }

  void write(const Operand& operand, uint32_t unit, uint64_t mask) {
    unsigned kept = 0;
    for (uint32_t* link = &units_[unit].newest; is_in_block(*link);) {
      Write& older = writes_[*link];
      if ((older.mask & mask) && hides(operand, *older.operand)) older.mask &= ~mask;
      if (older.mask && ++kept <= kMaxWrites) {
        link = &older.older;
        continue;
      }
      if (older.mask) older.operand->owner->is_live_out = true;
      *link = older.older;
    }
    writes_.push_back({&operand, mask, unit, units_[unit].newest});
    units_[unit].newest = writes_.size() - 1;
  }

  Kernel& kernel_;
  UnitMap map_;
  std::vector<Unit> units_;
  std::vector<Write> writes_;
  uint32_t block_start_ = 0;
  uint32_t leaving_ = 0;  // The writes of blocks that another follows.
};

const Operand* overlapping_result(const Inst& def, const Operand& operand) {
  const Operand* found = nullptr;
  for_each_write(def, [&](Slot, const Operand& result) {
    if (result.root() == operand.root() && result.bounds.overlaps(operand.bounds)) found = &result;
  });
  return found;
}

// An operand that is a part of `source` may see fewer writes than the whole did. Positions are in
// order, as in any pass that moves operands.
bool still_reaches(const Inst& def, const Operand& part, const ChainedOperand& source) {
  const Operand* result = overlapping_result(def, part);
  if (!result) return false;
  const Bounds shared{std::max(result->bounds.left, part.bounds.left),
                      std::min(result->bounds.right, part.bounds.right)};
  for (const Edge* edge = source.first_def; edge; edge = edge->next_def) {
    if (!edge->def || edge->slot != source.slot || edge->def->position <= def.position) continue;
    const Operand* later = overlapping_result(*edge->def, part);
    if (later && later->is_dense && later->bounds.contains(shared) && hides(*later, *result))
      return false;
  }
  return true;
}

void link_source(Kernel& kernel, Inst& use, Slot slot, const ChainedOperand& source) {
  kernel.set(use, slot, source.operand);
  if (!source.operand.has_bounds()) return;
  for (const Edge* edge = source.first_def; edge; edge = edge->next_def) {
    if (edge->def && edge->slot == source.slot &&
        still_reaches(*edge->def, *use.operands[slot], source))
      add_edge(kernel, *edge->def, use, slot);
  }
}

}  // namespace

bool reaches_all_channels(const Operand& def, const Operand& use) {
  const Inst& writer = *def.owner;
  const Inst& reader = *use.owner;
  if (writer.writes_conditionally()) return false;
  if (writer.lanes.no_mask) return true;
  if (reader.lanes.no_mask) return false;
  // Messages, matrices and addresses give each channel what belongs to it.
  if (writer.op == Op::madw || !is_alu(writer.op) || !is_alu(reader.op))
    return use.kind == OperandKind::flag || !use.region.is_scalar() || writer.lanes.size == 1;
  return use.is_indirect() ? use.region.is_vxh() : have_same_channels(def, use);
}

void build_chains(Kernel& kernel) {
  ChainBuilder(kernel).run();
  kernel.has_chains = true;
}

void add_edge(Kernel& kernel, Inst& def, Inst& use, Slot slot) {
  def.first_use = use.first_def =
      kernel.arena.make<Edge>(Edge{&def, &use, slot, def.first_use, use.first_def});
  ++def.use_count;
}

Inst* sole_def(const Inst& use, Slot slot) {
  if (use.operands[slot]->is_exposed) return nullptr;
  Inst* found = nullptr;
  for (const Edge* edge = use.first_def; edge; edge = edge->next_def) {
    if (!edge->def || edge->slot != slot) continue;
    if (found && found != edge->def) return nullptr;
    found = edge->def;
  }
  return found;
}

Inst* exclusive_def(const Inst& use, Slot slot) {
  Inst* def = sole_def(use, slot);
  return def && def->use_count == 1 && !def->is_live_out ? def : nullptr;
}

void replace_sources(Kernel& kernel, Inst& use, std::initializer_list<ChainedOperand> sources) {
  Edge* const old_edges = use.first_def;
  unsigned index = 0;
  for (const ChainedOperand& source : sources)
    link_source(kernel, use, source_slot(index++), source);
  for (; index <= kSrc3; ++index) use.operands[index] = nullptr;
  for (Edge* edge = old_edges; edge; edge = edge->next_def)
    if (edge->def && edge->slot <= kSrc3) cut(*edge);
}

void replace_source(Kernel& kernel, Inst& use, Slot slot, const ChainedOperand& source) {
  Edge* const old_edges = use.first_def;
  link_source(kernel, use, slot, source);
  for (Edge* edge = old_edges; edge; edge = edge->next_def)
    if (edge->def && edge->slot == slot) cut(*edge);
}

void drop_source(Inst& use, Slot slot) {
  for_each_def(use, [&](Edge& edge) {
    if (edge.slot == slot) cut(edge);
  });
  use.operands[slot] = nullptr;
}

void transfer_uses(Kernel& kernel, Inst& from, Inst& to) {
  for_each_use(from, [&](Edge& edge) {
    add_edge(kernel, to, *edge.use, edge.slot);
    cut(edge);
  });
  to.is_live_out |= from.is_live_out;
}

bool is_dead(const Inst& inst) {
  return inst.use_count == 0 && !inst.is_live_out && !has_trait(inst.op, Trait::effects) &&
         !inst.dst().is_indirect();
}

void remove_with_edges(Inst& inst) {
  for_each_def(inst, cut);
  for_each_use(inst, cut);
  Kernel::remove(inst);
}

}  // namespace caprock::visa::g4
