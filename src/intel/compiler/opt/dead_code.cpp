#include <algorithm>
#include <vector>

#include "intel/compiler/passes.h"

namespace caprock::brw {

// Values flow forwards except through phis, and NIR has already removed the dead ones of those.
bool opt_dead_code_eliminate(Shader& shader) {
  std::vector<uint32_t> reads(shader.vgrfs.size());
  for (const Inst* inst : shader.insts)
    for (const Reg& src : inst->srcs())
      if (src.is_vgrf()) ++reads[src.nr];

  bool progress = false;
  for (auto it = shader.insts.rbegin(); it != shader.insts.rend(); ++it) {
    Inst& inst = **it;
    if (!inst.dst.is_vgrf() || reads[inst.dst.nr] || inst.has_side_effects || inst.acc_write)
      continue;
    if (!inst.writes_flag()) {
      for (const Reg& src : inst.srcs())
        if (src.is_vgrf()) --reads[src.nr];
      *it = nullptr;
      progress = true;
    } else if (!is_three_source(inst.opcode)) {
      inst.dst = null_of(inst.dst.type);
      inst.size_written = 0;
      progress = true;
    }
  }
  if (!progress) return false;
  std::erase(shader.insts, nullptr);
  shader.cached_cfg.reset();
  return true;
}

}  // namespace caprock::brw
