#include "gallium/drivers/r600/sim/wave.h"

#include <bit>

namespace caprock::r600 {
namespace {

void poison_all(std::span<Vector> vectors) {
  for (Vector& vector : vectors)
    for (Lanes& channel : vector) channel.poison = kAllLanes;
}

}  // namespace

void Wave::start(LaneMask lanes, uint64_t first_invocation, sim::Profile& counters) {
  profile = &counters;
  const sim::RunSettings& settings = machine.settings;
  const uint64_t traced_lane = settings.trace_lane.value_or(0) - first_invocation;
  traced = settings.trace_lane && settings.trace && traced_lane < kLanes
               ? lane_bit(traced_lane) & lanes
               : 0;
  steps = 0;
  pc = 0;
  in_clause = false;
  active = valid = lanes;
  broken = continued = 0;
  stack.clear();
  loop_depth = 0;

  gprs.resize(kNumGprs);
  scratch.resize(machine.launch.scratch_slots);
  poison_all(gprs);
  poison_all(scratch);
  poison_all(gradients);
  poison_all({&rat_result, 1});
  index_registers = {};
  lds_queue.clear();
  unacknowledged_scratch.clear();
  rat_result_pending = false;
}

void Wave::require_written(LaneMask poison, LaneMask lanes, std::string_view what) const {
  if (const LaneMask bad = poison & lanes & valid; bad && machine.settings.strict)
    sim::fault(sim::FaultKind::poison, "in lane {}, {} comes from a register that was not written",
               std::countr_zero(bad), what);
}

uint32_t Wave::indexed(uint32_t slot, IndexMode mode) const {
  if (mode == IndexMode::none) return slot;
  const unsigned number = mode == IndexMode::index1;
  if (!index_registers[number])
    sim::fault(sim::FaultKind::hazard, "CF_IDX{} has not been loaded", number);
  return slot + *index_registers[number];
}

void Wave::count_instructions(unsigned instructions, LaneMask lanes) {
  steps += instructions;
  if (steps > machine.settings.step_limit) sim::fault_step_limit(machine.settings.step_limit);
  profile->instructions += instructions;
  profile->lane_instructions += instructions * std::popcount(lanes);
}

void Wave::trace(uint32_t at, std::string_view text, std::string_view written) const {
  machine.settings.trace(
      fmt::format("{:#06x}  {}{}{}", at * kWordBytes, text, written.empty() ? "" : "  ;", written));
}

std::string Wave::traced_value(unsigned gpr, unsigned channel) const {
  return fmt::format(" R{}.{} = {:#010x}", gpr, kChannelNames[channel],
                     gprs[gpr][channel].bits[std::countr_zero(traced)]);
}

sim::TexelCoord texel_coord(const sim::ImageView& view, const Vector& coords, unsigned lane) {
  sim::TexelCoord coord;
  for (unsigned axis = 0; axis < view.axes(); ++axis)
    coord.position[axis] = static_cast<int32_t>(coords[axis].bits[lane]);
  if (view.arrayed || view.dim == sim::ImageDim::cube)
    coord.layer = static_cast<int32_t>(coords[2].bits[lane]);
  return coord;
}

void fail_unsimulated(std::string_view feature) {
  fail_unsupported("the r600 simulator does not run {}", feature);
}

}  // namespace caprock::r600
