#pragma once

// Which parts of which variables instructions read and write. Variables are cut into units of one
// size, and a mask has a bit for each byte (in a flag, each bit) of a unit.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "intel/visa/g4/ir.h"
#include "util/bits.h"

namespace caprock::visa::g4 {

// Calls `visit(unit within the root, mask)`, with 2 to the `shift` granules in a unit.
template <class Visit>
void for_each_unit(Bounds bounds, unsigned shift, Visit&& visit) {
  for (uint32_t unit = bounds.left >> shift; unit <= bounds.right >> shift; ++unit) {
    const uint32_t start = unit << shift;
    const uint32_t from = std::max(bounds.left, start) - start;
    const uint32_t to = std::min(bounds.right + 1 - start, 1U << shift);
    visit(unit, low_bits(to) & ~low_bits(from));
  }
}

template <class Visit>
void for_each_unit(const Operand& operand, unsigned shift, Visit&& visit) {
  if (operand.is_dense) return for_each_unit(operand.bounds, shift, visit);
  uint32_t unit = operand.bounds.left >> shift;
  uint64_t mask = 0;
  for (unsigned channel = 0; channel < operand.owner->lanes.size; ++channel) {
    const uint32_t byte = operand.bounds.left + operand.region.element(channel) * operand.size();
    if (byte >> shift != unit) {
      visit(unit, mask);
      unit = byte >> shift;
      mask = 0;
    }
    mask |= low_bits(operand.size()) << (byte & low_bits(shift));
  }
  visit(unit, mask);
}

// Calls `visit(slot, operand)` for the variables that the instruction names and reads. An indirect
// destination reads its address.
template <class Visit>
void for_each_read(const Inst& inst, Visit&& visit) {
  for (unsigned slot = 0; slot <= kDst; ++slot) {
    Operand* operand = inst.operands[slot];
    if (operand && (slot == kDst ? operand->is_indirect() : operand->has_bounds()))
      visit(static_cast<Slot>(slot), *operand);
  }
}

template <class Visit>
void for_each_write(const Inst& inst, Visit&& visit) {
  for (unsigned slot = kDst; slot < kSlotCount; ++slot) {
    Operand* operand = inst.operands[slot];
    if (operand && operand->has_bounds() && !operand->is_indirect())
      visit(static_cast<Slot>(slot), *operand);
  }
}

// Calls `visit(root, is_written)` for the variables that indirect operands may reach.
template <class Visit>
void for_each_pointee(const Inst& inst, Visit&& visit) {
  for (const Slot slot : {kSrc0, kSrc1, kSrc2, kDst}) {
    const Operand* operand = inst.operands[slot];
    if (!operand || !operand->is_indirect()) continue;
    for (Declare* pointee : operand->root()->pointees) visit(*pointee, slot == kDst);
  }
}

// Numbers the 64-byte units of all root variables.
class UnitMap {
 public:
  static constexpr unsigned kShift = 6;

  explicit UnitMap(const Kernel& kernel) : first_(kernel.declares.size()) {
    for (const Declare* declare : kernel.declares) {
      if (!declare->is_root()) continue;
      first_[declare->id] = count_;
      count_ += div_round_up(declare->size, 1U << kShift);
    }
  }

  uint32_t count() const { return count_; }

  // Calls `visit(unit, mask)`.
  template <class Visit>
  void for_each(const Operand& operand, Visit&& visit) const {
    const uint32_t first = first_[operand.root()->id];
    for_each_unit(operand, kShift,
                  [&](uint32_t unit, uint64_t mask) { visit(first + unit, mask); });
  }

 private:
  std::vector<uint32_t> first_;
  uint32_t count_ = 0;
};

}  // namespace caprock::visa::g4
