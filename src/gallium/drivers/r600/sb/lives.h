#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/backend/liveness.h"
#include "gallium/drivers/r600/sb/ir.h"

namespace caprock::r600::sb {

// When each web and array of a scheduled shader needs its register. A position is the moment after
// a group, fetch or write, so a result may take the register of a source that dies there.
class Lives {
 public:
  struct Life {
    backend::Interval hull;
    uint32_t first_range = 0;  // Only for one that leaves its block.
    uint32_t num_ranges = 0;
    float accesses = 0;   // Weighted by loop depth.
    uint32_t clause = 0;  // The one ALU clause that mentions it, or 0.
    uint32_t block = 0;   // The one block that does, or kManyBlocks.
    uint8_t writes = 0;   // At most 2.
    bool needs_register = false;
    bool is_spill_code = false;  // Spilling it again would gain nothing.
  };
  static constexpr uint32_t kManyBlocks = UINT32_MAX;

  explicit Lives(const Shader& shader);

  uint32_t positions() const { return position_; }
  // Units are the webs, by name, and then the arrays.
  size_t units() const { return lives_.size(); }
  uint32_t array_unit(unsigned array) const { return shader_.values.size() + array; }
  const Life& operator[](uint32_t unit) const { return lives_[unit]; }
  std::span<const backend::Interval> ranges(uint32_t unit) const {
    const Life& life = lives_[unit];
    return life.num_ranges ? std::span(ranges_).subspan(life.first_range, life.num_ranges)
                           : std::span(&life.hull, 1);
  }

 private:
  struct UnitMention {
    uint32_t unit;
    backend::Mention mention;
  };

  void visit(const Block& block);
  void mention(uint32_t unit, const Block& block, uint32_t position, backend::Mention::Kind kind);
  void read_operands(const Instr& instr);
  void write_results(const Instr& instr);
  void find_ranges();

  const Shader& shader_;
  std::vector<backend::FlowBlock> blocks_;
  std::vector<Life> lives_;
  std::vector<UnitMention> mentions_;
  std::vector<backend::Interval> ranges_;
  uint32_t position_ = 0;
  uint32_t clause_ = 0;
  float weight_ = 1;
};

}  // namespace caprock::r600::sb
