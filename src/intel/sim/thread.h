#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "intel/sim/channels.h"
#include "intel/sim/hazard_tracker.h"
#include "intel/sim/kernel.h"
#include "intel/sim/register_file.h"
#include "intel/sim/surfaces.h"
#include "sim/settings.h"

namespace caprock::intel {

class Send;

// The units that only one stage has: the barrier, the URB, the render target, the interpolator.
class StageUnits {
 public:
  virtual ~StageUnits() = default;
  // False for a message that is not for them.
  virtual bool receive(Send& send) = 0;
};

// What the threads of one run share.
struct Environment {
  const Kernel& kernel;
  const Surfaces& surfaces;
  const sim::RunSettings& settings;
};

// The lanes that a predicate passes, and those for which that depends on an unwritten flag.
struct Predication {
  uint32_t pass = ~0U;
  uint32_t poison = 0;
};

// One hardware thread.
class Thread {
 public:
  enum class State : uint8_t { running, at_barrier, at_dpasw, ended };

  explicit Thread(const Environment& shared);

  // Sets r0 as far as all stages have it. `lit_channels` are `channel_mask` without helpers.
  void start(StageUnits& stage, sim::Profile& counters, uint32_t channel_mask,
             uint32_t lit_channels);
  void load_push_ranges(std::span<const uint8_t> data);
  // Its channels are `count` invocations from `first` on.
  void choose_traced_channel(uint64_t first, uint32_t count);

  // Runs until it ends, waits at a barrier, or has taken `steps`.
  void run(uint64_t steps = UINT64_MAX);

  // By the instruction's lanes, which start at its channel offset.
  uint32_t enabled_lanes(const Op& op) const {
    return op.inst.no_mask ? op.lanes : channels.active() >> op.inst.channel_offset & op.lanes;
  }
  Predication predicate(const Op& op) const {
    return op.inst.predicate == Predicate::none ? Predication{} : evaluate_predicate(op.inst);
  }
  void issue(const Issue& instruction, bool is_temporary = false) {
    if (device.has_swsb()) hazards_.issue(device, instruction, is_temporary);
  }
  // The instruction that it ran last.
  const Op& current() const { return *current_; }
  std::string place() const;

  const Environment& environment;
  const DeviceInfo& device;
  const bool strict;
  RegisterFile registers;
  Channels channels;
  uint32_t lit = 0;
  State state = State::ended;
  uint32_t barriers_signalled = 0;
  uint32_t barriers_passed = 0;
  Thread* fused = nullptr;  // The other thread of its pair.
  bool is_second_of_pair = false;
  StageUnits* units = nullptr;
  sim::Profile* profile = nullptr;
  std::span<uint8_t> shared_memory;
  std::vector<uint8_t> scratch;
  std::vector<uint8_t> scratch_poison;  // Not zero for a poisoned byte.
  std::array<std::array<int32_t, 16>, kNoMme - 1> mme_exponents{};
  std::optional<unsigned> traced_channel;

 private:
  Predication evaluate_predicate(const Inst& inst) const;
  // Returns the lanes that ran.
  uint32_t execute(const Op& op);
  void synchronize(const Op& op);

  HazardTracker hazards_;
  const Op* current_ = nullptr;
  uint64_t steps_ = 0;
};

uint32_t execute_alu(Thread& thread, const Op& op);
uint32_t execute_dpas(Thread& thread, const Op& op);
uint32_t execute_math_macro(Thread& thread, const Op& op);
uint32_t execute_send(Thread& thread, const Op& op);

// Reports the instruction, with what it wrote, if the traced channel ran it.
void trace(const Thread& thread, const Op& op, uint32_t lanes);

}  // namespace caprock::intel
