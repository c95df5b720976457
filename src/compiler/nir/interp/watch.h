#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "compiler/nir/interp/path.h"
#include "compiler/nir/interp/shadow_memory.h"
#include "util/bit_set.h"

namespace caprock::nir::interp {

// The inputs that a value was computed from, as a filter: input `n` sets bit `n % 64`.
using Origins = uint64_t;

// A branch or a comparison, as it went in one run.
struct Decision {
  static constexpr uint8_t kBothOutcomes = 3;

  uint8_t outcomes = 0;  // Bit 0: it was false for some lane. Bit 1: it was true.
  bool is_branch = false;
  uint32_t count = 0;
  uint32_t invocation = 0;  // The first to meet it.
  Origins origins = 0;
  std::array<uint32_t, 2> first_blocks{};  // Of an if, by outcome.
};

// What the interpreter learns about one run: which results every conforming device must share,
// which code ran, and which inputs to change for a more telling run. A watched run is strict, and
// throws a Fault on undefined behaviour that could change any result.
class Watch {
 public:
  // With `exact`, float operations are taken to give the interpreter's bits.
  explicit Watch(bool exact_floats, uint32_t invocation_to_follow = 0)
      : exact(exact_floats), followed(invocation_to_follow) {}

  // Readies it for a second run on the same inputs, after `memory.found_late_races()`.
  void restart();

  Origins origin_of(const uint8_t* address, unsigned size);
  // A value became unknown here.
  void note_doubt(Origins origins, std::string_view why);

  // An invocation is lost once it takes a branch that a device need not take.
  bool is_lost(uint32_t invocation) const { return lost_invocations.contains(invocation); }

  bool exact;
  uint32_t followed;  // The invocation that `path` is of.
  Path path;
  std::optional<uint32_t> strayed;  // The first invocation to index outside an array.
  ShadowMemory memory;
  std::unordered_set<uint32_t> lost_invocations;
  // Whether a lost invocation could change another's results, through a barrier or an atomic.
  bool invocations_communicate = false;
  bool may_fault = false;  // A device may rightly read out of bounds.

  BitSet blocks_run;  // By Interpreter::block_count's numbering; not by lost invocations.
  uint64_t work = 0;  // About the lane-instructions run, also if the run faults.
  std::vector<Decision> decisions;
  std::vector<InputRead> inputs;
  Origins doubt_origins = 0;
  std::string_view first_doubt;
  Origins fault_origins = 0;
  Origins branch_origins = 0;
  Origins denormal_origins = 0;  // Most likely integers that the shader reads as floats.
  Origins store_origins = 0;     // Of the addresses stored to.

 private:
  std::unordered_map<const uint8_t*, Origins> origins_;
};

}  // namespace caprock::nir::interp
