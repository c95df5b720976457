// Decides which values share a channel or a register, and adds a copy wherever a phi or a vector
// operand cannot have what it needs. Afterwards each phi is one web, and takes no instruction.

#include <algorithm>
#include <vector>

#include "compiler/backend/parallel_copy.h"
#include "gallium/drivers/r600/isa/read_ports.h"
#include "gallium/drivers/r600/sb/builder.h"
#include "gallium/drivers/r600/sb/bundles.h"
#include "gallium/drivers/r600/sb/flow_blocks.h"
#include "gallium/drivers/r600/sb/passes.h"

namespace caprock::r600::sb {
namespace {

using backend::Mention;
constexpr uint32_t kNoUnit = backend::Coalescer::kNoUnit;

bool in_registers(const Shader& shader, const Instr& phi) {
  return shader.values[phi.dst[0]].file == File::gpr;
}

// The operands that no encoding allows where they stand.
void legalize_operands(Builder& builder, Instr& instr) {
  builder.move_before(instr);
  for (Operand& index : instr.indices())
    if (!index.is_value()) index = builder.copy(index);
  if (instr.kind != InstrKind::alu || instr.num_srcs < 3) return;
  KcachePorts ports;
  for (Operand& source : instr.srcs())
    if (source.is_kcache() && !ports.reserve(source.id / kChannels, source.chan()))
      source = builder.copy(source);
}

// A constant that an empty else list would load goes before the if, which then needs no ELSE.
bool loads_before_branch(const Block& from, const Operand& source) {
  return !source.is_value() && from.parent && from.parent->otherwise == &from &&
         from.jump == Jump::depart && from.target == from.parent && from.instrs.empty();
}

class Coalescing {
 public:
  Coalescing(Shader& shader, const Frugality& frugality)
      : shader_(shader),
        frugal_(frugality.window != 0),
        builder_(shader),
        blocks_(flow_blocks(shader)),
        interference_(blocks_),
        units_(find_units()),
        bundles_(shader, interference_, units_) {}

  void run() {
    describe_lives();
    bundle_results();
    coalesce_phis();
    for (Block* block : shader_.blocks) {
      zero_ = {};
      for (Instr& instr : block->instrs) gather_sources(instr);
    }
    for (Block* block : shader_.blocks) copy_phi_sources(*block);
    bundles_.finish();
  }

 private:
  // Only values that may share a channel need their lives described.
  std::vector<uint32_t> find_units() {
    for (Block* block : shader_.blocks)
      for (Instr& instr : block->instrs) legalize_operands(builder_, instr);
    std::vector<uint32_t> units(shader_.values.size(), kNoUnit);
    const auto add = [&](ValueId value) {
      if (value != kNoValue && units[value] == kNoUnit)
        units[value] = interference_.add_variable(1, false);
    };
    const auto add_all = [&](const Instr& instr) {
      std::ranges::for_each(instr.dsts(), add);
      for (const Operand& source : instr.srcs())
        if (source.is_value() && instr.kind != InstrKind::fetch) add(source.id);
    };
    std::ranges::for_each(shader_.inputs, add);
    for (const Block* block : shader_.blocks) {
      for (const Instr& phi : block->phis)
        if (in_registers(shader_, phi)) add_all(phi);
      for (const Instr& instr : block->instrs)
        if (instr.kind == InstrKind::fetch || instr.kind == InstrKind::write) add_all(instr);
    }
    return units;
  }

  uint32_t unit_of(const Operand& operand) const {
    return operand.is_value() ? units_[operand.id] : kNoUnit;
  }

