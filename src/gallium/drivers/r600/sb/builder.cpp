#include "gallium/drivers/r600/sb/builder.h"

#include <algorithm>

namespace caprock::r600::sb {

Instr& Builder::insert(Instr* instr, unsigned results) {
  for (Operand& source : instr->srcs())
    if (!accepts_modifiers(*instr, source)) source = copy(source);
  instr->num_dsts = results;
  for (ValueId& result : instr->dsts()) result = shader_.add_value(instr);
  instr->line = shader_.line;
  instr->block = block_;
  block_->instrs.insert_before(next_, instr);
  return *instr;
}

Instr& Builder::alu_instr(AluOp op, Operand a, Operand b, Operand c) {
  Instr* instr = shader_.make_instr(InstrKind::alu, source_count(op));
  instr->op = op;
  instr->src[0] = a;
  instr->src[1] = b;
  instr->src[2] = c;
  return insert(instr, result_count(op));
}

Operand Builder::add_constant(Operand source, uint32_t addend) {
  if (source.is_literal()) return Operand::literal(source.id + addend);
  return addend ? alu(AluOp::add_int, source, Operand::literal(addend)) : source;
}

Instr* Builder::make(InstrKind kind, std::span<const Operand> sources,
                     std::initializer_list<Operand> indices) {
  const auto present = [](const Operand& index) { return !index.is_none(); };
  const unsigned num_indices = std::ranges::count_if(indices, present);
  Instr* instr = shader_.make_instr(kind, sources.size() + num_indices);
  instr->num_indices = num_indices;
  std::ranges::copy_if(indices, std::ranges::copy(sources, instr->src).out, present);
  return instr;
}

Operand Builder::read_element(Operand element, Operand index) {
  Instr* instr = make(InstrKind::alu, {&element, 1}, {index});
  instr->op = AluOp::mov;
  return insert(instr, 1).result();
}

void Builder::write_element(Operand element, Operand index, Operand source) {
  Instr* instr = make(InstrKind::alu, {&source, 1}, {index});
  instr->op = AluOp::mov;
  instr->dst_element = element;
  insert(instr, 0);
}

Instr& Builder::fetch(const FetchInst& fields, std::span<const Operand> sources,
                      std::initializer_list<Operand> indices) {
  Instr* instr = make(InstrKind::fetch, sources, indices);
  instr->fetch = shader_.arena.make<FetchInst>(fields);
  return insert(instr, kChannels);
}

Instr& Builder::write(const CfInst& fields, std::span<const Operand> sources, Operand index) {
  Instr* instr = make(InstrKind::write, sources, {index});
  instr->cf = shader_.arena.make<CfInst>(fields);
  return insert(instr, 0);
}

Instr& Builder::phi(Block& block, unsigned sources, File file) {
  Instr* instr = shader_.make_instr(InstrKind::phi, sources);
  instr->num_dsts = 1;
  instr->dst[0] = shader_.add_value(instr, file);
  instr->block = &block;
  block.phis.push_back(instr);
  return *instr;
}

Region& Builder::begin_region() {
  Region* region = shader_.arena.make<Region>();
  region->parent = block_->parent;
  region->before = block_;
  block_->opens = region;
  region->first = shader_.add_block(region);
  move_to_end(*region->first);
  return *region;
}

void Builder::begin_else(Region& region) {
  if (block_->jump == Jump::none) jump(Jump::depart, region);
  region.otherwise = shader_.add_block(&region);
  move_to_end(*region.otherwise);
}

void Builder::end_region(Region& region) {
  if (block_->jump == Jump::none) jump(region.is_loop() ? Jump::repeat : Jump::depart, region);
  region.after = shader_.add_block(region.parent);
  move_to_end(*region.after);
}

void Builder::jump(Jump kind, Region& target) {
  block_->jump = kind;
  block_->target = &target;
}

FetchInst scratch_read() {
  return {.op = FetchOp::read_scratch,
          .data_format = kDwordFormats[3],
          .num_format = NumFormat::integer,
          .uncached = true,
          .elem_size = kVectorElement};
}

CfInst scratch_write() {
  return {.op = CfOp::mem_scratch,
          .type = kWriteAcknowledged,
          .elem_size = kVectorElement,
          .mark = true};
}

std::optional<AluOp> find_comparison(AluFamily family, Condition condition, AluType type) {
  const bool orders = condition == Condition::gt || condition == Condition::ge;
  if (type == AluType::uint && !orders) type = AluType::int_;
  for (const AluInfo* info = &alu_info(AluOp::sete); info->condition != Condition::none; ++info)
    if (info->family == family && info->condition == condition && info->source_type == type)
      return info->value;
  return std::nullopt;
}

}  // namespace caprock::r600::sb
