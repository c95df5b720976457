#pragma once

#include <cstdint>
#include <vector>

#include "compiler/nir/nir.h"

namespace caprock::nir {

// Finds an earlier instruction that computes the same value, during one walk in source order.
class ValueTable {
 public:
  explicit ValueTable(size_t expected);

  // The place for a value with this hash: it holds an instruction for which `equal` is true, or
  // null. Whatever the caller leaves there is found next time.
  template <class Equal>
  Instr*& find(uint64_t wide_hash, Equal equal) {
    if (used_ * 2 > entries_.size()) grow();
    const auto hash = static_cast<uint32_t>((wide_hash * kMultiplier) >> 32);
    const size_t mask = entries_.size() - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
      Entry& entry = entries_[at];
      if (!entry.instr) {
        ++used_;
        entry.hash = hash;
        return entry.instr;
      }
      if (entry.hash != hash) continue;
      // A removed instruction gives up its place.
      if (!entry.instr->block) return entry.instr = nullptr;
      if (equal(*entry.instr)) return entry.instr;
    }
  }

  // For anything but ALU instructions and scalar constants, which AluEmitter numbers before they
  // exist. Returns an equal instruction that dominates `instr`, or else remembers `instr`.
  Instr* number(Instr& instr);

  // Whether `known` can stand for an equal value in `block`. It may move up for that, so that what
  // both branches of an if compute is computed once.
  static bool reaches(Instr& known, const Block& block) {
    return known.block->dominates(block) || hoist_for(known, block);
  }

  static uint64_t mix(uint64_t hash, uint64_t value) { return (hash ^ value) * kMultiplier + 1; }

 private:
  static constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;

  struct Entry {
    Instr* instr = nullptr;
    uint32_t hash = 0;
  };

  static bool hoist_for(Instr& known, const Block& block);
  void grow();

  std::vector<Entry> entries_;
  size_t used_ = 0;
};

}  // namespace caprock::nir
