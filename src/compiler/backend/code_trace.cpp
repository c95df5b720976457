#include "compiler/backend/code_trace.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "util/bit_set.h"

namespace caprock::backend {
namespace {

class PressureCounter {
 public:
  PressureCounter(std::span<const UnitAccesses> accesses, const TracedRegisters& registers,
                  std::span<TracedInstruction> code)
      : accesses_(accesses),
        registers_(registers),
        code_(code),
        units_(registers.count * registers.units_per_register),
        first_writes_(units_, registers.hold_inputs ? 0 : UINT32_MAX) {
    for (uint32_t i = 0; i < code.size(); ++i) {
      for (const uint32_t target : code[i].jumps_to) live_at_targets_.try_emplace(target, units_);
      for (const uint16_t unit : accesses[i].writes)
        if (unit < units_) first_writes_[unit] = std::min(first_writes_[unit], i + 1);
    }
  }

  // One sweep for each level of loops, and one that finds nothing new.
  void run() {
    while (sweep()) continue;
  }

 private:
  bool sweep() {
    bool grew = false;
    BitSet live(units_);
    for (uint32_t i = code_.size(); i-- > 0;) {
      if (!code_[i].falls_through) live.clear();
      for (const uint32_t target : code_[i].jumps_to) live.merge(live_at_targets_.at(target));
      for (const uint16_t unit : accesses_[i].writes)
        if (unit < units_ && !accesses_[i].writes_conditionally) live.reset(unit);
      for (const uint16_t unit : accesses_[i].reads)
        if (unit < units_) live.set(unit);
      code_[i].live_registers = registers_in(live, i);
      if (const auto target = live_at_targets_.find(i); target != live_at_targets_.end())
        grew |= target->second.merge(live);
    }
    return grew;
  }

  uint32_t registers_in(const BitSet& live, uint32_t position) const {
    uint32_t count = 0;
    uint32_t last = UINT32_MAX;
    live.for_each([&](uint32_t unit) {
      if (first_writes_[unit] > position) return;
      const uint32_t number = unit / registers_.units_per_register;
      count += std::exchange(last, number) != number;
    });
    return count;
  }

  std::span<const UnitAccesses> accesses_;
  const TracedRegisters& registers_;
  std::span<TracedInstruction> code_;
  uint32_t units_;
  std::vector<uint32_t> first_writes_;  // By unit, the first instruction that can read it.
  std::unordered_map<uint32_t, BitSet> live_at_targets_;
};

}  // namespace

void count_live_registers(std::span<const UnitAccesses> accesses, const TracedRegisters& registers,
                          CompileTrace& trace) {
  for (TracedInstruction& instruction : trace.code)
    std::erase_if(instruction.jumps_to, [&](uint32_t to) { return to >= trace.code.size(); });
  PressureCounter(accesses, registers, trace.code).run();
  trace.available_registers = registers.count;
}

}  // namespace caprock::backend
