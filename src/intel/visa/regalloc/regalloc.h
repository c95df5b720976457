#pragma once

#include <span>

#include "compiler/program/program.h"
#include "intel/visa/regalloc/live_ranges.h"

namespace caprock::visa::g4 {

// Flags and addresses that do not fit wait in general variables.
void allocate_flags_and_addresses(Kernel& kernel);

// Orders each block to hide latency within `register_limit`. Flags and addresses have registers.
bool schedule(Kernel& kernel, unsigned register_limit);

// Uses the registers below the limit, and those that variables are fixed to. Fills in
// `registers` and `pressure_spills`.
void allocate_general_registers(Kernel& kernel, unsigned register_limit, bool force_spills,
                                Statistics& statistics);

// Turns spills and fills into messages.
bool expand_spills(Kernel& kernel);

// The spiller. `requests` are indices into `live`, which is stale afterwards.
void spill_to_scratch(Kernel& kernel, const LiveRanges& live, std::span<const uint32_t> requests);
void spill_to_registers(Kernel& kernel, const LiveRanges& live, std::span<const uint32_t> requests);

// For one thread on its own, with each loop going round ten times. Variables have registers.
uint64_t estimate_cycles(const Kernel& kernel);

}  // namespace caprock::visa::g4
