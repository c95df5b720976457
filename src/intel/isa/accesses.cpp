#include "intel/isa/accesses.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "intel/isa/messages.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

Footprint range(unsigned address, unsigned size) {
  Footprint footprint;
  footprint.add(address, size);
  return footprint;
}

uint64_t summary_of(const Footprint& footprint) {
  const unsigned first = footprint.begin / 32;
  return std::rotl(low_bits((footprint.end + 31) / 32 - first), static_cast<int>(first));
}

bool is_tracked(const Operand& operand) {
  return !operand.indirect && (operand.is_grf() || operand.is(Arf::accumulator));
}

void add_send(const DeviceInfo& device, const Inst& inst, Accesses& accesses) {
  const auto registers = [&device](const Operand& operand, unsigned count) {
    return range(operand.nr * device.grf_bytes, operand.is_grf() ? count * device.grf_bytes : 0);
  };
  accesses.add_write(registers(inst.dst, response_length(inst.desc)));
  accesses.add_read(registers(inst.src[0], message_length(inst.desc)));
  accesses.add_read(registers(inst.src[1], extended_length(inst.ex_desc)));
}

}  // namespace

unsigned address_of(const DeviceInfo& device, const Operand& operand) {
  if (operand.is_grf()) return operand.nr * device.grf_bytes + operand.subnr;
  const unsigned index = operand.nr & 0xf;
  switch (static_cast<Arf>(operand.nr & 0xf0)) {
    case Arf::accumulator: return kAccumulatorBase + index * device.grf_bytes + operand.subnr;
    case Arf::address: return kAddressBase + index * 32 + operand.subnr;
    case Arf::flag: return kFlagBase + index * 4 + operand.subnr;
    case Arf::state: return kStateBase + index * 16 + operand.subnr;
    case Arf::control: return kControlBase + index * 16 + operand.subnr;
    case Arf::channel_enable: return kChannelEnableBase + operand.subnr;
    default: return kOtherArfBase + operand.subnr;
  }
}

unsigned limit_of(const DeviceInfo& device, const Operand& operand) {
  if (operand.is_grf()) return device.grf_count * device.grf_bytes;
  switch (static_cast<Arf>(operand.nr & 0xf0)) {
    case Arf::accumulator: return kAccumulatorBase + 8 * device.grf_bytes;
    case Arf::address: return kAddressBase + 32;
    case Arf::flag: return kFlagBase + device.flag_registers * 4;
    case Arf::state: return kControlBase;
    case Arf::control: return kChannelEnableBase;
    case Arf::channel_enable: return kChannelEnableBase + 4;
    default: return kRegisterSpaceBytes;
  }
}

std::string register_at(const DeviceInfo& device, unsigned address) {
  if (address < kAccumulatorBase) return fmt::format("r{}", address / device.grf_bytes);
  if (address >= kAddressBase) return "a0";
  return fmt::format("acc{}", (address - kAccumulatorBase) / device.grf_bytes);
}

unsigned source_offset(const Inst& inst, unsigned index, unsigned lane) {
  const Operand& source = inst.src[index];
  unsigned row = lane / source.width;
  unsigned column = lane % source.width;
  if (source.vstride == kVxH) row = 0;
  if (inst.align16 && source.width == 4 && type_bytes(source.type) <= 4) {
    column = source.swizzle >> (2 * column) & 3;
  }
  return (row * source.vstride + column * source.hstride) * type_bytes(source.type);
}

bool reads_accumulator_implicitly(const Inst& inst) {
  return inst.opcode == Opcode::mac || inst.opcode == Opcode::mach || inst.opcode == Opcode::macl;
}

bool writes_accumulator_implicitly(const DeviceInfo& device, const Inst& inst) {
  if (device.has_acc_write_control) return inst.acc_write;
  return inst.opcode == Opcode::mach || inst.opcode == Opcode::addc || inst.opcode == Opcode::subb;
}

void Footprint::add(unsigned address, unsigned size) {
  if (size == 0) return;
  begin = pattern ? std::min<unsigned>(begin, address) : address;
  end = std::max<unsigned>(end, address + size);
  pattern |= std::rotl(low_bits(size), static_cast<int>(address % 64));
}

void Accesses::add_write(const Footprint& footprint) {
  if (!footprint.pattern) return;
  writes.push_back(footprint);
  write_summary |= summary_of(footprint);
}

void Accesses::add_read(const Footprint& footprint) {
  if (!footprint.pattern) return;
  reads.push_back(footprint);
  read_summary |= summary_of(footprint);
}

Footprint destination_footprint(const DeviceInfo& device, const Inst& inst) {
  Footprint footprint;
  const unsigned address = address_of(device, inst.dst);
  if (is_dpas(inst.opcode)) return range(address, dpas_operand_bytes(inst, 3));
  for (unsigned lane = 0; lane < inst.exec_size; ++lane) {
    footprint.add(address + destination_offset(inst, lane), type_bytes(inst.dst.type));
  }
  return footprint;
}

Footprint source_footprint(const DeviceInfo& device, const Inst& inst, unsigned index) {
  const unsigned address = address_of(device, inst.src[index]);
  if (is_dpas(inst.opcode)) return range(address, dpas_operand_bytes(inst, index));
  if (inst.opcode == Opcode::pln && index == 1) return range(address, inst.exec_size * 8);
  if ((inst.opcode == Opcode::pln || inst.opcode == Opcode::line) && index == 0) {
    return range(address, 16);
  }
  Footprint footprint;
  for (unsigned lane = 0; lane < inst.exec_size; ++lane) {
    footprint.add(address + source_offset(inst, index, lane), type_bytes(inst.src[index].type));
  }
  return footprint;
}

Accesses accesses_of(const DeviceInfo& device, const Inst& inst) {
  Accesses accesses;
  if (is_send(inst.opcode)) {
    add_send(device, inst, accesses);
    return accesses;
  }
  const unsigned sources = source_count(inst);
  for (unsigned i = 0; i < sources; ++i) {
    if (is_tracked(inst.src[i])) accesses.add_read(source_footprint(device, inst, i));
  }
  if (sources == 0 || form_of(inst.opcode) == Form::sync) return accesses;
  if (is_tracked(inst.dst)) accesses.add_write(destination_footprint(device, inst));

  const Footprint accumulator =
      range(kAccumulatorBase + inst.dst.subnr, inst.exec_size * type_bytes(inst.dst.type));
  if (reads_accumulator_implicitly(inst)) accesses.add_read(accumulator);
  if (writes_accumulator_implicitly(device, inst)) accesses.add_write(accumulator);
  return accesses;
}

}  // namespace caprock::intel
