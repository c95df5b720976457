#pragma once

#include <cstdint>
#include <vector>

#include "intel/isa/inst.h"

namespace caprock::intel {

// A thread's control flow. Each channel has its own instruction pointer: it is active when the
// thread is there, and otherwise waits for the thread to arrive.
class Channels {
 public:
  void reset(uint32_t dispatched);

  // The index of the instruction to run, with the channels that wait there made active.
  uint32_t fetch() {
    if (!waiting_.empty() && waiting_.back().index == next_) resume();
    return next_++;
  }

  // Runs the jump just fetched. `passing` has a bit for each of its lanes.
  void branch(const Inst& inst, uint32_t passing);

  uint32_t next() const { return next_; }
  uint32_t active() const { return active_; }
  uint32_t dispatched() const { return dispatched_; }

 private:
  struct Waiting {
    uint32_t index;
    uint32_t channels;
  };

  // A subroutine's caller. Its return address and mask are kept here, not in the register named.
  struct Caller {
    uint32_t next;
    uint32_t active;
    std::vector<Waiting> waiting;
  };

  void call(uint32_t taken, uint32_t index);
  void leave_subroutine(uint32_t taken);
  void resume();
  void park(uint32_t channels, uint32_t index);
  void jump(uint32_t index);
  void jump_if_empty(uint32_t index);
  void loop(uint32_t taken, uint32_t index);

  uint32_t next_ = 0;
  uint32_t active_ = 0;
  uint32_t dispatched_ = 0;
  std::vector<Waiting> waiting_;  // Ahead of `next_`, the nearest last.
  std::vector<Caller> callers_;
};

}  // namespace caprock::intel