  void describe_lives() {
    uint32_t position = 0;
    const auto read = [&](const Operand& source, const Block& block) {
      if (unit_of(source) != kNoUnit) interference_.read(unit_of(source), position, block.index);
    };
    const auto write = [&](ValueId value, const Block& block, uint32_t copy_of = kNoUnit) {
      if (value != kNoValue && units_[value] != kNoUnit)
        interference_.write(units_[value], {position + 1, block.index, Mention::Kind::write}, true,
                            copy_of);
    };
    for (const Block* block : shader_.blocks) {
      blocks_[block->index].positions.begin = position;
      if (block->index == 0)
        for (ValueId input : shader_.inputs) write(input, *block);
      for (const Instr& instr : block->instrs) {
        position += 2;
        if (&instr == block->branch()) {
          const Block& otherwise = *block->opens->otherwise;
          for (const Instr& phi : block->opens->after->phis)
            if (loads_early(otherwise, phi)) write(phi.dst[0], *block);
          position += 2;
        }
        for (const Operand& source : instr.srcs()) read(source, *block);
        for (ValueId result : instr.dsts()) write(result, *block);
      }
      position += 2;
      if (const Block* next = phi_successor(*block)) {
        for (const Instr& phi : next->phis) read(phi.src[block->edge], *block);
        for (const Instr& phi : next->phis)
          if (!loads_early(*block, phi)) write(phi.dst[0], *block, unit_of(phi.src[block->edge]));
      }
      position += 2;
      blocks_[block->index].positions.end = position;
    }
  }

  static bool loads_early(const Block& from, const Instr& phi) {
    return from.jump == Jump::depart && from.jump_target() == phi.block &&
           loads_before_branch(from, phi.src[from.edge]);
  }

  void bundle_results() {
    std::array<ValueId, kNumGprs> first_in;
    first_in.fill(kNoValue);
    for (ValueId input : shader_.inputs) {
      ValueId& first = first_in[shader_.values[input].gpr];
      if (first == kNoValue) first = input;
      bundles_.share_register(first, input, false);
    }
    for (const Block* block : shader_.blocks) {
      for (const Instr& instr : block->instrs) {
        ValueId first = kNoValue;
        for (unsigned i = 0; i < instr.num_dsts; ++i) {
          const ValueId result = instr.dst[i];
          if (result == kNoValue || shader_.values[result].file != File::gpr) continue;
          shader_.values[result].chan = fixed_channel(instr, i);
          if (instr.kind != InstrKind::fetch) continue;
          if (first != kNoValue) {
            bundles_.share_register(first, result, false);
            shader_.values[result].preferred_chan = i;
          } else {
            first = result;
            if (instr.dst[kChannels - 1] != kNoValue) shader_.values[result].preferred_chan = i;
          }
        }
      }
    }
  }

  // Copies in the deepest loops cost most, so they get the first chance to go.
  void coalesce_phis() {
    std::vector<const Block*> edges;
    for (const Block* block : shader_.blocks)
      if (const Block* next = phi_successor(*block); next && !next->phis.empty())
        edges.push_back(block);
    std::ranges::stable_sort(edges, std::greater{}, &Block::loop_depth);
    for (const Block* from : edges)
      for (const Instr& phi : phi_successor(*from)->phis)
        if (const Operand& source = phi.src[from->edge];
            source.is_value() && in_registers(shader_, phi))
          bundles_.share_channel(phi.dst[0], source.id);
  }

  Operand copy(const Operand& source) {
    const Operand result = builder_.copy(source);
    bundles_.add(result.id);
    return result;
  }

  void copy_phi_sources(Block& from) {
    const Block* next = phi_successor(from);
    if (!next || next->phis.empty()) return;
    std::vector<Instr*> phis;
    for (Instr& phi : next->phis) {
      Operand& source = phi.src[from.edge];
      if (!in_registers(shader_, phi)) continue;
      if (loads_early(from, phi)) {
        builder_.move_before(*from.parent->before->branch());
        copy_into_web(phi, source, source);
      } else if (!source.is_value() || bundles_.web_of(source.id) != bundles_.web_of(phi.dst[0])) {
        phis.push_back(&phi);
      }
    }
    if (phis.empty()) return;
    builder_.move_to_end(from);
    Operand saved;
    for (const backend::CopyStep& step :
         backend::sequence_parallel_copies(overwritten_by(phis, from))) {
      Operand& source = phis[step.index]->src[from.edge];
      if (step.kind == backend::CopyStep::Kind::save)
        saved = copy(source);
      else
        copy_into_web(*phis[step.index], source,
                      step.kind == backend::CopyStep::Kind::restore ? saved : source);
    }
  }

