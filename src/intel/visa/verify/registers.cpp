// The rules on where the allocator has put an instruction's operands.

#include <algorithm>

#include "intel/visa/verify/check.h"

#ifndef NDEBUG

namespace caprock::visa::g4::validator {
namespace {

unsigned start_of(const Operand& operand) {
  return operand.is_direct() ? Check::placed(operand).left : 0;
}

void check_overlap(const Check& check) {
  const Inst& inst = check.inst;
  const unsigned grf_bytes = check.kernel.platform.grf_bytes();
  if (!check.kernel.platform.avoids_dst_src_overlap || inst.op == Op::madm || !inst.dst().is_grf())
    return;
  const Bounds dst = Check::placed(inst.dst());
  for (unsigned i = 0; i < inst.sources().size(); ++i) {
    if (!inst.src(i).is_grf()) continue;
    const Bounds source = Check::placed(inst.src(i));
    const bool is_compressed = dst.left / grf_bytes != dst.right / grf_bytes ||
                               source.left / grf_bytes != source.right / grf_bytes;
    check.require(
        !is_compressed || dst.left / grf_bytes != source.right / grf_bytes, "g4.dst-src-overlap",
        "the first half writes r{}, which the second half of src{} reads", dst.left / grf_bytes, i);
  }
}

void check_align16(const Check& check) {
  const Inst& inst = check.inst;
  if (!check.kernel.platform.device->has_align16 || inst.sources().size() != 3) return;
  for (const Slot slot : {kDst, kSrc0, kSrc1, kSrc2}) {
    const Operand& operand = *inst.operands[slot];
    const bool is_replicated = operand.type == Type::df && operand.region == Region{2, 2, 0};
    const bool is_exempt =
        slot == kDst ? inst.lanes.size <= 2 : operand.is_scalar() || is_replicated;
    check.require(is_exempt || start_of(operand) % 16 == 0, "g4.align16",
                  "{} is not 16-byte aligned", slot_name(slot));
  }
}

void check_accumulators(const Check& check) {
  const Inst& inst = check.inst;
  const unsigned grf_bytes = check.kernel.platform.grf_bytes();
  const unsigned offset = start_of(inst.dst()) % grf_bytes;
  if (inst.has(kAccSrc)) {
    const unsigned implicit = inst.operands[kAccSrc]->root_offset() % grf_bytes;
    check.require(implicit == offset, "g4.acc-align",
                  "the implicit accumulator is at byte {}, the destination at {}", implicit,
                  offset);
  }
  for (const Operand* source : inst.sources()) {
    check.require(!source->is_accumulator() || (start_of(*source) % 16 == 0 && offset % 16 == 0),
                  "g4.acc-align",
                  "an accumulator source and its destination must be 16-byte aligned");
  }
}

// Worked out from the aliases and the lengths alone.
Bounds message_bounds(const Operand& operand, unsigned bytes) {
  uint32_t left = operand.offset;
  const Declare* declare = operand.base;
  for (; declare->alias; declare = declare->alias) left += declare->alias_offset;
  return {left, std::min(left + std::max(bytes, 1U), declare->size) - 1};
}

}  // namespace

void check_registers(const Check& check) {
  const Inst& inst = check.inst;
  check_overlap(check);
  check_align16(check);
  check_accumulators(check);
  check.require(inst.op != Op::mov || !intel::is_vector_imm(inst.src(0).type) ||
                    start_of(inst.dst()) % 16 == 0,
                "g4.vector-imm", "the destination of a vector immediate is not 16-byte aligned");
  for (const Slot slot : {kDst, kSrc0, kSrc1, kSrc2}) {
    const Operand* operand = inst.operands[slot];
    check.require(!operand || !operand->mme || !operand->is_grf() ||
                      start_of(*operand) % check.kernel.platform.grf_bytes() == 0,
                  "g4.mme-align", "{} does not start on a register", slot_name(slot));
  }
}

void check_send(const Check& check) {
  if (!check.is_allocated()) return;
  const Inst& inst = check.inst;
  const intel::DeviceInfo& device = *check.kernel.platform.device;
  const Slot slots[] = {kSrc0, kSrc1, kDst};
  const unsigned lengths[] = {intel::message_length(inst.message.desc),
                              intel::extended_length(inst.message.ex_desc),
                              intel::response_length(inst.message.desc)};
  std::optional<Bounds> registers[3];
  for (unsigned i = 0; i < 3; ++i) {
    const Operand& operand = *inst.operands[slots[i]];
    if (!operand.is_grf()) continue;
    const bool is_short = slots[i] == kDst && inst.data_bytes && inst.data_bytes < device.grf_bytes;
    check.require_bounds(
        "g4.send-bounds", slots[i],
        message_bounds(operand, is_short ? inst.data_bytes : lengths[i] * device.grf_bytes));
    const unsigned first = start_of(operand) / device.grf_bytes;
    if (lengths[i]) registers[i] = {first, first + lengths[i] - 1};
    check.require(!inst.eot || slots[i] == kDst || device.grf_count < 128 ||
                      first >= device.first_eot_register,
                  "g4.send-eot", "{} is in r{}, below r{}", slot_name(slots[i]), first,
                  device.first_eot_register);
  }
  const auto require_apart = [&](unsigned a, unsigned b) {
    check.require(!registers[a] || !registers[b] || !registers[a]->overlaps(*registers[b]),
                  "g4.send-overlap", "{} and {} share a register", slot_name(slots[a]),
                  slot_name(slots[b]));
  };
  require_apart(0, 1);
  if (!check.kernel.platform.avoids_send_overlap) return;
  require_apart(2, 0);
  require_apart(2, 1);
}

}  // namespace caprock::visa::g4::validator

#endif
