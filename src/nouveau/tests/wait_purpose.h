#pragma once

// Why a program can do without one of its waits. This walks paths one signal at a time, and shares
// nothing with the hazard check.

#include <span>
#include <string>

#include "nouveau/isa/inst.h"

namespace caprock::nouveau::test {

// In the order of how much they assume.
enum class WaitPurpose : uint8_t {
  nothing_pending,  // On every path, each signal of the barrier has been waited for already.
  nothing_touched,  // The signallers' registers are left alone until another wait covers them.
  same_queue,       // They are touched, but behind or by later work of the signaller's own queue.
  needed,
};

struct WaitVerdict {
  WaitPurpose purpose = WaitPurpose::nothing_pending;
  std::string conflict;  // Two instructions that touch one register.
};

// `program` is without the wait that instruction `index` had for `barrier`.
WaitVerdict judge_wait(Chip chip, std::span<const Inst> program, size_t index, uint8_t barrier);

}  // namespace caprock::nouveau::test
