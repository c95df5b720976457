#pragma once

// Def-use chains within blocks. An edge joins a write to each read that may see some of it.
// Variables that indirect operands reach have none: their reads are exposed, their writes live.

#include "intel/visa/g4/ir.h"

namespace caprock::visa::g4 {

// It is in the lists of both its ends. A cut edge stays there, without a `def`.
struct Edge {
  Inst* def;
  Inst* use;
  Slot slot;
  Edge* next_use;
  Edge* next_def;
};

void build_chains(Kernel& kernel);

void add_edge(Kernel& kernel, Inst& def, Inst& use, Slot slot);

template <class Visit>
void for_each_use(const Inst& def, Visit&& visit) {
  for (Edge* edge = def.first_use; edge; edge = edge->next_use)
    if (edge->def) visit(*edge);
}

template <class Visit>
void for_each_def(const Inst& use, Visit&& visit) {
  for (Edge* edge = use.first_def; edge; edge = edge->next_def)
    if (edge->def) visit(*edge);
}

inline void cut(Edge& edge) {
  --edge.def->use_count;
  edge.def = nullptr;
}

// The one instruction that gives all that an operand reads, in every channel; or null.
Inst* sole_def(const Inst& use, Slot slot);
// The same, if nothing else reads that instruction's results.
Inst* exclusive_def(const Inst& use, Slot slot);

// A source, with where its value comes from, on its way to another instruction or slot.
struct ChainedOperand {
  Operand operand;
  Edge* first_def = nullptr;
  Slot slot = kSrc0;
};
inline ChainedOperand chained(const Inst& inst, Slot slot) {
  return {*inst.operands[slot], inst.first_def, slot};
}
// Replaces all the sources of `use`, and their edges.
void replace_sources(Kernel& kernel, Inst& use, std::initializer_list<ChainedOperand> sources);
void replace_source(Kernel& kernel, Inst& use, Slot slot, const ChainedOperand& source);
// Takes an operand away, with its edges.
void drop_source(Inst& use, Slot slot);

// What read results of `from` now reads those of `to`.
void transfer_uses(Kernel& kernel, Inst& from, Inst& to);

bool is_dead(const Inst& inst);
void remove_with_edges(Inst& inst);

// Whether every channel of `use` that is on finds the write of `def` wherever the two overlap.
bool reaches_all_channels(const Operand& def, const Operand& use);

}  // namespace caprock::visa::g4
