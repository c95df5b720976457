#include "intel/compiler/passes.h"

namespace caprock::brw {
namespace {

bool moves_one_register(const Inst& inst, unsigned grf) {
  return inst.is_raw_move() && inst.dst.is_vgrf() && inst.dst.is_packed() &&
         inst.size_written == grf && type_bytes(inst.dst.type) == 4 && inst.dst.offset % grf == 0;
}

bool continues(const Inst& first, const Inst& second, unsigned grf) {
  if (!moves_one_register(first, grf) || !moves_one_register(second, grf)) return false;
  const Reg& src = first.src[0];
  if (second.dst != byte_offset(first.dst, grf) || (src.is_vgrf() && src.nr == first.dst.nr))
    return false;
  if (src.is_uniform()) return second.src[0] == src;
  return src.is_packed() && src.offset % grf == 0 && second.src[0] == byte_offset(src, grf);
}

}  // namespace

// The wide move ignores the mask, which is harmless only outside all control flow.
bool opt_combine_moves(Shader& shader) {
  const unsigned grf = shader.device.grf_bytes;
  std::vector<Inst*>& insts = shader.insts;
  unsigned depth = 0;
  size_t kept = 0;
  for (Inst* inst : insts) {
    depth += inst->opcode == Opcode::if_ || inst->opcode == Opcode::do_;
    depth -= inst->opcode == Opcode::endif || inst->opcode == Opcode::while_;
    if (depth || !kept || !continues(*insts[kept - 1], *inst, grf)) {
      insts[kept++] = inst;
      continue;
    }
    Inst& wide = *insts[kept - 1];
    wide.exec_size *= 2;
    wide.size_written *= 2;
    wide.group = 0;
    wide.no_mask = true;
  }
  if (kept == insts.size()) return false;
  insts.resize(kept);
  shader.cached_cfg.reset();
  return true;
}

}  // namespace caprock::brw
