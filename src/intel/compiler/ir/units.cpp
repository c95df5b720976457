#include "intel/compiler/ir/units.h"

#include <bit>

namespace caprock::brw {

Units::Units(const Shader& shader) : shift_(std::countr_zero(shader.device.grf_bytes)) {
  first_.reserve(shader.vgrfs.size() + 1);
  uint32_t count = 0;
  for (const Vgrf& vgrf : shader.vgrfs) {
    first_.push_back(count);
    count += (vgrf.bytes + (1U << shift_) - 1) >> shift_;
  }
  first_.push_back(count);
}

// An instruction that writes two registers runs as two halves.
bool writes_early(const Inst& inst, unsigned grf_bytes) {
  return !is_alu(inst.opcode) || inst.size_written > grf_bytes;
}

std::vector<backend::Interval> live_intervals(const Shader& shader, const Units& units) {
  backend::LiveIntervals live(units.count());
  for (uint32_t nr = 0; nr < shader.vgrfs.size(); ++nr) {
    if (!shader.vgrfs[nr].is_pinned()) continue;
    for (uint32_t unit = units.first_of(nr); unit < units.first_of(nr + 1); ++unit)
      live.touch(unit, kEntryPosition);
  }
  for (uint32_t ip = 0; ip < shader.insts.size(); ++ip) {
    const Inst& inst = *shader.insts[ip];
    const uint32_t position = read_position(ip);
    if (inst.opcode == Opcode::do_) live.begin_loop(position);
    if (inst.opcode == Opcode::while_) live.end_loop(position + 1);
    units.for_each_read(inst, [&](uint32_t unit) { live.touch(unit, position); });
    const bool early = writes_early(inst, shader.device.grf_bytes);
    units.for_each_written(inst, [&](uint32_t unit) {
      if (early) live.touch(unit, position);
      live.touch(unit, position + 1);
    });
  }
  return live.finish();
}

}  // namespace caprock::brw
