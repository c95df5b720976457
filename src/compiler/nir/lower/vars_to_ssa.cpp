// Builds SSA form in one walk of the control flow tree. The walk keeps each slot's current value,
// with a log to undo a branch. Where values meet it only notes a merge; a merge becomes a phi when
// something reads it, so no dead phi is ever made.

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "compiler/nir/lower/lower.h"
#include "compiler/nir/lower/promotable_slots.h"
#include "compiler/nir/lower/vector_index.h"
#include "util/bits.h"

namespace caprock::nir {
namespace {

// A null Reaching is an undefined value.
struct Reaching {
  Def* def = nullptr;  // For a merge, its phi once that exists.
  Block* merge_block = nullptr;
  std::span<Block*> predecessors;
  Reaching** incoming = nullptr;  // One for each predecessor.
};

struct Assignment {
  uint32_t slot;
  Reaching* value;
};

class SsaBuilder {
 public:
  SsaBuilder(Function& function, const PromotableSlots& slots)
      : function_(function), slots_(slots), current_(slots.count()), marks_(slots.count()) {
    log_.reserve(slots.stores.size());
  }

  bool run() {
    walk(function_.body);
    complete_phis();
    return progress_;
  }

 private:
  // The values of a loop's slots on one edge that leaves its body.
  struct Edge {
    Block* from;
    std::span<Reaching*> values;
  };
  struct OpenLoop {
    std::vector<uint32_t> slots;
    std::vector<Edge> breaks;
    std::vector<Edge> back_edges;
  };
  struct Mark {
    uint32_t stamp = 0;
    Reaching* value = nullptr;
  };

  void assign(uint32_t slot, Reaching* value) {
    log_.push_back({slot, current_[slot]});
    current_[slot] = value;
  }

  bool is_loaded_later(uint32_t slot) const {
    return slots_.last_load[slot] >= (loop_ ? outermost_loop_start_ : position_ + 1);
  }

  Def* undefined(unsigned components, unsigned bit_size) {
    if (!undef_ || undef_->num_components != components || undef_->bit_size != bit_size)
      undef_ = Builder(Cursor::start_of(*function_.start_block())).undef(components, bit_size);
    return undef_;
  }

  Def* materialize(Reaching* value, unsigned components, unsigned bit_size) {
    if (!value) return undefined(components, bit_size);
    if (!value->def) {
      value->def = Builder(function_).phi(*value->merge_block, components, bit_size);
      incomplete_.push_back(value);
    }
    return value->def;
  }

  void complete_phis() {
    while (!incomplete_.empty()) {
      const Reaching& merge = *incomplete_.back();
      incomplete_.pop_back();
      Phi& phi = *merge.def->as<Phi>();
      for (size_t i = 0; i < merge.predecessors.size(); ++i)
        phi.add_src(function_.arena(), merge.predecessors[i],
                    materialize(merge.incoming[i], phi.num_components, phi.bit_size));
    }
  }

  void promote_load(Intrinsic& load, uint32_t slot, const Type& vector, Def* component) {
    Def* value = materialize(slot < slots_.count() ? current_[slot] : nullptr, vector.length,
                             vector.bit_size);
    if (component) {
      Builder b(load);
      value = extract_component(b, value, component);
    }
    load.replace_uses(value);
  }

  void promote_store(Intrinsic& store, uint32_t slot, const Type& vector, Def* component) {
    if (slot == PromotableSlots::kOutOfBounds || !is_loaded_later(slot)) return;
    Def* value = store.src[1].def;
    if (component || store.write_mask() != low_bits(vector.length)) {
      Builder b(store);
      Def* old = materialize(current_[slot], vector.length, vector.bit_size);
      std::array<Scalar, kMaxComponents> merged;
      for (uint8_t i = 0; i < vector.length; ++i)
        merged[i] = {store.write_mask() >> i & 1 ? value : old, i};
      value = component ? insert_component(b, old, value, component)
                        : b.vec({merged.data(), vector.length});
    }
    assign(slot, arena_.make<Reaching>(Reaching{.def = value}));
  }

