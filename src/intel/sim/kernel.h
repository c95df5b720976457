#pragma once

// A program decoded once, with all that its instructions need at run time worked out.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "compiler/program/program.h"
#include "intel/dev/device_info.h"
#include "intel/isa/accesses.h"
#include "intel/isa/hazard.h"
#include "intel/isa/inst.h"
#include "intel/isa/launch_state.h"

namespace caprock::intel {

inline constexpr unsigned kMaxLanes = 32;

template <class T>
using Lanes = std::array<T, kMaxLanes>;

// Visits the first `count` lanes and the rest of their group of eight, so that the loop vectorises.
template <class Visit>
inline void for_lanes(unsigned count, Visit visit) {
  for (size_t first = 0; first < count; first += 8) {
#pragma GCC ivdep
    for (size_t i = 0; i < 8; ++i) visit(first + i);
  }
}

// Where each lane of an operand lies: in the registers or, for an immediate, in `constant`.
struct Place {
  Lanes<uint16_t> at{};
  Footprint footprint;
  Type type = Type::ud;  // Of one lane, so never a vector type.
  bool is_constant = false;
  bool is_packed = false;
  bool is_scalar = false;
  bool negate = false;
  bool abs = false;
  std::array<uint8_t, 16> constant{};
};

constexpr Type unsigned_type(unsigned bytes) { return static_cast<Type>(std::countr_zero(bytes)); }

enum class Unit : uint8_t {
  none,
  integer,
  single,
  wide,
  systolic,
  math_macro,
  flow,
  send,
  sync,
  illegal
};

struct Op {
  Inst inst;
  Unit unit = Unit::none;
  uint8_t source_count = 0;  // With the implicit accumulator, which comes last.
  bool has_destination = false;
  bool has_indirect = false;
  bool writes_accumulator = false;
  bool writes_flags = false;
  bool reads_channel_enable = false;
  uint32_t lanes = 0;  // Those that the execution size and the write mask leave.
  Place dst;
  std::array<Place, 3> src;
  Issue issue;
};

// The accumulator that an instruction reads or writes implicitly lies like its destination.
Place implicit_accumulator(const Inst& inst);

struct Kernel {
  // Bad input if the code does not decode or the launch state does not fit the device.
  Kernel(const DeviceInfo& target, const Program& source);

  // "0x01a0 (add ...)"
  std::string describe(const Op& op) const;

  const DeviceInfo& device;
  Program program;
  const LaunchState& launch;
  std::vector<Op> ops;
  std::vector<uint32_t> offsets;
};

// Why the simulator refuses the instruction; empty if it does not.
std::string find_illegality(const DeviceInfo& device, const Inst& inst);

}  // namespace caprock::intel
