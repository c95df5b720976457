#include "intel/visa/g4/ir.h"

#include <algorithm>

#include "util/bits.h"

namespace caprock::visa::g4 {
namespace {

// The bytes that a send's operand covers before the end of its variable cuts it short.
uint32_t send_bytes(const Platform& platform, const Inst& inst, Slot slot) {
  const unsigned grf_bytes = platform.grf_bytes();
  if (slot == kSrc0) return intel::message_length(inst.message.desc) * grf_bytes;
  if (slot == kSrc1) return intel::extended_length(inst.message.ex_desc) * grf_bytes;
  if (slot != kDst) return 4;
  if (inst.data_bytes && inst.data_bytes < grf_bytes) return inst.data_bytes;
  return intel::response_length(inst.message.desc) * grf_bytes;
}

uint32_t dpas_bytes(const Inst& inst, Slot slot, const Operand& operand) {
  const intel::Systolic& systolic = inst.systolic;
  if (slot == kSrc1) return systolic.weight_bytes(inst.lanes.size);
  if (slot == kSrc2)
    return systolic.row_bytes() *
           (inst.op == Op::dpasw ? (systolic.repeat + 1) / 2 : systolic.repeat);
  return operand.size() * inst.lanes.size * systolic.repeat;
}

uint32_t region_bytes(const Platform& platform, const Inst& inst, Slot slot,
                      const Operand& operand) {
  const unsigned channels = inst.lanes.size;
  if (operand.is_indirect())
    return 2 *
           (operand.region.is_vxh() ? div_round_up<unsigned>(channels, operand.region.width) : 1);
  if (is_dpas(inst.op)) return dpas_bytes(inst, slot, operand);
  if (inst.op == Op::spill || inst.op == Op::fill) return inst.data_bytes;
  // Each channel has two coordinates.
  if (inst.op == Op::pln && slot == kSrc1) return 2 * channels * operand.size();
  const uint32_t bytes = (operand.region.element(channels - 1) + 1) * operand.size();
  if (inst.op == Op::madw && slot == kDst) return align_up(bytes, platform.grf_bytes()) + bytes;
  return bytes;
}

bool is_dense(const Inst& inst, const Operand& operand) {
  return !operand.is_direct() || !is_alu(inst.op) || inst.op == Op::pln ||
         (operand.region.is_linear() && operand.stride() <= 1);
}

}  // namespace

std::string_view slot_name(Slot slot) {
  constexpr std::string_view kNames[] = {"src0",    "src1", "src2",     "src3",   "predicate",
                                         "acc_src", "dst",  "cond_mod", "acc_dst"};
  return kNames[slot];
}

Bounds compute_bounds(const Platform& platform, const Inst& inst, Slot slot,
                      const Operand& operand) {
  if (!operand.has_bounds()) return {};
  const Lanes lanes = inst.lanes;
  if (is_lifetime_marker(inst.op)) return {0, operand.root()->size - 1};
  if (operand.kind == OperandKind::flag) return {lanes.offset, lanes.offset + lanes.size - 1U};

  uint32_t left = operand.root_offset();
  if (operand.base->file == File::flag) return {8 * left, 8 * (left + operand.size()) - 1};
  if (inst.op == Op::send) {
    const uint32_t end = std::min(left + send_bytes(platform, inst, slot), operand.root()->size);
    return {left, std::max(end, left + 1) - 1};
  }
  if (slot == kAccSrc || slot == kAccDst) {
    // Integers have one accumulator, whichever channels run; floats have one for each part.
    if (!is_float(operand.type)) return {left, platform.grf_bytes() - 1};
    left += lanes.offset * operand.size();
  }
  return {left, left + region_bytes(platform, inst, slot, operand) - 1};
}

unsigned execution_bytes(const Inst& inst) {
  unsigned bytes = 2;
  for (const Operand* source : inst.sources()) bytes = std::max(bytes, source->size());
  return bytes;
}

bool Inst::is_raw_move() const {
  if (op != Op::mov || saturate || has(kCondMod) || src(0).modifier != Modifier::none) return false;
  const Type from = src(0).type;
  const Type to = dst().type;
  if (intel::is_vector_imm(from)) return false;
  return from == to || (!is_float(from) && !is_float(to) && type_bytes(from) == type_bytes(to));
}

Kernel::Kernel(const Platform& target) : platform(target) {
  accumulator =
      add_architecture_register(intel::Arf::accumulator, 4 * platform.grf_bytes(), "%acc0");
  payload = add_declare(File::grf, platform.grf_bytes(), "%payload");
  payload->location = 0;
  payload->is_fixed = true;
}

Declare* Kernel::add_declare(File file, uint32_t size, std::string_view declare_name) {
  auto* declare = arena.make<Declare>();
  declare->name = declare_name;
  declare->root = declare;
  declare->id = declares.size();
  declare->size = size;
  declare->file = file;
  declares.push_back(declare);
  return declare;
}

Declare* Kernel::add_alias(Declare* parent, uint32_t offset, uint32_t size,
                           std::string_view alias_name) {
  Declare* declare = add_declare(parent->file, size, alias_name);
  declare->arf = parent->arf;
  declare->alias = parent;
  declare->alias_offset = offset;
  declare->root = parent->root;
  declare->root_offset = parent->root_offset + offset;
  return declare;
}

Declare* Kernel::add_architecture_register(intel::Arf arf, uint32_t size,
                                           std::string_view arf_name) {
  Declare* declare = add_declare(File::architecture, size, arf_name);
  declare->arf = arf;
  declare->location = 0;
  declare->is_fixed = true;
  return declare;
}

Declare* Kernel::add_temporary(File file, uint32_t size) {
  Declare* declare = add_declare(file, size);
  declare->is_local = true;
  return declare;
}

void Kernel::append(Block* block) {
  block->index = blocks.size();
  blocks.push_back(block);
}

Inst* Kernel::clone(const Inst& inst) {
  Inst* copy = arena.make<Inst>(inst);
  copy->first_def = copy->first_use = nullptr;
  copy->use_count = 0;
  for (Operand*& operand : copy->operands) {
    if (!operand) continue;
    operand = arena.make<Operand>(*operand);
    operand->owner = copy;
  }
  return copy;
}

void Kernel::set(Inst& inst, Slot slot, const Operand& operand) {
  Operand*& own = inst.operands[slot];
  if (own)
    *own = operand;
  else
    own = arena.make<Operand>(operand);
  own->owner = &inst;
  if (is_alu(inst.op) && own->has_bounds()) {
    if (slot <= kSrc3) own->region = own->region.simplified(inst.lanes.size);
    if (slot == kDst && inst.lanes.size == 1) own->region = Region::linear(1);
  }
  own->bounds = compute_bounds(platform, inst, slot, *own);
  own->is_dense = is_dense(inst, *own);
}

void Kernel::update_bounds(Inst& inst) {
  for (unsigned slot = 0; slot < kSlotCount; ++slot)
    if (inst.operands[slot]) set(inst, static_cast<Slot>(slot), *inst.operands[slot]);
}

InlineVector<Block*, 2> Kernel::successors(const Block& block) const {
  InlineVector<Block*, 2> next;
  const Inst* branch = block.branch();
  if ((!branch || branch->has(kPredicate)) && block.index + 1 < blocks.size())
    next.push_back(blocks[block.index + 1]);
  if (branch) next.push_back(branch->target);
  return next;
}

}  // namespace caprock::visa::g4
