#include "intel/sim/alu.h"

#include <cfenv>
#include <cmath>
#include <type_traits>

#include "intel/sim/lane_values.h"
#include "intel/sim/thread.h"
#include "sim/fault.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

using sim::FaultKind;

// The host rounds as the thread does while this lives.
class HostRounding {
 public:
  explicit HostRounding(Rounding rounding) : changed_(rounding != Rounding::nearest_even) {
    constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    if (changed_) std::fesetround(kModes[static_cast<int>(rounding)]);
  }
  ~HostRounding() {
    if (changed_) std::fesetround(FE_TONEAREST);
  }
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;

 private:
  bool changed_;
};

bool is_dword_accumulator(const Place& place) {
  return !place.is_constant && place.at[0] >= kAccumulatorBase && place.at[0] < kAddressBase &&
         type_bytes(place.type) == 4;
}

// pln and line read more than their regions say: a plane's (p, q, unused, r), and for pln a
// second register of coordinates. That leaves them the last step of a multiply-add.
template <class T>
void load_plane(const RegisterFile& registers, const Operands& operands, Work<T>& work) {
  const unsigned plane = operands.src[0].at[0];
  work.src[2].fill(registers.get<float>(plane + 12));
  if (work.op.inst.opcode == Opcode::line) return;
  for (unsigned i = 0; i < work.count; ++i) {
    work.src[2][i] = std::fmaf(registers.get<float>(plane + 4),
                               registers.get<float>(operands.src[1].at[i] + 32), work.src[2][i]);
  }
}

template <class T>
void load_sources(RegisterFile& registers, const Operands& operands, FloatMode mode,
                  Work<T>& work) {
  const Opcode opcode = work.op.inst.opcode;
  const bool is_logic = opcode >= Opcode::not_ && opcode <= Opcode::xor_;
  for (unsigned i = 0; i < work.op.source_count; ++i) {
    load_lanes(registers.data(), operands.src[i], work.count, mode, is_logic, work.src[i]);
  }
  if constexpr (std::is_integral_v<T>) {
    if (!reads_accumulator_implicitly(work.op.inst) || !is_dword_accumulator(operands.src[2]))
      return;
    for (unsigned i = 0; i < work.count; ++i) {
      const uint64_t high = registers.accumulator_high(operands.src[2].at[i]);
      work.src[2][i] = high << 32 | (work.src[2][i] & low_bits(32));
    }
  } else if (opcode == Opcode::pln || opcode == Opcode::line) {
    load_plane(registers, operands, work);
  }
}

template <class T>
void keep_high_bits(RegisterFile& registers, const Place& place, uint32_t lanes,
                    const Lanes<T>& values) {
  if constexpr (std::is_integral_v<T>) {
    if (!is_dword_accumulator(place)) return;
    for (const unsigned lane : set_bits(lanes)) {
      registers.accumulator_high(place.at[lane]) = values[lane] >> 32;
    }
  }
}

template <class T>
void write_accumulator(RegisterFile& registers, const Work<T>& work, const Conversion& conversion,
                       uint32_t lanes, uint32_t poisoned) {
  const Inst& inst = work.op.inst;
  const bool has_carry = inst.opcode == Opcode::addc || inst.opcode == Opcode::subb ||
                         inst.opcode == Opcode::mach || inst.opcode == Opcode::macl;
  const Lanes<T>& values = has_carry ? work.carry : work.result;
  const Place accumulator = implicit_accumulator(inst);
  Converted bits;
  convert_lanes(values, work.count, conversion, bits);
  store_lanes(registers.data(), accumulator, lanes, bits);
  keep_high_bits(registers, accumulator, lanes, values);
  for (const unsigned lane : set_bits(lanes)) {
    registers.set_poison(accumulator.at[lane], type_bytes(accumulator.type),
                         -(poisoned >> lane & 1));
  }
}