  // For each copy, the one that overwrites its source.
  std::vector<uint32_t> overwritten_by(std::span<Instr* const> phis, const Block& from) {
    copy_into_.resize(shader_.values.size(), backend::kReadsNoDestination);
    for (uint32_t i = 0; i < phis.size(); ++i) copy_into_[bundles_.web_of(phis[i]->dst[0])] = i;
    std::vector<uint32_t> reads;
    for (const Instr* phi : phis) {
      const Operand& source = phi->src[from.edge];
      reads.push_back(source.is_value() ? copy_into_[bundles_.web_of(source.id)]
                                        : backend::kReadsNoDestination);
    }
    for (const Instr* phi : phis)
      copy_into_[bundles_.web_of(phi->dst[0])] = backend::kReadsNoDestination;
    return reads;
  }

  void copy_into_web(const Instr& phi, Operand& slot, Operand source) {
    slot = copy(source);
    shader_.values[slot.id].web = bundles_.web_of(phi.dst[0]);
  }

  void gather_sources(Instr& instr) {
    if (instr.kind == InstrKind::alu && !is_interpolation(instr.op)) return;
    builder_.move_before(instr);
    if (instr.kind == InstrKind::spill) {
      const unsigned channel = shader_.values[instr.dst[0]].chan;
      Operand& source = instr.src[0];
      if (!bundles_.pin(source.id, channel)) bundles_.pin((source = copy(source)).id, channel);
    }
    for (const SourceVector& vector : source_vectors(instr)) {
      if (vector.operands.size() == 1 && vector.operands[0].is_literal(0) && !frugal_)
        vector.operands[0] = zero_.is_none() ? zero_ = copy(vector.operands[0]) : zero_;
      // Sharing channels would chain fetches that could go in one clause.
      gather(vector, instr.kind == InstrKind::write);
    }
  }

  static bool needs_channel(const SourceVector& vector, const Operand& operand) {
    const bool selected = operand.is_literal(0) || operand.is_literal(kFloatOne);
    return !operand.is_none() && !(vector.selects_constants && selected);
  }

  // The channels that a vector needs beyond those which the bundle of `anchor` gives it.
  unsigned count_missing(const SourceVector& vector, ValueId anchor) {
    unsigned missing = 0;
    for (unsigned k = 0; k < vector.operands.size(); ++k) {
      const Operand& operand = vector.operands[k];
      if (!needs_channel(vector, operand)) continue;
      const bool repeats = std::ranges::count(vector.operands.first(k), operand);
      const bool inside = operand.is_value() && anchor != kNoValue &&
                          bundles_.bundle_of(operand.id) == bundles_.bundle_of(anchor);
      missing += vector.in_order ? repeats || !inside : !repeats && !inside;
    }
    return missing;
  }

  // Whether no web of the bundle stands where an operand must.
  bool suits_order(const SourceVector& vector, ValueId anchor) {
    for (ValueId member : bundles_.members_of(anchor)) {
      const auto found = std::ranges::find_if(vector.operands, [&](const Operand& operand) {
        return operand.is_value() && bundles_.web_of(operand.id) == member;
      });
      const uint8_t pinned = bundles_.pinned_channel(member);
      if (pinned == kNoChannel) continue;
      if (found != vector.operands.end() ? found - vector.operands.begin() != pinned
                                         : !vector.operands[pinned].is_none())
        return false;
    }
    return true;
  }

