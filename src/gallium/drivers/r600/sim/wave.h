#pragma once

// One wavefront of 64 lanes, and the units that work on it.

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gallium/drivers/r600/isa/alu_eval.h"
#include "gallium/drivers/r600/isa/bytecode.h"
#include "gallium/drivers/r600/sim/tables.h"
#include "sim/fault.h"
#include "sim/settings.h"

namespace caprock::r600 {

using LaneMask = uint64_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};
constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }

// One dword in each lane.
struct Lanes {
  void fill(uint32_t value) {
    bits.fill(value);
    poison = 0;
  }
  void set(unsigned lane, uint32_t value) {
    bits[lane] = value;
    poison &= ~lane_bit(lane);
  }
  void merge(const Lanes& from, LaneMask lanes) {
    if (lanes == kAllLanes) {
      *this = from;
      return;
    }
    for (unsigned lane : set_bits(lanes)) bits[lane] = from.bits[lane];
    poison = (poison & ~lanes) | (from.poison & lanes);
  }

  std::array<uint32_t, kLanes> bits{};
  LaneMask poison = kAllLanes;  // Lanes whose value comes from something never written.
};

using Vector = std::array<Lanes, kChannels>;

// What every wavefront of a run reads.
struct Machine {
  const Bytecode& code;
  const LaunchState& launch;
  std::span<const AluFunction> alu_functions;  // By opcode.
  const Tables& tables;
  const sim::RunSettings& settings;
  Work work;
};

struct StackFrame {
  bool is_loop = false;
  LaneMask saved = 0;
  LaneMask outer_broken = 0;
  LaneMask outer_continued = 0;
};

enum class Stop : uint8_t { finished, barrier };

struct Wave {
  explicit Wave(const Machine& shared) : machine(shared) {}

  // Forgets the last run. `first_invocation` is lane 0's number in RunSettings::trace_lane's terms.
  void start(LaneMask lanes, uint64_t first_invocation, sim::Profile& counters);

  // In strict mode, faults if a lane that counts takes `what` from something never written.
  void require_written(LaneMask poison, LaneMask lanes, std::string_view what) const;
  // Helper pixels run on whatever lies beside the primitive, so their accesses may go anywhere.
  bool is_strict(unsigned lane) const { return machine.settings.strict && valid & lane_bit(lane); }
  uint32_t indexed(uint32_t slot, IndexMode mode) const;

  void count_instructions(unsigned instructions, LaneMask lanes);
  bool traces(LaneMask lanes) const { return traced & lanes; }
  // `written` holds the traced lane's new values, if any.
  void trace(uint32_t address, std::string_view text, std::string_view written) const;
  std::string traced_value(unsigned gpr, unsigned channel) const;

  const Machine& machine;
  sim::Profile* profile = nullptr;
  uint32_t id = 0;          // In its workgroup.
  uint64_t first_lane = 0;  // In its batch.
  LaneMask traced = 0;
  uint64_t steps = 0;

  // Control flow.
  uint32_t pc = 0;
  uint32_t clause_position = 0;  // The group or fetch that runs next.
  bool in_clause = false;
  LaneMask active = 0;
  LaneMask valid = 0;  // Not a helper, and not killed.
  LaneMask broken = 0;
  LaneMask continued = 0;
  std::vector<StackFrame> stack;
  unsigned loop_depth = 0;

  // ALU.
  std::vector<Vector> gprs;
  std::array<std::array<Lanes, kMaxSlots>, 2> results;  // This group's, and PV and PS, in turn.
  unsigned current_results = 0;
  std::array<std::array<Lanes, 3>, kMaxSlots> operands;  // Those that are not plain registers.
  Lanes address;
  bool address_loaded = false;
  LaneMask predicate = 0;
  LaneMask active_after_clause = 0;
  std::array<std::optional<uint32_t>, 2> index_registers;
  std::array<KcacheLock, kKcacheSets> kcache{};
  std::span<uint8_t> lds;
  std::deque<Lanes> lds_queue;

  // Fetches and memory.
  std::array<Vector, 2> gradients;
  Vector texel_offsets;
  std::vector<Vector> scratch;
  std::vector<uint32_t> unacknowledged_scratch;
  Vector rat_result;
  Lanes rat_result_address;
  bool rat_result_pending = false;
};

// Runs until the program ends or the wavefront reaches a barrier; another call goes on from there.
Stop run_wave(Wave& wave);

// Returns whether the group holds a barrier.
bool run_alu_group(Wave& wave, const AluGroup& group);
void run_lds_instruction(Wave& wave, const AluInst& inst, std::span<const Lanes* const> sources,
                         LaneMask lanes);

void run_fetch(Wave& wave, const FetchInst& inst, uint32_t address, LaneMask lanes);
// The four components before the destination's selectors.
void run_texture_instruction(Wave& wave, const FetchInst& inst, const Vector& source,
                             LaneMask lanes, Vector& result);

void run_export(Wave& wave, const CfInst& inst, LaneMask lanes);
void run_scratch_write(Wave& wave, const CfInst& inst, LaneMask lanes);
void run_rat_instruction(Wave& wave, const CfInst& inst, LaneMask lanes);

// Hardware keeps an image's layer in z, whatever its dimensions.
sim::TexelCoord texel_coord(const sim::ImageView& view, const Vector& coords, unsigned lane);

template <class... Args>
[[noreturn]] void fault_instruction(fmt::format_string<Args...> format, Args&&... args) {
  sim::throw_fault(sim::FaultKind::bad_instruction, format, fmt::make_format_args(args...));
}

// Valid on the hardware, but beyond the simulator.
[[noreturn]] void fail_unsimulated(std::string_view feature);

}  // namespace caprock::r600
