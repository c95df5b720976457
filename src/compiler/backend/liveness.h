#pragma once

// Liveness over a program laid out in a line. A "unit" is whatever a back end tracks on its own:
// a register's worth of a variable, or one channel. Positions grow along the program.

#include <cstdint>
#include <span>
#include <vector>

namespace caprock::backend {

struct Interval {
  bool empty() const { return begin >= end; }
  bool contains(uint32_t position) const { return begin <= position && position < end; }
  bool overlaps(const Interval& other) const { return begin < other.end && other.begin < end; }
  bool operator==(const Interval&) const = default;

  uint32_t begin = UINT32_MAX;
  uint32_t end = 0;  // One past the last position.
};

// One interval a unit, for structured code in which every lane walks the whole line. It needs no
// fixed point, because a value that goes round a loop is first written before that loop.
class LiveIntervals {
 public:
  explicit LiveIntervals(size_t units) : intervals_(units) {}

  // Call in order of position.
  void touch(uint32_t unit, uint32_t position) {
    Interval& interval = intervals_[unit];
    if (position < interval.begin) interval.begin = position;
    if (position >= interval.end) interval.end = position + 1;
  }
  void begin_loop(uint32_t position);
  void end_loop(uint32_t position);

  // Whether a write may touch the registers of lanes that do not run it.
  enum class Writes : uint8_t { unmasked, masked };

  // What enters a loop lives through all of it. So does what leaves one, unless writes are masked:
  // other lanes may still be going round.
  std::vector<Interval> finish(Writes writes = Writes::unmasked);

 private:
  static constexpr uint32_t kNoLoop = UINT32_MAX;
  struct Loop {
    Interval span;
    uint32_t parent;
  };
  struct Boundary {
    uint32_t position;
    uint32_t innermost;  // From here on.
  };

  uint32_t loop_at(uint32_t position) const;

  std::vector<Interval> intervals_;
  std::vector<Loop> loops_;
  std::vector<Boundary> boundaries_;
  uint32_t open_loop_ = kNoLoop;
};

// The most units that are live at once.
uint32_t max_pressure(std::span<const Interval> intervals);

struct FlowBlock {
  Interval positions;
  std::span<const uint32_t> predecessors;
};

struct Mention {
  enum class Kind : uint8_t { read, write, partial_write };

  uint32_t position;
  uint32_t block;
  Kind kind;
};

// Exact ranges, with holes, for one unit at a time and any control flow.
class LiveRangeFinder {
 public:
  explicit LiveRangeFinder(std::span<const FlowBlock> blocks)
      : blocks_(blocks), marks_(blocks.size()) {}

  // `mentions` are in order of position, and nothing is live before the first. The result is
  // sorted.
  std::vector<Interval> find(std::span<const Mention> mentions);

 private:
  struct Mark {
    uint32_t written = 0;  // Each holds the number of the query that set it.
    uint32_t live_out = 0;
    uint32_t last_write = 0;
  };

  std::span<const FlowBlock> blocks_;
  std::vector<Mark> marks_;
  std::vector<uint32_t> live_in_;
  uint32_t query_ = 0;
};

// Sorts ranges and joins those that touch.
void normalize(std::vector<Interval>& ranges);

}  // namespace caprock::backend