  bool has_room(const SourceVector& vector, ValueId anchor) {
    return bundles_.members_of(anchor).size() + count_missing(vector, anchor) <= kChannels &&
           (!vector.in_order || suits_order(vector, anchor));
  }

  // The operand whose bundle has the most of the others, and room for the rest.
  ValueId choose_anchor(const SourceVector& vector, bool reuse) {
    ValueId best = kNoValue;
    unsigned fewest = UINT32_MAX;
    for (const Operand& operand : vector.operands) {
      if (!operand.is_value() || count_missing(vector, operand.id) >= fewest) continue;
      if (reuse && !vector.in_order && !has_room(vector, operand.id))
        for (const Operand& other : vector.operands)
          if (other.is_value()) bundles_.share_register(operand.id, other.id, true);
      if (!has_room(vector, operand.id)) continue;
      best = operand.id;
      fewest = count_missing(vector, best);
    }
    // Later attempts to share may have filled it.
    return best != kNoValue && has_room(vector, best) ? best : kNoValue;
  }

  bool try_to_join(const SourceVector& vector, unsigned k, ValueId anchor, bool reuse) {
    const Operand& operand = vector.operands[k];
    if (!operand.is_value()) return false;
    const bool inside =
        anchor != kNoValue && bundles_.bundle_of(operand.id) == bundles_.bundle_of(anchor);
    if (inside) return !vector.in_order || bundles_.pin(operand.id, k);
    const size_t size = bundles_.members_of(operand.id).size();
    if (vector.in_order && (size > 1 || !bundles_.pin(operand.id, k))) return false;
    if (anchor == kNoValue) return has_room(vector, operand.id);
    // Its bundle may bring other operands along, and webs that are none.
    const unsigned brought = count_missing(vector, kNoValue) - count_missing(vector, operand.id);
    const size_t total = bundles_.members_of(anchor).size() + count_missing(vector, anchor) + size;
    return total - brought <= kChannels && bundles_.share_register(anchor, operand.id, reuse);
  }

  void gather(const SourceVector& vector, bool reuse) {
    const std::span<Operand> operands = vector.operands;
    ValueId anchor = choose_anchor(vector, reuse);
    for (unsigned k = 0; k < operands.size(); ++k) {
      if (!needs_channel(vector, operands[k])) continue;
      if (!try_to_join(vector, k, anchor, reuse && !vector.in_order)) {
        const Operand original = operands[k];
        operands[k] = copy(original);
        if (vector.in_order)
          bundles_.pin(operands[k].id, k);
        else
          std::ranges::replace(operands.subspan(k), original, Operand(operands[k]));
        if (anchor != kNoValue && !bundles_.share_register(anchor, operands[k].id, false))
          return gather_copies(vector);
      }
      if (anchor == kNoValue) anchor = operands[k].id;
      if (reuse) shader_.values[bundles_.web_of(operands[k].id)].preferred_chan = k;
    }
  }

  // The way that always works.
  void gather_copies(const SourceVector& vector) {
    ValueId anchor = kNoValue;
    for (unsigned k = 0; k < vector.operands.size(); ++k) {
      Operand& operand = vector.operands[k];
      if (!needs_channel(vector, operand)) continue;
      operand = copy(operand);
      if (vector.in_order) bundles_.pin(operand.id, k);
      if (anchor == kNoValue) anchor = operand.id;
      bundles_.share_register(anchor, operand.id, false);
    }
  }

  Shader& shader_;
  bool frugal_;
  Builder builder_;
  std::vector<backend::FlowBlock> blocks_;
  backend::Coalescer interference_;
  std::vector<uint32_t> units_;
  Bundles bundles_;
  std::vector<uint32_t> copy_into_;  // By web.
  Operand zero_;                     // In this block, for fetches at constant addresses.
};

}  // namespace

void coalesce(Shader& shader, const Frugality& frugality) { Coalescing(shader, frugality).run(); }

}  // namespace caprock::r600::sb
