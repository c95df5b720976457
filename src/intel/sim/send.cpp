#include "intel/sim/send.h"

#include <bit>
#include <cstring>

#include "intel/isa/codec.h"
#include "sim/fault.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

using sim::FaultKind;

uint32_t read_descriptor(const Thread& thread, unsigned dword) {
  const unsigned address = kAddressBase + dword * 4;
  if (thread.strict && thread.registers.poison(address, 4)) {
    sim::fault(FaultKind::poison, "its descriptor comes from an unwritten register");
  }
  return thread.registers.get<uint32_t>(address);
}

// With the descriptors that are in a0 filled in.
Inst resolve_descriptors(const Thread& thread, Inst inst) {
  if (inst.desc_in_a0) inst.desc = read_descriptor(thread, 0);
  if (!inst.ex_desc_in_a0) return inst;
  const uint32_t value = read_descriptor(thread, inst.ex_desc_subnr);
  if (has_immediate_length(thread.device.encoding, inst)) {
    inst.ex_desc |= value & ~0x7ff;
  } else {
    inst.ex_desc = value & ~0x3f;
  }
  return inst;
}

void deliver(Thread& thread, const Inst& inst, uint32_t lanes) {
  Send send(thread, inst, {inst.sfid, inst.desc, inst.ex_desc}, lanes);
  if (!thread.units->receive(send) && !receive_sampler(send) && !receive_data_port(send) &&
      !receive_lsc(send)) {
    send.refuse("the simulator knows no such message in this stage");
  }
}

}  // namespace

Send::Send(Thread& sender, const Inst& instruction, const Message& descriptors, uint32_t enabled)
    : thread(sender), inst(instruction), message(descriptors), lanes(enabled) {
  append(inst.src[0], message_length(message.desc));
  first_size_ = size_;
  append(inst.src[1], extended_length(message.ex_desc));
  poison_[size_ / 8] = 0;
  if (!inst.dst.is_grf()) return;
  response_bytes_ = response_length(message.desc) * thread.device.grf_bytes;
  if (inst.dst.nr + response_length(message.desc) > thread.device.grf_count) {
    refuse("its response runs past the last register");
  }
}

void Send::append(const Operand& source, unsigned registers) {
  if (registers == 0) return;
  if (!source.is_grf() || source.nr + registers > thread.device.grf_count) {
    refuse("its payload lies outside the general registers");
  }
  const unsigned address = source.nr * thread.device.grf_bytes;
  const unsigned bytes = registers * thread.device.grf_bytes;
  std::memcpy(&payload_[size_], thread.registers.data() + address, bytes);
  for (unsigned i = 0; i < bytes; i += 8) {
    poison_[(size_ + i) / 8] = thread.strict ? thread.registers.poison(address + i, 8) : 0;
  }
  size_ += bytes;
}

unsigned Send::stride(unsigned lane_count, unsigned lane_bytes) const {
  return align_up(lane_count * lane_bytes, thread.device.grf_bytes);
}

unsigned Send::take(unsigned bytes) {
  if (bytes > remaining()) refuse("its payload is too short");
  taken_ += bytes;
  return taken_ - bytes;
}

uint64_t Send::read(unsigned offset, unsigned size) const {
  uint64_t value = 0;
  std::memcpy(&value, &payload_[offset], sizeof value);
  return value & low_bits(size * 8);
}

uint8_t Send::poison(unsigned offset, unsigned size) const {
  return (poison_[offset / 8] | poison_[offset / 8 + 1] << 8) >> offset % 8 & low_bits(size);
}

uint64_t Send::require(unsigned offset, unsigned size, std::string_view what) const {
  if (poison(offset, size)) {
    const unsigned grf_bytes = thread.device.grf_bytes;
    const unsigned address = offset < first_size_
                                 ? inst.src[0].nr * grf_bytes + offset
                                 : inst.src[1].nr * grf_bytes + offset - first_size_;
    sim::fault(FaultKind::poison,
               "{} in r{}.{} comes from an unwritten register or a read outside a buffer", what,
               address / grf_bytes, address % grf_bytes / size);
  }
  return read(offset, size);
}

void Send::respond(unsigned offset, uint64_t value, unsigned size, uint8_t poisoned) {
  if (!inst.dst.is_grf()) return;
  if (offset + size > response_bytes_) refuse("its response length is too short");
  const unsigned address = inst.dst.nr * thread.device.grf_bytes + offset;
  std::memcpy(thread.registers.data() + address, &value, size);
  if (thread.strict) thread.registers.set_poison(address, size, poisoned);
}

void Send::acknowledge() {
  for (unsigned offset = 0; offset < response_bytes_; offset += 8) respond(offset, 0, 8);
}

void Send::refuse(std::string_view reason) const {
  sim::fault(FaultKind::bad_instruction, "{} ({})", reason, describe(thread.device, message));
}

uint32_t execute_send(Thread& thread, const Op& op) {
  const Predication predication = thread.predicate(op);
  uint32_t lanes = thread.enabled_lanes(op);
  if (predication.poison & lanes) {
    sim::fault(FaultKind::poison, "the predicate of channel {} comes from an unwritten register",
               std::countr_zero(predication.poison & lanes) + op.inst.channel_offset);
  }
  lanes &= predication.pass;

  if (lanes && (op.inst.desc_in_a0 || op.inst.ex_desc_in_a0)) {
    const Inst inst = resolve_descriptors(thread, op.inst);
    thread.issue(issue_of(thread.device, inst, op.issue.offset), true);
    deliver(thread, inst, lanes);
  } else {
    thread.issue(op.issue);
    if (lanes) deliver(thread, op.inst, lanes);
  }
  if (op.inst.eot) thread.state = Thread::State::ended;
  return lanes;
}

}  // namespace caprock::intel
