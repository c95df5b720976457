#pragma once

// A rough model of time and registers, for the scheduler, the choice of width and the statistics.

#include <cstdint>
#include <span>
#include <vector>

#include "intel/compiler/ir/units.h"

namespace caprock::brw {

unsigned issue_cycles(const Inst& inst, unsigned grf_bytes);
unsigned latency(const Inst& inst);

// A loop counts as this many trips, up to a few levels deep.
float loop_weight(unsigned depth);

struct CycleEstimate {
  uint64_t total = 0;  // For one thread alone.
  uint64_t issue = 0;  // The part that other threads cannot overlap.
};
// Before registers are assigned.
CycleEstimate estimate_cycles(const Shader& shader, const Units& units);

// Registers that are live at each position, with small values packed.
std::vector<uint32_t> register_pressure(const Shader& shader, const Units& units,
                                        std::span<const backend::Interval> intervals);

unsigned peak_pressure(const Shader& shader);

// How many the allocator may use, the thread's payload included.
unsigned available_registers(const Shader& shader);
unsigned end_of_payload(const Shader& shader);

}  // namespace caprock::brw
