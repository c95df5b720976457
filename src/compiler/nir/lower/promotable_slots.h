#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/nir/lower/layout.h"

namespace caprock::nir {

// Numbers the vectors and scalars of a function's temporary variables, and finds those that are
// only loaded and stored through constant indices. Those slots can become SSA values.
class PromotableSlots {
 public:
  static constexpr uint32_t kNone = ~0U;
  static constexpr uint32_t kOutOfBounds = kNone - 1;  // Reads as undefined; drops stores.

  struct LoopInfo {
    uint32_t start;        // The position of its first access.
    uint32_t first_store;  // Its stores are these of `stores`.
    uint32_t end_store;
  };

  explicit PromotableSlots(Function& function);

  // The promotable slot that holds what `deref` points to, or one of the two constants.
  uint32_t slot_of(const Deref& deref) const {
    const uint32_t slot = places_[deref.index].slot;
    return slot < kOutOfBounds && in_memory_[slot] ? kNone : slot;
  }
  uint32_t count() const { return last_load.size(); }

  // Positions count the function's loads and stores of derefs from 1, in source order.
  std::vector<uint32_t> last_load;  // By slot; 0 if it is never loaded.
  std::vector<uint32_t> stores;     // Their slots, in source order.
  std::vector<LoopInfo> loops;      // In source order.
  std::vector<Deref*> derefs;       // Of temporaries, in source order.

 private:
  struct Place {
    uint32_t slot = kNone;  // The first.
    bool pinned = false;    // All its slots are known to stay in memory.
  };

  void scan(CfList& list);
  void scan(Instr& instr);
  void place(Deref& deref);
  uint32_t first_slot(const Variable& variable);
  void keep_in_memory(const Deref& deref);

  const bool owns_globals_;
  Layout layout_{Layout::Unit::leaves};
  std::vector<Place> places_;          // By deref.
  std::vector<uint32_t> first_slots_;  // By variable.
  std::vector<bool> in_memory_;
  std::vector<std::pair<uint32_t, uint32_t>> memory_ranges_;
  uint32_t position_ = 0;
};

}  // namespace caprock::nir
