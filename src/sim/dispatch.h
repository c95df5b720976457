#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "sim/settings.h"

namespace caprock::sim {

struct Dispatch {
  std::array<uint32_t, 3> groups{1, 1, 1};
  std::array<uint32_t, 3> base_group{};

  uint64_t group_count() const { return uint64_t{groups[0]} * groups[1] * groups[2]; }
};

struct Workgroup {
  std::array<uint32_t, 3> id{};  // Includes the dispatch's base.
  uint64_t index = 0;            // From 0, with x varying fastest.
  unsigned worker = 0;           // Below `worker_count`; picks the state that a host thread reuses.
};

unsigned worker_count(const Dispatch& dispatch, const RunSettings& settings);

// Calls `run` for every workgroup, spread over host threads. If some throw, it rethrows for the one
// with the lowest index, so a message does not depend on the number of threads.
Profile dispatch_workgroups(const Dispatch& dispatch, const RunSettings& settings,
                            const std::function<void(const Workgroup&, Profile&)>& run);

// gl_LocalInvocationID of gl_LocalInvocationIndex.
constexpr std::array<uint32_t, 3> local_id(uint32_t index, const std::array<uint32_t, 3>& size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

}  // namespace caprock::sim
