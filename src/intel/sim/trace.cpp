#include <bit>
#include <cstring>
#include <string>

#include <fmt/core.h>

#include "intel/isa/codec.h"
#include "intel/isa/messages.h"
#include "intel/sim/thread.h"
#include "util/bits.h"
#include "util/half.h"

namespace caprock::intel {
namespace {

std::string value_text(const Thread& thread, unsigned address, Type type) {
  const unsigned size = type_bytes(type);
  const std::string name = address < kFlagBase
                               ? fmt::format("{}.{}", register_at(thread.device, address),
                                             address % thread.device.grf_bytes / size)
                               : "result";
  if (thread.strict && thread.registers.poison(address, size)) return " " + name + "=poison";
  const uint64_t bits = thread.registers.get<uint64_t>(address) & low_bits(size * 8);
  std::string text = fmt::format(" {}={:#0{}x}", name, bits, size * 2 + 2);
  if (type == Type::f) text += fmt::format(" ({})", std::bit_cast<float, uint32_t>(bits));
  if (type == Type::df) text += fmt::format(" ({})", std::bit_cast<double>(bits));
  if (type == Type::hf) text += fmt::format(" ({})", half_to_float(bits));
  if (is_signed_int(type)) text += fmt::format(" ({})", sign_extend(bits, size * 8));
  return text;
}

// The lane's dword of each parameter; of a block, the first dword of each register.
std::string response_text(const Thread& thread, const Inst& inst, unsigned lane) {
  const unsigned grf_bytes = thread.device.grf_bytes;
  const uint32_t desc = inst.desc_in_a0 ? thread.registers.get<uint32_t>(kAddressBase) : inst.desc;
  const unsigned size = inst.dst.is_grf() ? response_length(desc) * grf_bytes : 0;
  std::string text;
  for (unsigned offset = lane * 4; offset < size;
       offset += align_up(inst.exec_size * 4U, grf_bytes)) {
    text += value_text(thread, inst.dst.nr * grf_bytes + offset, Type::ud);
  }
  return text;
}

}  // namespace

void trace(const Thread& thread, const Op& op, uint32_t lanes) {
  const Inst& inst = op.inst;
  unsigned lane = *thread.traced_channel - inst.channel_offset;
  // An unmasked instruction serves all channels.
  if (inst.no_mask && lane >= inst.exec_size) lane = 0;
  if (lane >= inst.exec_size || !(lanes >> lane & 1)) return;

  std::string written;
  if (op.unit == Unit::send) written = response_text(thread, inst, lane);
  if (op.has_destination && !inst.dst.indirect) {
    written = value_text(thread, op.dst.at[lane], inst.dst.type);
  }
  if (op.writes_flags) {
    written += fmt::format(" f{}.{}={}", inst.flag / 2, inst.flag % 2,
                           thread.registers.flags(inst.flag) >> (inst.channel_offset + lane) & 1);
  }
  thread.environment.settings.trace(
      fmt::format("{:#06x}  {}{}{}", op.issue.offset,
                  to_string(thread.device, inst, thread.environment.kernel.offsets),
                  written.empty() ? "" : "  ->", written));
}

}  // namespace caprock::intel