  void visit(Intrinsic& access) {
    const bool is_load = access.op == IntrinsicOp::load_deref;
    if (!is_load && access.op != IntrinsicOp::store_deref) return;
    ++position_;
    const Deref& deref = deref_source(access);
    const uint32_t slot = slots_.slot_of(deref);
    if (slot == PromotableSlots::kNone) return;
    const Deref* parent = deref.parent_deref();
    const bool is_component = parent && parent->type->is_vector_or_scalar();
    const Type& vector = *(is_component ? parent : &deref)->type;
    Def* component = is_component ? deref.array_index() : nullptr;
    if (is_load)
      promote_load(access, slot, vector, component);
    else
      promote_store(access, slot, vector, component);
    access.remove();
    progress_ = true;
  }

  Edge edge_from(Block& block, const OpenLoop& loop) {
    const Edge edge{&block, arena_.make_array<Reaching*>(loop.slots.size())};
    for (size_t i = 0; i < loop.slots.size(); ++i) edge.values[i] = current_[loop.slots[i]];
    return edge;
  }

  // Returns whether control can reach the end of the list, given that it reaches its start.
  bool walk(CfList& list) {
    bool reaches_end = true;
    for (CfNode& node : list) {
      if (If* branch = node.as<If>()) {
        reaches_end &= walk(*branch);
      } else if (Loop* loop = node.as<Loop>()) {
        reaches_end &= walk(*loop);
      } else {
        Block& block = *node.as<Block>();
        for (Instr& instr : block.instrs)
          if (Intrinsic* intrinsic = instr.as<Intrinsic>()) visit(*intrinsic);
        const Jump* jump = block.jump();
        if (!jump) continue;
        reaches_end = false;
        if (jump->jump == JumpKind::break_) loop_->breaks.push_back(edge_from(block, *loop_));
        if (jump->jump == JumpKind::continue_)
          loop_->back_edges.push_back(edge_from(block, *loop_));
      }
    }
    return reaches_end;
  }

  // Undoes the log down to `size`, and appends each changed slot's last value to `undone_`.
  void undo(size_t size) {
    const uint32_t stamp = ++stamps_;
    for (; log_.size() > size; log_.pop_back()) {
      const auto [slot, before] = log_.back();
      if (std::exchange(marks_[slot].stamp, stamp) != stamp)
        undone_.push_back({slot, current_[slot]});
      current_[slot] = before;
    }
  }

  bool walk(If& branch) {
    const size_t log_size = log_.size();
    const size_t then_begin = undone_.size();
    const bool then_goes_on = walk(branch.then_list);
    undo(log_size);
    const size_t else_begin = undone_.size();
    const bool else_goes_on = walk(branch.else_list);
    if (then_goes_on) {
      undo(log_size);
      const std::span<const Assignment> undone(undone_);
      const auto then_values = undone.subspan(then_begin, else_begin - then_begin);
      if (else_goes_on)
        merge_branches(branch, then_values, undone.subspan(else_begin));
      else
        for (const auto& [slot, value] : then_values) assign(slot, value);
    }
    undone_.resize(then_begin);
    return then_goes_on || else_goes_on;
  }

  void merge_branches(If& branch, std::span<const Assignment> then_values,
                      std::span<const Assignment> else_values) {
    const std::span<Block*> predecessors = arena_.make_array<Block*>(2);
    predecessors[0] = branch.then_list.last_block();
    predecessors[1] = branch.else_list.last_block();
    const auto merge = [&](uint32_t slot, Reaching* from_then, Reaching* from_else) {
      if (!is_loaded_later(slot)) return;
      const std::span<Reaching*> incoming = arena_.make_array<Reaching*>(2);
      incoming[0] = from_then;
      incoming[1] = from_else;
      assign(slot, arena_.make<Reaching>(
                       Reaching{nullptr, branch.block_after(), predecessors, incoming.data()}));
    };
    const uint32_t in_then = ++stamps_;
    for (const auto& [slot, value] : then_values) marks_[slot] = {in_then, value};
    for (const auto& [slot, value] : else_values) {
      const Mark mark = std::exchange(marks_[slot], {});
      merge(slot, mark.stamp == in_then ? mark.value : current_[slot], value);
    }
    for (const auto& [slot, value] : then_values)
      if (marks_[slot].stamp == in_then) merge(slot, value, current_[slot]);
  }

