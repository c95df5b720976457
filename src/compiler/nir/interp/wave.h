#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compiler/nir/interp/code.h"
#include "compiler/nir/interp/watch.h"
#include "sim/executor.h"
#include "util/bits.h"

namespace caprock::nir::interp {

inline constexpr unsigned kMaxLanes = 64;
using LaneMask = uint64_t;

constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }

// What the waves of one workgroup, or of one batch, share.
struct Launch {
  const Code& code;
  const sim::Resources& resources;
  const sim::RunSettings& settings;
  Watch* watch;
  unsigned width;  // Lanes in a wave.
  sim::Profile* profile = nullptr;
  const sim::VertexBatch* vertices = nullptr;
  const sim::FragmentBatch* fragments = nullptr;
  const sim::Dispatch* dispatch = nullptr;
  sim::Workgroup workgroup;
  std::vector<uint8_t> shared;
  uint64_t first_invocation = 0;  // Numbered as RunSettings::trace_lane is.
  uint32_t time = 0;
  uint32_t barrier_time = 0;
};

// What is known of a register's lanes. Only a watched run reads it.
struct Status {
  LaneMask unknown = 0;
  LaneMask rounded = 0;
  Origins origins = 0;
  Origins copy_of = 0;    // The input that it holds unchanged.
  TermId term = kNoTerm;  // Of the followed invocation.

  LaneMask inexact() const { return unknown | rounded; }
  void read_from(Origins input) {
    origins |= input;
    copy_of = input;
  }
  // For a result that depends on every bit of `source`.
  void depend_on(const Status& source) {
    unknown |= source.inexact();
    origins |= source.origins;
  }
};

// Invocations that run in lockstep: a subgroup, if the shader can tell.
class Wave {
 public:
  explicit Wave(Launch& shared_state);

  // Lane 0 becomes invocation `first` of the workgroup or batch.
  void start(uint32_t first, unsigned count);
  // Returns at the end, or at a workgroup barrier.
  void run();
  // The instruction that ran last, for a fault.
  std::string describe_place() const;

  Reg operand(const Step& step, unsigned i) const { return code.operands[step.first_operand + i]; }
  uint64_t* values(Reg reg) { return &values_[size_t{reg} * width]; }
  Status& status(Reg reg) { return statuses_[reg]; }
  // The lanes whose value is not zero.
  LaneMask truth(Reg reg);

  Uncertainty uncertainty(Reg reg, unsigned lane) const;
  void set_uncertainty(Reg reg, unsigned lane, Uncertainty uncertainty);

  void fill(Reg reg, uint64_t value);
  void copy(Reg dst, Reg src);
  void copy_lanes(Reg dst, Reg src, LaneMask lanes);
  void copy_lane(Reg dst, unsigned dst_lane, Reg src, unsigned src_lane);

  // The status of a result that depends on every bit of every source of the step's instruction.
  Status depends_on_sources(const Step& step);
  void set_status(const Step& step, Status result);

  void lose(LaneMask lanes, Origins origins, std::string_view why);
  // Names the inputs to blame if the step goes on to fault.
  void suspect(Origins origins) const {
    if (watch) watch->fault_origins = origins;
  }
  Accessor accessor(unsigned lane) const;
  // Notes the outcomes of a branch or comparison for the lanes in `sure`.
  Decision& note_decision(uint32_t number, LaneMask sure, LaneMask held, Origins origins);
  // Helpers have no side effects.
  LaneMask effective() const { return active & ~helpers; }

  // follow.cpp. They add to Watch::path, and are called only while `follows()`.
  bool follows() const { return active & followed; }
  void follow_input(Reg dst, InputRead read, bool is_bulk_data);
  void follow_operation(const Step& step, Reg dst, std::span<const Reg> sources);
  void follow_condition(Condition::Kind kind, Reg condition, uint32_t decision);
  void follow_index(Reg index, unsigned bit_size, uint64_t length);

  Launch& launch;
  const Code& code;
  Watch* const watch;
  const unsigned width;

  uint32_t first = 0;
  uint32_t pc = 0;
  bool waiting = false;
  LaneMask present = 0;
  LaneMask active = 0;
  LaneMask helpers = 0;
  LaneMask discarded = 0;
  LaneMask lost = 0;
  LaneMask followed = 0;  // At most one lane.
  uint32_t barrier_time = 0;
  std::vector<uint64_t> masks;
  std::vector<LaneMask> outputs_written;
  std::vector<uint8_t> scratch;

 private:
  void execute();
  void trace(const Step& step, unsigned lane);
  uint64_t followed_value(Reg reg);
  TermId term_of(Reg reg);

  uint64_t steps_run_ = 0;
  std::vector<uint64_t> values_;
  std::vector<Status> statuses_;
  std::vector<Slack> slacks_;  // Valid in rounded lanes.
};

}  // namespace caprock::nir::interp
