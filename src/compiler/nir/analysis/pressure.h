#pragma once

#include <cstdint>
#include <vector>

#include "compiler/nir/nir.h"

namespace caprock::nir {

// How many registers a function needs along its instructions, as far as NIR can tell. A value
// lives from its definition to its last use in source order, and through any loop that it enters.
// It needs Metadata::divergence.
class Pressure {
 public:
  // The weight of 32 bits in every lane. A uniform value that needs no lanes weighs 1.
  static constexpr uint32_t kLaneValue = 8;
  static uint32_t weight(const Def& def);

  explicit Pressure(Function& function);

  uint32_t position(const Def& def) const { return ranges_[def.index].first; }
  uint32_t last_use(const Def& def) const { return ranges_[def.index].last; }
  // The positions just before a block's first instruction and just after its last.
  uint32_t start_of(const Block& block) const { return block_starts_[block.index]; }
  uint32_t end_of(const Block& block) const { return block_starts_[block.index + 1] - 1; }

  // The weight that is live after each position.
  const std::vector<uint32_t>& profile() const { return profile_; }
  uint32_t peak() const;

 private:
  struct Range {
    uint32_t first = 0;
    uint32_t last = 0;
  };

  uint32_t position_of_use(const Instr& instr, const Src& use) const;

  std::vector<Range> ranges_;
  std::vector<uint32_t> block_starts_;
  std::vector<uint32_t> profile_;
};

}  // namespace caprock::nir
