#include <algorithm>
#include <vector>

#include "compiler/backend/linear_scan.h"
#include "gallium/drivers/r600/sb/builder.h"
#include "gallium/drivers/r600/sb/registers.h"

namespace caprock::r600::sb {
namespace {

class Spiller {
 public:
  Spiller(Shader& shader, SpillCounts& counts)
      : shader_(shader),
        counts_(counts),
        builder_(shader),
        stored_(shader.values.size(), kNoValue) {}

  void run(std::span<const ValueId> webs) {
    note_lines(webs);
    make_scratch_values(webs);
    Block& entry = *shader_.blocks[0];
    for (Block* block : shader_.blocks) {
      for (Instr& phi : block->phis) rewrite_phi(phi);
      for (Instr& instr : block->instrs) rewrite(instr);
    }
    Instr* first_original = entry.instrs.first();
    for (ValueId input : shader_.inputs)
      if (is_spilled(input)) store(input, Operand::value(input), entry, first_original);
  }

 private:
  bool is_spilled(ValueId value) const {
    return value < stored_.size() && stored_[value] != kNoValue;
  }

  void note_lines(std::span<const ValueId> webs) {
    std::vector<uint32_t> lines(shader_.values.size());
    for (const Value& value : shader_.values)
      if (value.def && value.web != kNoValue && !lines[value.web])
        lines[value.web] = value.def->line;
    for (ValueId web : webs) shader_.spilled_lines.push_back(lines[web]);
  }

  // A web takes one channel of a slot, the one that it had in its register.
  void make_scratch_values(std::span<const ValueId> webs) {
    std::array<uint32_t, kChannels> next_slot;
    next_slot.fill(shader_.scratch_slots);
    for (ValueId web : webs) {
      const ValueId first = stored_[web] = shader_.add_value(nullptr, File::scratch);
      Value& value = shader_.values[first];
      value.chan = shader_.values[web].chan;
      value.gpr = std::min<uint32_t>(next_slot[value.chan]++, kNoGpr);
      value.web = value.bundle = first;
    }
    shader_.scratch_slots = std::ranges::max(next_slot);
    counts_.values += webs.size();
    for (ValueId id = 0; id < stored_.size(); ++id) {
      const ValueId web = shader_.values[id].web;
      if (shader_.values[id].file != File::gpr || web == id || !is_spilled(web)) continue;
      stored_[id] = shader_.values.size();
      shader_.values.push_back(Value(shader_.values[stored_[web]]));
    }
  }

  void rewrite_phi(Instr& phi) {
    if (!is_spilled(phi.dst[0])) return;
    phi.dst[0] = stored_[phi.dst[0]];
    shader_.values[phi.dst[0]].def = &phi;
    for (Operand& source : phi.srcs()) source.id = stored_[source.id];
  }

  void rewrite(Instr& instr) {
    builder_.move_before(instr);
    for (const Operand source : instr.srcs()) {
      if (!source.is_value() || !is_spilled(source.id)) continue;
      Instr* reload = shader_.make_instr(InstrKind::reload, 1);
      reload->src[0] = Operand::value(stored_[source.id]);
      const ValueId reloaded = builder_.insert(reload, 1).dst[0];
      for (Operand& other : instr.srcs())
        if (other.is_value() && other.id == source.id) other.id = reloaded;
    }
    Block& block = *instr.block;
    Instr* following = instr.next;
    for (ValueId result : instr.dsts()) {
      if (!is_spilled(result)) continue;
      const bool only_moves =
          instr.is_copy() && instr.src[0].is_value() && !instr.src[0].has_modifiers();
      store(result, only_moves ? instr.src[0] : Operand::value(result), block, following);
      if (only_moves) block.instrs.remove(&instr);
    }
  }

  void store(ValueId value, Operand source, Block& block, Instr* before) {
    Instr* spill = shader_.make_instr(InstrKind::spill, 1);
    spill->src[0] = source;
    spill->num_dsts = 1;
    spill->dst[0] = stored_[value];
    spill->block = &block;
    spill->line = shader_.line;
    shader_.values[stored_[value]].def = spill;
    block.instrs.insert_before(before, spill);
    ++counts_.stores;
  }

  Shader& shader_;
  SpillCounts& counts_;
  Builder builder_;
  std::vector<ValueId> stored_;  // By value, its twin in scratch.
};

}  // namespace

std::vector<ValueId> choose_spills(const Shader& shader, const Lives& lives, uint32_t budget) {
  std::vector<ValueId> chosen;
  for (unsigned channel = 0; channel < kChannels; ++channel) {
    std::vector<ValueId> webs;
    std::vector<backend::RegisterRequest> requests;
    std::vector<backend::Interval> hulls;
    for (ValueId web = 0; web < shader.values.size(); ++web) {
      const Lives::Life& life = lives[web];
      if (!life.needs_register || shader.values[web].chan != channel) continue;
      const bool is_brief = life.hull.end - life.hull.begin <= 1;
      const bool stays = is_brief || (life.is_spill_code && life.writes == 1);
      requests.push_back(
          {.first_unit = static_cast<uint32_t>(hulls.size()),
           .units = 1,
           .spill_cost = stays ? backend::RegisterRequest::kNeverSpill : life.accesses});
      hulls.push_back(life.hull);
      webs.push_back(web);
    }
    uint32_t left = budget;
    for (const Array& array : shader.arrays)
      if (array.chan == channel) left -= std::min<uint32_t>(left, array.size);
    for (uint32_t request : backend::choose_spills(requests, hulls, {}, left))
      chosen.push_back(webs[request]);
  }
  return chosen;
}

void spill(Shader& shader, std::span<const ValueId> webs, SpillCounts& counts) {
  Spiller(shader, counts).run(webs);
}

}  // namespace caprock::r600::sb
