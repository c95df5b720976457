#include "gallium/drivers/r600/sb/ir.h"
#include "util/dominance.h"

#include <algorithm>

namespace caprock::r600::sb {
namespace {

uint32_t array_effect(const Operand& element) {
  constexpr unsigned kFirst = 3;
  return element.is_element() ? 1U << (kFirst + element.array() % (Effects::kKinds - kFirst)) : 0;
}

Effects alu_effects(const Instr& instr) {
  switch (instr.info().family) {
    case AluFamily::kill: return {0, Effects::kBuffers};
    case AluFamily::lds: return {0, Effects::kLds};
    case AluFamily::lds_return:
      return instr.op >= AluOp::lds_read_ret && instr.op != AluOp::lds_readwrite_ret
                 ? Effects{Effects::kLds, 0}
                 : Effects{0, Effects::kLds};
    case AluFamily::state: return {0, Effects::kBuffers | Effects::kLds};
    default:
      if (instr.op != AluOp::mov) return {};
      return {array_effect(instr.src[0]), array_effect(instr.dst_element)};
  }
}

void find_dominators(std::span<Block* const> blocks, std::span<const FlowEdge> edges) {
  const Dominance dominance(blocks.size(), edges);
  for (Block* block : blocks) {
    block->idom = block->index ? blocks[dominance.idom(block->index)] : nullptr;
    block->dom_first = dominance.preorder(block->index);
    block->dom_count = dominance.descendants(block->index);
  }
}

}  // namespace

ValueId Shader::add_input(unsigned gpr, unsigned chan) {
  const ValueId id = add_value(nullptr);
  values[id].gpr = gpr;
  values[id].chan = chan;
  inputs.push_back(id);
  reserved_gprs = std::max(reserved_gprs, gpr + 1);
  return id;
}

Instr* Shader::make_instr(InstrKind kind, unsigned num_srcs) {
  Instr* instr = arena.make<Instr>();
  instr->kind = kind;
  instr->num_srcs = num_srcs;
  // Room for three lets a pass turn any ALU instruction into another.
  instr->src = arena.make_array<Operand>(std::max(num_srcs, 3U)).data();
  return instr;
}

Block* Shader::add_block(Region* parent) {
  Block* block = blocks.emplace_back(arena.make<Block>());
  block->parent = parent;
  return block;
}

bool is_lowered(const Shader& shader) {
  for (const Value& value : shader.values)
    if (value.file != File::gpr) return true;
  for (const Block* block : shader.blocks) {
    for (const Instr& instr : block->instrs) {
      const bool moves_to_scratch =
          instr.kind == InstrKind::spill || instr.kind == InstrKind::reload;
      const bool loads_index = instr.is(AluFamily::state) && instr.op != AluOp::group_barrier;
      const auto is_forwarded = [](const Operand& source) {
        return source.forward != Forward::none;
      };
      if (instr.in_clause || moves_to_scratch || loads_index ||
          std::ranges::any_of(instr.srcs(), is_forwarded))
        return true;
    }
  }
  return shader.is_allocated;
}

// Only `a` climbs, so a caller that passes its last result walks each edge once.
Block* common_dominator(Block* a, Block* b) {
  while (!a->dominates(*b)) a = a->idom;
  return a;
}

void Shader::analyze_control_flow() {
  for (uint32_t i = 0; i < blocks.size(); ++i) {
    Block& block = *blocks[i];
    block.index = i;
    block.predecessors.clear();
  }
  std::vector<FlowEdge> edges;
  const auto add_edge = [&](Block& from, Block& to) {
    from.edge = to.predecessors.size();
    to.predecessors.push_back(arena, from.index);
    if (to.index > from.index) edges.push_back({from.index, to.index});
  };
  uint32_t regions = 0;
  for (Block* block : blocks) {
    const Region* parent = block->parent;
    block->loop_depth = parent ? parent->before->loop_depth + parent->is_loop() : 0;
    // Nothing departs the region before it.
    if (block->predecessors.empty() && block->index > 0)
      edges.push_back({block->index - 1, block->index});
    if (block->jump != Jump::none) add_edge(*block, *block->jump_target());
    if (!block->opens) continue;
    block->opens->id = regions++;
    add_edge(*block, *block->opens->first);
    if (block->opens->otherwise) add_edge(*block, *block->opens->otherwise);
  }
  find_dominators(blocks, edges);
}

Effects effects_of(const Instr& instr) {
  switch (instr.kind) {
    case InstrKind::alu: return alu_effects(instr);
    case InstrKind::fetch:
      if (instr.fetch->op == FetchOp::read_scratch) return {Effects::kScratch, 0};
      return {instr.ordered ? Effects::kBuffers : 0, 0};
    case InstrKind::write:
      return {0, instr.cf->op == CfOp::mem_scratch ? Effects::kScratch : Effects::kBuffers};
    default: return {};
  }
}

bool is_supported(Chip chip, AluOp op) {
  using enum AluOp;
  // Cayman loads an index register with a MOVA_INT, which has these names in the IR.
  if (op == set_cf_idx0 || op == set_cf_idx1) return true;
  if (!alu_op_code(chip, op)) return false;
  for (AluOp special : {cube, interp_load_p0, mbcnt_32lo_accum_prev_int, group_barrier, mova_int})
    if (op == special) return true;
  // These return two values.
  for (AluOp twice : {lds_xchg_rel_ret, lds_xchg2_ret, lds_read_rel_ret, lds_read2_ret})
    if (op == twice) return false;
  return is_interpolation(op) || is_lds(alu_info(op)) || alu_function(chip, op);
}

unsigned source_count(AluOp op) {
  return is_interpolation(op) || op == AluOp::cube ? 3 : alu_info(op).sources;
}

unsigned result_count(AluOp op) {
  if (op == AluOp::cube) return 4;
  if (op == AluOp::interp_xy || op == AluOp::interp_zw) return 2;
  const AluFamily family = alu_info(op).family;
  return family <= AluFamily::select || family == AluFamily::lds_return;
}

uint8_t fixed_channel(const Instr& instr, unsigned result) {
  if (instr.kind != InstrKind::alu) return kNoChannel;
  switch (instr.op) {
    case AluOp::cube:
    case AluOp::interp_x:
    case AluOp::interp_xy:
    case AluOp::mbcnt_32lo_accum_prev_int: return result;
    case AluOp::interp_z:
    case AluOp::interp_zw: return 2 + result;
    case AluOp::interp_load_p0: return instr.src[0].chan();
    default: return kNoChannel;
  }
}

bool accepts_modifiers(const Instr& instr, const Operand& operand) {
  if (!operand.has_modifiers()) return true;
  if (instr.kind != InstrKind::alu || instr.num_indices || is_interpolation(instr.op)) return false;
  return instr.info().source_type == AluType::float_ && !(operand.abs && instr.info().sources == 3);
}

InlineVector<SourceVector, 3> source_vectors(const Instr& instr) {
  InlineVector<SourceVector, 3> vectors;
  const std::span<Operand> sources = instr.data_srcs();
  if (instr.kind == InstrKind::alu && is_interpolation(instr.op)) {
    // J and I are read in one cycle, so they need different channels.
    vectors.push_back({sources.first(2)});
  } else if (instr.kind == InstrKind::fetch && sources.size() == 1) {
    vectors.push_back({sources});
  } else if (instr.kind == InstrKind::fetch || instr.kind == InstrKind::write) {
    const bool swizzles =
        instr.kind == InstrKind::fetch || instr.cf->info().kind == CfKind::export_;
    for (size_t first = 0; first < sources.size(); first += kChannels)
      vectors.push_back({sources.subspan(first, kChannels), !swizzles, swizzles});
  }
  return vectors;
}

}  // namespace caprock::r600::sb