template <class T>
void run(Thread& thread, const Op& op, const Operands& operands, uint32_t lanes,
         const Predication& predication) {
  const Inst& inst = op.inst;
  RegisterFile& registers = thread.registers;
  const FloatMode mode{registers.get<uint32_t>(kControlBase)};
  const HostRounding rounding(inst.opcode == Opcode::math ? Rounding::nearest_even
                                                          : mode.rounding());
  Work<T> work(op, predication.pass);
  load_sources(registers, operands, mode, work);
  if (!compute(work)) {
    sim::fault(FaultKind::bad_instruction, "{} does not take these types", name_of(inst.opcode));
  }

  const Conversion conversion{operands.dst.type, inst.saturate, operands.src[0].type == Type::uq,
                              mode};
  const bool is_comparison = inst.opcode == Opcode::cmp || inst.opcode == Opcode::cmpn;
  Converted bits;
  if (is_comparison) {
    if (op.has_destination) convert_outcome(work.outcome, work.count, conversion.type, bits);
  } else {
    convert_lanes(work.result, work.count, conversion, bits);
  }

  const uint32_t poisoned = thread.strict ? spread_poison(registers, op, operands, lanes,
                                                          work.outcome, predication.poison)
                                          : 0;
  if (op.has_destination) {
    store_lanes(registers.data(), operands.dst, lanes, bits);
    keep_high_bits(registers, operands.dst, lanes, work.result);
  }
  if (op.writes_accumulator) write_accumulator(registers, work, conversion, lanes, poisoned);
  if (op.writes_flags) {
    const uint32_t outcome =
        is_comparison ? work.outcome : test_lanes(inst.cond_mod, conversion.type, bits, work.count);
    const unsigned shift = inst.channel_offset;
    registers.set_flags(inst.flag, lanes << shift, outcome << shift, poisoned << shift);
  }
}

void run_in_unit(Thread& thread, const Op& op, const Operands& operands, uint32_t lanes,
                 const Predication& predication) {
  switch (op.unit) {
    case Unit::integer: return run<int64_t>(thread, op, operands, lanes, predication);
    case Unit::single: return run<float>(thread, op, operands, lanes, predication);
    default: return run<double>(thread, op, operands, lanes, predication);
  }
}

// Returns the lanes whose address is poisoned, or outside the general registers. Hardware reads
// such a source without complaint, so it only poisons the result.
uint32_t add_addresses(const Thread& thread, const Operand& operand, uint32_t lanes, Place& place) {
  const unsigned size = type_bytes(operand.type);
  const unsigned limit = thread.device.grf_count * thread.device.grf_bytes;
  const Lanes<uint16_t> offsets = place.at;
  uint32_t stray = 0;
  place.at.fill(0);
  place.footprint = {};
  for (const unsigned lane : set_bits(lanes)) {
    const unsigned row = operand.vstride == kVxH ? lane / operand.width : 0;
    const unsigned element = kAddressBase + (operand.subnr + row) % 16 * 2;
    const unsigned address =
        thread.registers.get<uint16_t>(element) + operand.address_offset + offsets[lane];
    if (address > limit - size || (thread.strict && thread.registers.poison(element, 2))) {
      stray |= 1U << lane;
    } else {
      place.at[lane] = address;
      place.footprint.add(address, size);
    }
  }
  return stray;
}

void run_indirect(Thread& thread, const Op& op, uint32_t lanes, Predication predication) {
  Place dst = op.dst;
  std::array<Place, 3> src = op.src;
  Issue issue = op.issue;
  for (unsigned i = 0; i < source_count(op.inst); ++i) {
    if (!op.inst.src[i].indirect) continue;
    predication.poison |= add_addresses(thread, op.inst.src[i], lanes, src[i]);
    issue.accesses.add_read(src[i].footprint);
  }
  if (op.inst.dst.indirect) {
    if (add_addresses(thread, op.inst.dst, lanes, dst)) {
      sim::fault(FaultKind::unmapped, "its destination's address is in no register");
    }
    issue.accesses.add_write(dst.footprint);
  }
  thread.issue(issue, true);
  run_in_unit(thread, op, {dst, src}, lanes, predication);
}

}  // namespace

uint32_t execute_alu(Thread& thread, const Op& op) {
  const Predication predication = thread.predicate(op);
  uint32_t lanes = thread.enabled_lanes(op);
  if (op.inst.opcode != Opcode::sel) lanes &= predication.pass | predication.poison;
  if (op.reads_channel_enable) {
    // It knows nothing of the dispatch mask.
    const uint32_t undispatched =
        ~thread.channels.dispatched() & low_bits(thread.environment.kernel.program.simd_width);
    thread.registers.define(kChannelEnableBase,
                            (thread.channels.active() | undispatched) >> op.inst.channel_offset);
  }
  if (op.has_indirect) {
    run_indirect(thread, op, lanes, predication);
  } else {
    thread.issue(op.issue);
    if (lanes) run_in_unit(thread, op, {op.dst, op.src}, lanes, predication);
  }
  return lanes;
}

}  // namespace caprock::intel