  std::span<Block*> sources_of(const std::vector<Edge>& edges) {
    const std::span<Block*> blocks = arena_.make_array<Block*>(edges.size());
    for (size_t e = 0; e < edges.size(); ++e) blocks[e] = edges[e].from;
    return blocks;
  }

  std::span<Reaching*> values_on(const std::vector<Edge>& edges, size_t i) {
    const std::span<Reaching*> values = arena_.make_array<Reaching*>(edges.size());
    for (size_t e = 0; e < edges.size(); ++e) values[e] = edges[e].values[i];
    return values;
  }

  bool walk(Loop& loop) {
    const PromotableSlots::LoopInfo& info = slots_.loops[loops_seen_++];
    if (!loop_) outermost_loop_start_ = info.start;
    OpenLoop open;
    OpenLoop* outer = std::exchange(loop_, &open);
    const uint32_t stamp = ++stamps_;
    for (uint32_t i = info.first_store; i < info.end_store; ++i) {
      const uint32_t slot = slots_.stores[i];
      if (std::exchange(marks_[slot].stamp, stamp) != stamp && is_loaded_later(slot))
        open.slots.push_back(slot);
    }

    // The way in is the header's first edge.
    open.back_edges.push_back(edge_from(*loop.block_before(), open));
    const std::span<Reaching> at_header = arena_.make_array<Reaching>(open.slots.size());
    for (size_t i = 0; i < open.slots.size(); ++i) {
      at_header[i].merge_block = loop.header();
      assign(open.slots[i], &at_header[i]);
    }
    walk(loop.body);
    Block& last = *loop.body.last_block();
    if (!last.jump()) open.back_edges.push_back(edge_from(last, open));
    loop_ = outer;

    const std::span<Block*> header_sources = sources_of(open.back_edges);
    const std::span<Block*> exit_sources = sources_of(open.breaks);
    for (size_t i = 0; i < open.slots.size(); ++i) {
      at_header[i].predecessors = header_sources;
      at_header[i].incoming = values_on(open.back_edges, i).data();
      if (open.breaks.empty() || !is_loaded_later(open.slots[i])) continue;
      const std::span<Reaching*> values = values_on(open.breaks, i);
      const bool agree = std::ranges::count(values, values[0]) == std::ssize(values);
      assign(open.slots[i], agree ? values[0]
                                  : arena_.make<Reaching>(Reaching{nullptr, loop.block_after(),
                                                                   exit_sources, values.data()}));
    }
    return !open.breaks.empty();
  }

  Function& function_;
  const PromotableSlots& slots_;
  Arena arena_;
  std::vector<Reaching*> current_;
  std::vector<Mark> marks_;
  std::vector<Assignment> log_;     // What each slot held before an assignment.
  std::vector<Assignment> undone_;  // A stack, with a part for each open if.
  std::vector<Reaching*> incomplete_;
  OpenLoop* loop_ = nullptr;
  Def* undef_ = nullptr;
  uint32_t loops_seen_ = 0;
  uint32_t outermost_loop_start_ = 0;
  uint32_t position_ = 0;
  uint32_t stamps_ = 0;
  bool progress_ = false;
};

bool promote(Function& function, std::vector<bool>& is_used) {
  const PromotableSlots slots(function);
  bool progress = slots.count() != 0 && SsaBuilder(function, slots).run();
  for (auto deref = slots.derefs.rbegin(); deref != slots.derefs.rend(); ++deref) {
    if ((*deref)->is_unused()) {
      (*deref)->remove();
      progress = true;
    } else if ((*deref)->var) {
      is_used[(*deref)->var->index] = true;
    }
  }
  const ArenaVector<Variable*> locals = function.locals;
  function.locals.clear();
  for (Variable* local : locals)
    if (is_used[local->index]) function.locals.push_back(function.arena(), local);
  return progress || function.locals.size() != locals.size();
}

}  // namespace

bool lower_vars_to_ssa(Shader& shader) {
  if (shader.functions.size() == 1 && !has_temporary_variables(shader)) return false;
  std::vector<bool> is_used(shader.num_variables);
  bool progress = false;
  for (Function* function : shader.functions) progress |= promote(*function, is_used);
  return std::erase_if(shader.variables,
                       [&](const Variable* variable) {
                         return variable->mode == VarMode::shader_temp && !is_used[variable->index];
                       }) != 0 ||
         progress;
}

}  // namespace caprock::nir
