#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace caprock::sim {

struct RunSettings {
  // Also fault on an access outside a buffer, and on an unwritten register that reaches a result.
  bool strict = true;
  // Instructions that one hardware thread may execute.
  uint64_t step_limit = 50'000'000;
  // Host threads that a dispatch may use; 0 is one for each core.
  unsigned threads = 1;

  // The invocation to trace: `workgroup index * workgroup size + local index` in a dispatch, the
  // vertex's place in its batch, or `4 * quad + pixel`. `trace` gets one line, without its end, for
  // each instruction that the lane executes, with the values written.
  std::optional<uint64_t> trace_lane;
  std::function<void(std::string_view line)> trace;
};

// What a run executed. Memory counters are per lane.
struct Profile {
  uint64_t instructions = 0;       // Once for each hardware thread that issues it.
  uint64_t lane_instructions = 0;  // Once for each enabled lane.
  uint64_t loads = 0;              // Buffers and device addresses.
  uint64_t stores = 0;
  uint64_t atomics = 0;
  uint64_t shared_accesses = 0;
  uint64_t scratch_accesses = 0;
  uint64_t image_accesses = 0;  // Samples, fetches, and storage image loads and stores.
  uint64_t barriers = 0;        // Once for each hardware thread that arrives.

  Profile& operator+=(const Profile& other) {
    instructions += other.instructions;
    lane_instructions += other.lane_instructions;
    loads += other.loads;
    stores += other.stores;
    atomics += other.atomics;
    shared_accesses += other.shared_accesses;
    scratch_accesses += other.scratch_accesses;
    image_accesses += other.image_accesses;
    barriers += other.barriers;
    return *this;
  }
};

}  // namespace caprock::sim
