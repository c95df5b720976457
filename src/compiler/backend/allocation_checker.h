#pragma once

// Checks a register allocation by following which value each register and spill slot holds, to a
// fixed point. It knows nothing of liveness or of the allocator. Not built under NDEBUG.
//
// Storage is a row of cells and variables are rows of values, one value a cell; the back end picks
// the size. Blocks stand in the order in which hardware walks them. Edges are logical: the way one
// lane goes. A lane that jumps ahead waits while the others run the blocks between, and is harmed
// there by writes that ignore its mask or belong to another lane.

#include <cstdint>
#include <vector>

namespace caprock::backend {

class AllocationChecker {
 public:
  // What a cell holds when it holds no value.
  static constexpr uint32_t kUnwritten = UINT32_MAX;
  static constexpr uint32_t kMixed = UINT32_MAX - 1;    // Differs between paths or lanes.
  static constexpr uint32_t kStale = UINT32_MAX - 2;    // A value that was since written elsewhere.
  static constexpr uint32_t kUnnamed = UINT32_MAX - 3;  // A temporary of the allocator.
  static constexpr bool is_value(uint32_t content) { return content < kUnnamed; }

  // Names the lanes whose mask guards a cell. Cells with equal owners are written by equal lanes.
  using Owner = uint16_t;
  static constexpr Owner kUnmasked = UINT16_MAX;

  // `count` cells and as many values, both `stride` apart. Owners count up with the cells, unless
  // kUnmasked or `same_owner`.
  struct Access {
    uint32_t cell = 0;
    uint32_t value = 0;
    uint16_t count = 1;
    uint16_t stride = 1;
    Owner owner = 0;
    bool same_owner = false;
  };

  struct Mismatch {
    uint32_t instruction;
    uint32_t operand;
    uint32_t cell;
    uint32_t expected;
    uint32_t held;
    bool only_after_back_edge;  // The first trip through the loops is right.
  };

  // Blocks are numbered from 0 as they begin.
  void begin_block();
  void add_edge(uint32_t from, uint32_t to);

  // Steps take effect in the order given, so add an instruction's reads before its writes.
  void read(const Access& access, uint32_t instruction, uint32_t operand);
  // Other cells that held these values become stale. `value` may be kUnnamed.
  void write(const Access& access);
  // Keeps some of the old contents, which must be the same values unless this is their first write.
  void write_part(const Access& access);
  // A spill, fill or move that the allocator added; `access.value` is the first source cell.
  void copy(const Access& access);

  // At most one for each read.
  std::vector<Mismatch> check() const;

 private:
  class Run;
  enum class StepKind : uint8_t { read, write, write_part, copy };
  struct Step {
    StepKind kind;
    Access access;
    uint32_t instruction = 0;
    uint32_t operand = 0;
  };
  struct Block {
    uint32_t first_step = 0;
    std::vector<uint32_t> successors;
  };

  void add(const Step& step);

  std::vector<Step> steps_;
  std::vector<Block> blocks_;
  uint32_t begun_ = 0;
  uint32_t cells_ = 0;
  uint32_t values_ = 0;
};

}  // namespace caprock::backend
