#include <vector>

#include "intel/compiler/ir/units.h"
#include "intel/compiler/passes.h"

namespace caprock::brw {

// Cuts virtual registers wherever no operand spans the cut, so that the halves of a split
// instruction can each move into their own message.
bool opt_split_virtual_grfs(Shader& shader) {
  const unsigned grf = shader.device.grf_bytes;
  const Units units(shader);
  std::vector<bool> joins_previous(units.count());
  const auto join = [&](const Reg& reg, unsigned bytes) {
    const backend::Interval touched = units.of(reg, bytes);
    for (uint32_t unit = touched.begin + 1; unit < touched.end; ++unit) joins_previous[unit] = true;
  };
  for (const Inst* inst : shader.insts) {
    join(inst->dst, inst->size_written);
    for (unsigned i = 0; i < inst->num_srcs; ++i) join(inst->src[i], size_read(*inst, i, grf));
  }

  struct Piece {
    uint32_t nr;
    uint32_t start;  // In the old register.
  };
  std::vector<Piece> piece_of(units.count());
  const size_t old_count = shader.vgrfs.size();
  for (uint32_t nr = 0; nr < old_count; ++nr) {
    const Vgrf whole = shader.vgrfs[nr];
    Piece piece{nr, 0};
    for (uint32_t unit = units.first_of(nr), at = 0; at < whole.bytes; ++unit, at += grf) {
      if (at && !joins_previous[unit] && !whole.is_pinned()) {
        shader.vgrfs[piece.nr].bytes = at - piece.start;
        piece = {shader.add_vgrf(align_up(whole.bytes - at, grf)), at};
      }
      piece_of[unit] = piece;
    }
  }
  if (shader.vgrfs.size() == old_count) return false;

  const auto rename = [&](Reg& reg) {
    if (!reg.is_vgrf()) return;
    const Piece piece = piece_of[units.of(reg, 1).begin];
    reg.nr = piece.nr;
    reg.offset -= piece.start;
  };
  for (Inst* inst : shader.insts) {
    rename(inst->dst);
    for (Reg& src : inst->srcs()) rename(src);
  }
  return true;
}

}  // namespace caprock::brw
