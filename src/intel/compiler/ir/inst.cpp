#include "intel/compiler/ir/inst.h"

#include <algorithm>

#include "intel/compiler/ir/logical.h"
#include "util/bits.h"

namespace caprock::brw {
namespace {

uint32_t flag_bytes_of_channels(const Inst& inst) {
  const unsigned first = inst.flag * 2 + inst.group / 8;
  return low_bits(div_round_up<unsigned>(inst.exec_size, 8)) << first;
}

uint32_t flag_bytes_of(const Reg& reg) {
  if (!reg.is(Arf::flag)) return 0;
  return low_bits(type_bytes(reg.type)) << ((reg.nr & 0xf) * 4 + reg.offset);
}

unsigned components_read(const Inst& inst, unsigned i) {
  if (!is_memory(inst.opcode)) return 1;
  if (i == mem::kAddress) return std::clamp(inst.src[mem::kCoordComponents].nr, 1U, 4U);
  return i >= mem::kData0 ? std::clamp(inst.src[mem::kComponents].nr, 1U, 64U) : 1;
}

}  // namespace

uint32_t Inst::flags_read() const {
  uint32_t mask = predicate != Predicate::none ? flag_bytes_of_channels(*this) : 0;
  for (const Reg& reg : srcs()) mask |= flag_bytes_of(reg);
  return mask;
}

uint32_t Inst::flags_written() const {
  return (writes_flag() ? flag_bytes_of_channels(*this) : 0) | flag_bytes_of(dst);
}

bool Inst::reads_accumulator() const {
  return opcode == Opcode::mac || opcode == Opcode::mach ||
         std::ranges::any_of(srcs(), [](const Reg& reg) { return reg.is(Arf::accumulator); });
}

unsigned size_read_special(const Inst& inst, unsigned i, unsigned grf_bytes) {
  const Reg& reg = inst.src[i];
  switch (inst.opcode) {
    case Opcode::send:
      if (i >= send::kPayload0) return inst.payload_bytes[i - send::kPayload0];
      break;
    case Opcode::send_gather:
      if (i >= send::kPayload0) return grf_bytes;
      break;
    case Opcode::load_payload:
      if (i < inst.header_size) return grf_bytes;
      break;
    case Opcode::mov_indirect:
      if (i == 0) return inst.src[2].nr;
      break;
    case Opcode::pln: return i == 0 ? 16 : inst.exec_size * 8;
    default: break;
  }
  return span_of(reg, inst.exec_size * components_read(inst, i));
}

bool writes_lanewise(const Inst& inst, unsigned grf_bytes) {
  return !inst.no_mask && inst.dst.lane_pitch() == 4 && inst.dst.offset % grf_bytes == 0 &&
         inst.exec_size * 4U % grf_bytes == 0;
}

}  // namespace caprock::brw
