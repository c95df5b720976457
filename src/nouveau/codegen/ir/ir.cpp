#include "nouveau/codegen/ir/ir.h"

#include "nouveau/codegen/ir/cfg.h"

namespace caprock::nouveau {

bool BasicBlock::falls_through() const {
  const Instruction* last = code.last();
  if (!last || last->is_guarded()) return true;
  return last->op != Op::bra && last->op != Op::exit && last->op != Op::ret &&
         !last->has(Trait::exit);
}

Instruction* BasicBlock::after_phis() const {
  Instruction* instruction = code.first();
  while (instruction && instruction->op == Op::phi) instruction = instruction->next;
  return instruction;
}

BasicBlock* Function::make_block() {
  auto* block = arena.make<BasicBlock>();
  block->id = next_block_id_++;
  return block;
}

Instruction* Function::make_instruction(Op op, DataType type, unsigned num_sources) {
  auto* instruction = arena.make<Instruction>();
  instruction->op = op;
  instruction->line = line;
  instruction->type = instruction->source_type = type;
  instruction->src =
      arena.make_array<Operand>(std::max(num_sources, Instruction::kInlineSources)).data();
  instruction->num_sources = num_sources;
  return instruction;
}

void Function::update_cfg() {
  for (uint32_t i = 0; i < blocks.size(); ++i) {
    blocks[i]->index = i;
    blocks[i]->successors.clear();
    blocks[i]->predecessors.clear();
    blocks[i]->frontier.clear();
  }
  if (blocks.size() == 1 && !blocks[0]->branch()) return;
  const Cfg cfg(*this);
  for (BasicBlock* block : blocks) {
    for (const Edge& edge : cfg.edges[block->index]) {
      block->successors.push_back(arena, edge);
      edge.to->predecessors.push_back(arena, block);
    }
    block->idom = cfg.idom(*block);
  }
  for (const auto& [block, member] : cfg.frontiers)
    blocks[block]->frontier.push_back(arena, blocks[member]);
}

DataType type_of_size(unsigned bytes) {
  switch (bytes) {
    case 1: return DataType::u8;
    case 2: return DataType::u16;
    case 8: return DataType::u64;
    case 12: return DataType::b96;
    case 16: return DataType::b128;
    default: return DataType::u32;
  }
}

bool needs_convergence(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::tex:
    case Op::texbias:
    case Op::texquerylod: return !instruction.has(Trait::level_zero);
    case Op::shfl:
    case Op::vote:
    case Op::quadop:
    case Op::dfdx:
    case Op::dfdy:
    case Op::bar: return true;
    default: return false;
  }
}

bool is_ordered(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::ld:
      return instruction.src[0].file != File::constant && !instruction.has(Trait::read_only);
    case Op::suldp:
    case Op::vote: return true;
    case Op::rdsv: return instruction.src[0].index == static_cast<uint16_t>(Semantic::thread_kill);
    case Op::export_: return false;
    default: return instruction.info().has_effect;
  }
}

}  // namespace caprock::nouveau
