#pragma once

// Which bytes of which registers an instruction reads and writes.

#include <array>
#include <cstdint>
#include <string>

#include "intel/dev/device_info.h"
#include "intel/isa/inst.h"
#include "util/small_vector.h"

namespace caprock::intel {

// All of a thread's registers lie in one space of byte addresses, the general ones first.
inline constexpr unsigned kAccumulatorBase = 8192;
inline constexpr unsigned kAccumulatorBytes = 512;
inline constexpr unsigned kAddressBase = kAccumulatorBase + kAccumulatorBytes;
inline constexpr unsigned kFlagBase = kAddressBase + 64;
inline constexpr unsigned kStateBase = kFlagBase + 64;
inline constexpr unsigned kControlBase = kStateBase + 16;
inline constexpr unsigned kChannelEnableBase = kControlBase + 16;
inline constexpr unsigned kOtherArfBase = kChannelEnableBase + 16;  // Null and the rest, as one.
inline constexpr unsigned kRegisterSpaceBytes = kOtherArfBase + 32;

// A direct operand's first byte, and the end of the registers that it may reach from there.
unsigned address_of(const DeviceInfo& device, const Operand& operand);
unsigned limit_of(const DeviceInfo& device, const Operand& operand);

// "r12", "acc0".
std::string register_at(const DeviceInfo& device, unsigned address);

// In bytes from the operand's first element. With several addresses, from its row's.
unsigned source_offset(const Inst& inst, unsigned index, unsigned lane);
constexpr unsigned destination_offset(const Inst& inst, unsigned lane) {
  return lane * inst.dst.hstride * type_bytes(inst.dst.type);
}

bool reads_accumulator_implicitly(const Inst& inst);
bool writes_accumulator_implicitly(const DeviceInfo& device, const Inst& inst);

// The bytes in [begin, end) whose address modulo 64 is a set bit of `pattern`.
struct Footprint {
  uint16_t begin = 0;
  uint16_t end = 0;
  uint64_t pattern = 0;

  void add(unsigned address, unsigned size);
  bool overlaps(const Footprint& other) const {
    return begin < other.end && other.begin < end && (pattern & other.pattern);
  }
};

struct Accesses {
  InlineVector<Footprint, 2> writes;
  InlineVector<Footprint, 4> reads;
  // A bit for each 32 bytes touched, modulo 64: most pairs of instructions differ already here.
  uint64_t write_summary = 0;
  uint64_t read_summary = 0;

  void add_write(const Footprint& footprint);
  void add_read(const Footprint& footprint);
};

Footprint destination_footprint(const DeviceInfo& device, const Inst& inst);
Footprint source_footprint(const DeviceInfo& device, const Inst& inst, unsigned index);

// Of the general registers and the accumulators. What an indirect operand points to is left
// out, and a send's lengths are those in `desc` and `ex_desc`, even where a0 overrides them.
Accesses accesses_of(const DeviceInfo& device, const Inst& inst);

}  // namespace caprock::intel
