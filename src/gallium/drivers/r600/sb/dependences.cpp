#include "gallium/drivers/r600/sb/dependences.h"

#include <algorithm>

#include "gallium/drivers/r600/isa/read_ports.h"

namespace caprock::r600::sb {

Dependences::Dependences(const Shader& shader)
    : shader_(shader), storage_of_(shader.values.size(), kNone), storages_(Effects::kKinds) {
  for (ValueId id = 0; id < shader.values.size(); ++id) {
    const ValueId web = shader.values[id].web;
    if (web == id || storage_of_[web] != kNone) continue;
    storage_of_[web] = storages_.size();
    storages_.emplace_back();
  }
}

void Dependences::build(const Block& block) {
  block_ = block.index;
  nodes.clear();
  edges.clear();
  reads_.clear();
  for (Instr& instr : block.instrs) add_node(instr);
  find_heights();
}

void Dependences::add_edge(uint32_t from, bool same_group) {
  const uint32_t to = nodes.size() - 1;
  if (from == to) return;
  Node& earlier = nodes[from];
  Node& later = nodes[to];
  const bool shares_clause = same_group && later.queue == Queue::fetch;
  later.level =
      std::max(later.level, earlier.level + (earlier.queue == Queue::fetch && !shares_clause));
  if (earlier.first_edge != kNone && edges[earlier.first_edge].to == to) {
    edges[earlier.first_edge].same_group &= same_group;
    return;
  }
  edges.push_back({to, earlier.first_edge, same_group});
  earlier.first_edge = edges.size() - 1;
  ++later.waits_for;
}

Dependences::Storage& Dependences::storage(uint32_t index) {
  Storage& found = storages_[index];
  if (found.block != block_) found = {block_};
  return found;
}

void Dependences::read(Storage& from) {
  if (from.writer != kNone) add_edge(from.writer, false);
  reads_.push_back({static_cast<uint32_t>(nodes.size() - 1), from.last_read});
  from.last_read = reads_.size() - 1;
}

void Dependences::write(Storage& to, bool after_reads_in_group) {
  if (to.writer != kNone) add_edge(to.writer, false);
  for (uint32_t r = to.last_read; r != kNone; r = reads_[r].previous)
    add_edge(reads_[r].node, after_reads_in_group);
  to.writer = nodes.size() - 1;
  to.last_read = kNone;
}

void Dependences::add_node(Instr& instr) {
  instr.number = nodes.size();
  nodes.push_back({.instr = &instr, .queue = queue_of(instr)});
  for (const Operand& source : instr.srcs()) {
    if (!source.is_value()) continue;
    const Value& value = shader_.values[source.id];
    if (storage_of_[value.web] != kNone)
      read(storage(storage_of_[value.web]));
    else if (value.def && value.def->block == instr.block && value.def->kind != InstrKind::phi)
      add_edge(value.def->number, false);
  }
  for (ValueId result : instr.dsts())
    if (result != kNoValue && storage_of_[shader_.values[result].web] != kNone)
      write(storage(storage_of_[shader_.values[result].web]), true);
  if (is_pure(instr)) return link_dot_product(instr);
  const Effects effects = effects_of(instr);
  for (unsigned kind : set_bits(effects.reads)) read(storage(kind));
  for (unsigned kind : set_bits(effects.writes)) write(storage(kind), false);
}

// A product and the multiply-adds that sum it with others can run in one group.
void Dependences::link_dot_product(const Instr& instr) {
  if (instr.op != AluOp::muladd_ieee || instr.src[2].has_modifiers()) return;
  const Instr* addend = shader_.def_of(instr.src[2]);
  if (!addend || addend->block != instr.block || addend->clamp || addend->omod) return;
  const Value& sum = shader_.values[instr.src[2].id];
  if (sum.uses != 1 || storage_of_[sum.web] != kNone || addend->kind != InstrKind::alu) return;
  Node& previous = nodes[addend->number];
  if (addend->op != AluOp::mul_ieee && previous.part == 0) return;
  if (previous.part == kChannels - 1) return;

  KcachePorts ports;
  const Instr* part = &instr;
  for (unsigned i = 0; i < previous.part + 2U; ++i, part = shader_.def_of(part->src[2]))
    for (const Operand& factor : part->srcs().first(2))
      if (factor.is_kcache() && !ports.reserve(factor.id / kChannels, factor.chan())) return;
  previous.next_part = instr.number;
  nodes.back().part = previous.part + 1;
}

void Dependences::find_heights() {
  for (size_t i = nodes.size(); i-- > 0;) {
    Node& node = nodes[i];
    uint32_t latency = node.queue == Queue::fetch ? kFetchLatency : 1;
    if (node.instr->is(AluFamily::lds_return)) latency = 2;
    node.height = latency;
    for (uint32_t e = node.first_edge; e != kNone; e = edges[e].next) {
      const bool free = edges[e].same_group || edges[e].to == node.next_part;
      node.height = std::max(node.height, nodes[edges[e].to].height + (free ? 0 : latency));
    }
  }
}

}  // namespace caprock::r600::sb
