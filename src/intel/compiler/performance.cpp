#include "intel/compiler/performance.h"

#include <algorithm>
#include <array>

namespace caprock::brw {

unsigned issue_cycles(const Inst& inst, unsigned grf_bytes) {
  if (inst.opcode == Opcode::undef || inst.opcode == Opcode::do_) return 0;
  if (!is_alu(inst.opcode)) return 2;
  const unsigned passes = inst.exec_size * 4U > grf_bytes ? 2 : 1;
  return (inst.opcode == Opcode::math ? 4 : 2) * passes;
}

unsigned latency(const Inst& inst) {
  if (inst.opcode == Opcode::math) return inst.math >= intel::MathFunction::int_div_both ? 60 : 22;
  if (!is_send(inst.opcode)) return inst.opcode == Opcode::undef ? 0 : 12;
  if (!inst.size_written) return 2;
  if (inst.sfid == intel::Sfid::sampler) return 300;
  return inst.memory == Memory::shared || inst.sfid == intel::Sfid::pixel_interpolator ? 40 : 150;
}

float loop_weight(unsigned depth) {
  constexpr float kWeights[] = {1, 10, 100, 1000, 10000};
  return kWeights[std::min<size_t>(depth, std::size(kWeights) - 1)];
}

CycleEstimate estimate_cycles(const Shader& shader, const Units& units) {
  std::vector<uint32_t> ready(units.count());
  uint32_t flags_ready = 0;
  uint32_t now = 0;
  unsigned depth = 0;
  CycleEstimate estimate;
  for (const Inst* inst : shader.insts) {
    depth += inst->opcode == Opcode::do_;
    uint32_t start = inst->predicate != Predicate::none ? std::max(now, flags_ready) : now;
    units.for_each_read(*inst, [&](uint32_t unit) { start = std::max(start, ready[unit]); });
    const uint32_t done = start + latency(*inst);
    units.for_each_written(*inst, [&](uint32_t unit) { ready[unit] = done; });
    if (inst->writes_flag()) flags_ready = done;

    const unsigned issue = issue_cycles(*inst, shader.device.grf_bytes);
    const auto weight = static_cast<uint64_t>(loop_weight(depth));
    estimate.issue += weight * issue;
    estimate.total += weight * (start + issue - now);
    now = start + issue;
    depth -= inst->opcode == Opcode::while_;
  }
  return estimate;
}

std::vector<uint32_t> register_pressure(const Shader& shader, const Units& units,
                                        std::span<const backend::Interval> intervals) {
  const unsigned grf = shader.device.grf_bytes;
  std::vector<uint32_t> pressure(read_position(shader.insts.size()) + 1);
  for (uint32_t nr = 0; nr < shader.vgrfs.size(); ++nr) {
    const unsigned bytes = shader.vgrfs[nr].bytes <= Vgrf::kSmallBytes ? Vgrf::kSmallBytes : grf;
    for (uint32_t unit = units.first_of(nr); unit < units.first_of(nr + 1); ++unit) {
      if (intervals[unit].empty()) continue;
      pressure[intervals[unit].begin] += bytes;
      pressure[intervals[unit].end] -= bytes;
    }
  }
  const unsigned shift = std::countr_zero(grf);
  uint32_t live = grf - 1;
  for (uint32_t& entry : pressure) entry = (live += entry) >> shift;
  return pressure;
}

unsigned peak_pressure(const Shader& shader) {
  const Units units(shader);
  return std::ranges::max(register_pressure(shader, units, live_intervals(shader, units)));
}

unsigned end_of_payload(const Shader& shader) {
  unsigned end = 0;
  for (const Vgrf& vgrf : shader.vgrfs)
    if (vgrf.is_pinned()) end = std::max(end, vgrf.fixed_register + shader.units_of(vgrf));
  return end;
}

unsigned available_registers(const Shader& shader) {
  const unsigned all = shader.device.grf_count;
  if (!shader.register_limit) return all;
  return std::min(all, end_of_payload(shader) + std::min(all, shader.register_limit));
}

}  // namespace caprock::brw
