#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "compiler/backend/liveness.h"

namespace caprock::backend {

// Removes copies by placing one variable inside another. A variable is a run of units; two may
// share units unless one is written, with another value, while the other is live.
class Coalescer {
 public:
  static constexpr uint32_t kNoUnit = UINT32_MAX;

  struct Place {
    uint32_t variable;
    uint32_t offset;  // In units.
  };

  explicit Coalescer(std::span<const FlowBlock> blocks) : finder_(blocks) {}

  // Returns its first unit. A variable that keeps its size is never placed in a larger one,
  // and any other only at a multiple of its alignment.
  uint32_t add_variable(uint32_t units, bool keeps_size, uint8_t alignment = 1);

  // Call these in order of position.
  void read(uint32_t unit, uint32_t position, uint32_t block);
  // `copy_of` is the unit that a plain copy takes the value from. A write that is not `lanewise`
  // may touch lanes that are off, so its unit is shared only with copies of itself.
  void write(uint32_t unit, const Mention& mention, bool lanewise, uint32_t copy_of = kNoUnit);

  // Tries to give two units one place, which moves the rest of their variables too.
  bool merge(uint32_t unit_a, uint32_t unit_b);

  // Whether `merge` would take two variables of one unit each. It changes nothing.
  bool can_merge(uint32_t unit_a, uint32_t unit_b);

  Place place_of(uint32_t variable);

 private:
  static constexpr uint32_t kManyValues = UINT32_MAX;
  static constexpr uint32_t kUnused = UINT32_MAX - 1;

  struct Variable {
    uint32_t first_unit;
    uint32_t units;
    Place parent;
    bool keeps_size;
    uint8_t alignment;
  };
  struct Unit {
    uint32_t variable;
    uint32_t value = kUnused;  // The unit whose one write gives all that this one ever holds.
    uint32_t last_mention = kNoUnit;
    uint32_t next_member = kNoUnit;  // Units merged into this one, whose ranges are not yet found.
    uint32_t life = kNoUnit;
    bool lanewise = true;
  };
  struct LinkedMention {
    Mention mention;
    uint32_t copy_of;
    uint32_t previous;
  };
  struct Write {
    uint32_t position;
    uint32_t copy_of;
  };
  struct Life {
    std::vector<Interval> ranges;
    std::vector<Write> writes;
  };

  void add_mention(uint32_t unit, const Mention& mention, uint32_t copy_of);
  void trace_values();
  uint32_t home_of(uint32_t unit);
  uint32_t life_of(uint32_t home);
  bool overwrites(const Life& writer, uint32_t writer_home, const Life& holder,
                  uint32_t holder_home);
  bool interfere(uint32_t a, uint32_t b);
  void absorb(uint32_t home, uint32_t other);

  LiveRangeFinder finder_;
  std::vector<Variable> variables_;
  std::vector<Unit> units_;
  std::vector<LinkedMention> mentions_;
  std::vector<Life> lives_;
  std::vector<Mention> ordered_;
  std::vector<std::pair<uint32_t, uint32_t>> copies_;
  bool values_known_ = false;
};

}  // namespace caprock::backend
