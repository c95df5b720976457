// A branch costs three or four control flow instructions and splits the groups around it, so short
// ones run both sides and select.

#include <algorithm>

#include "gallium/drivers/r600/sb/builder.h"
#include "gallium/drivers/r600/sb/passes.h"

namespace caprock::r600::sb {
namespace {

constexpr unsigned kMaxSpeculatedInstrs = 40;

bool is_unconditional_kill(const Instr& instr) {
  return instr.is(AluOp::kille_int) && instr.src[0] == instr.src[1];
}

bool can_convert(const Region& region) {
  if (region.is_loop()) return false;
  unsigned cost = 0;
  for (const Block* side : {region.first, region.otherwise}) {
    if (side->jump != Jump::depart || side->target != &region) return false;
    for (const Instr& instr : side->instrs)
      if (!(is_pure(instr) || is_unconditional_kill(instr)) || ++cost > kMaxSpeculatedInstrs)
        return false;
  }
  return true;
}

void append(Block& to, Block& from) {
  if (from.instrs.empty()) return;
  for (Instr& instr : from.instrs) instr.block = &to;
  to.instrs.splice_after(to.instrs.last(), from.instrs, from.instrs.first(), from.instrs.last());
}

void convert(Shader& shader, Region& region) {
  Block& block = *region.before;
  Instr& branch = *block.branch();
  branch.op = *find_comparison(AluFamily::set, branch.info().condition, branch.info().source_type);
  branch.num_dsts = 1;
  branch.dst[0] = shader.add_value(&branch);

  for (Block* side : {region.first, region.otherwise}) {
    for (Instr& instr : side->instrs) {
      if (!instr.is(AluFamily::kill)) continue;
      instr.op = side == region.first ? AluOp::killne_int : AluOp::kille_int;
      instr.src[0] = branch.result();
      instr.src[1] = Operand::literal(0);
    }
    append(block, *side);
  }
  Block& after = *region.after;
  for (Instr& phi : after.phis) {
    after.phis.remove(&phi);
    phi.kind = InstrKind::alu;
    phi.op = AluOp::cnde_int;
    phi.num_srcs = 3;
    phi.src[2] = phi.src[0];
    phi.src[0] = branch.result();
    phi.block = &block;
    block.instrs.push_back(&phi);
  }
  append(block, after);
  block.opens = after.opens;
  block.jump = after.jump;
  block.target = after.target;
  if (block.opens) block.opens->before = &block;
}

}  // namespace

bool convert_ifs(Shader& shader) {
  // A region is tried when the block after it comes up, so inner ones go first.
  std::vector<Block*>& blocks = shader.blocks;
  size_t kept = 0;
  for (Block* block : blocks) {
    Region* region = kept >= 3 ? blocks[kept - 3]->opens : nullptr;
    if (region && region->after == block && can_convert(*region)) {
      convert(shader, *region);
      kept -= 2;
    } else {
      blocks[kept++] = block;
    }
  }
  if (kept == blocks.size()) return false;
  blocks.resize(kept);
  shader.analyze_control_flow();
  return true;
}

}  // namespace caprock::r600::sb
