#include "compiler/nir/lower/promotable_slots.h"

#include <algorithm>
#include <utility>

namespace caprock::nir {
namespace {

// Variables past this many slots in all stay in memory.
constexpr uint64_t kMaxSlots = 1 << 22;

}  // namespace

PromotableSlots::PromotableSlots(Function& function)
    : owns_globals_(function.shader->functions.size() == 1),
      places_(function.num_defs),
      first_slots_(function.shader->num_variables, kNone) {
  derefs.reserve(64);
  stores.reserve(64);
  last_load.reserve(64);
  scan(function.body);

  in_memory_.resize(count());
  std::ranges::sort(memory_ranges_);
  uint32_t slot = 0;
  for (const auto& [begin, end] : memory_ranges_)
    for (slot = std::max(slot, begin); slot < end; ++slot) in_memory_[slot] = true;
}

void PromotableSlots::scan(CfList& list) {
  for (CfNode& node : list) {
    if (Block* block = node.as<Block>()) {
      for (Instr& instr : block->instrs) scan(instr);
    } else if (If* branch = node.as<If>()) {
      scan(branch->then_list);
      scan(branch->else_list);
    } else {
      const size_t index = loops.size();
      loops.push_back({position_ + 1, static_cast<uint32_t>(stores.size()), 0});
      scan(node.as<Loop>()->body);
      loops[index].end_store = stores.size();
    }
  }
}

void PromotableSlots::scan(Instr& instr) {
  if (Deref* deref = instr.as<Deref>()) {
    if (has_any(deref->mode, kTemporaryModes)) place(*deref);
    return;
  }
  const Intrinsic* access = instr.as<Intrinsic>();
  if (!access || (access->op != IntrinsicOp::load_deref && access->op != IntrinsicOp::store_deref))
    return;
  ++position_;
  const uint32_t slot = places_[deref_source(*access).index].slot;
  if (slot >= kOutOfBounds) return;
  // A store to a part also reads the rest, but that matters only if a load follows.
  if (access->op == IntrinsicOp::store_deref)
    stores.push_back(slot);
  else
    last_load[slot] = position_;
}

uint32_t PromotableSlots::first_slot(const Variable& variable) {
  uint32_t& first = first_slots_[variable.index];
  if (first != kNone || (variable.mode == VarMode::shader_temp && !owns_globals_) ||
      !variable.initializer.empty())
    return first;
  const uint64_t end = count() + layout_.size(*variable.type);
  if (end > kMaxSlots || end == count()) return kNone;
  first = count();
  last_load.resize(end);
  return first;
}

void PromotableSlots::keep_in_memory(const Deref& deref) {
  Place& place = places_[deref.index];
  if (place.slot >= kOutOfBounds || std::exchange(place.pinned, true)) return;
  memory_ranges_.emplace_back(place.slot, place.slot + layout_.size(*deref.type));
}

void PromotableSlots::place(Deref& deref) {
  derefs.push_back(&deref);
  uint32_t& slot = places_[deref.index].slot;
  const Deref* parent = deref.parent_deref();
  if (deref.deref_kind == DerefKind::var) {
    slot = first_slot(*deref.var);
  } else if (deref.deref_kind == DerefKind::struct_ || deref.deref_kind == DerefKind::array) {
    slot = places_[parent->index].slot;
    if (slot >= kOutOfBounds || parent->type->is_vector_or_scalar()) {
      // A component shares its vector's slot.
    } else if (deref.deref_kind == DerefKind::struct_) {
      slot += layout_.field_offset(*parent->type, deref.field);
    } else if (const auto index = const_value(deref.array_index())) {
      slot = *index < parent->type->length ? slot + *index * layout_.stride(*parent->type)
                                           : kOutOfBounds;
    } else {
      keep_in_memory(*parent);
      slot = kNone;
    }
  } else if (parent) {
    // Casts and pointer arithmetic may reach anywhere in the variable.
    while (parent->parent_deref()) parent = parent->parent_deref();
    keep_in_memory(*parent);
  }

  for (const Src& use : deref.uses()) {
    const Instr* user = use.parent_instr();
    const Intrinsic* access = user ? user->as<Intrinsic>() : nullptr;
    const bool is_plain =
        access ? access->op == IntrinsicOp::load_deref || access->op == IntrinsicOp::store_deref
               : user && user->kind == InstrKind::deref;
    if (!is_plain || &use != user->src) keep_in_memory(deref);
  }
}

}  // namespace caprock::nir
