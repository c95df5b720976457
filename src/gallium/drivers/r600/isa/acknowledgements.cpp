// Follows the memory writes that no WAIT_ACK has waited for, along every path.

#include <algorithm>
#include <bitset>
#include <map>
#include <set>

#include "gallium/drivers/r600/isa/validate.h"

namespace caprock::r600 {
namespace {

// A bit for each scratch slot, and one for the result of a RAT operation.
constexpr size_t kRatResult = kMaxScratchSlots;
using Pending = std::bitset<kMaxScratchSlots + 1>;

// An indexed access may reach any slot.
Pending slots_of(bool is_indexed, size_t slot) {
  return is_indexed ? Pending().set().reset(kRatResult) : Pending().set(slot % kMaxScratchSlots);
}

Pending written_by(const CfInst& inst) {
  if (inst.op == CfOp::mem_scratch) return slots_of(inst.type & kWriteIndexed, inst.array_base);
  return Pending().set(kRatResult, inst.info().kind == CfKind::rat && returns(inst.rat_op));
}

Pending read_by(const FetchInst& inst, const LaunchState* launch) {
  if (inst.op == FetchOp::read_scratch) return slots_of(inst.indexed, inst.array_base);
  const auto holds_results = [&](const TableSlot& entry) {
    return entry.slot == inst.resource && entry.source == SlotSource::rat_return;
  };
  return Pending().set(kRatResult, launch && inst.info().kind == FetchKind::buffer &&
                                       std::ranges::any_of(launch->resources, holds_results));
}

}  // namespace

void check_acknowledgements(const Bytecode& program, const LaunchState* launch,
                            Findings& findings) {
  std::map<uint32_t, Pending> before;  // By address, where anything is pending.
  std::set<uint32_t> work;
  for (uint32_t address = 0; address < program.cf.size(); ++address)
    if (program.cf[address].inst.info().kind > CfKind::export_) work.insert(address);
  while (!work.empty()) {
    const uint32_t address = work.extract(work.begin()).value();
    const CfInst& inst = program.cf[address].inst;
    if (inst.op == CfOp::wait_ack || program.ends_program(inst)) continue;
    const Pending after = before[address] | written_by(inst);
    for (const uint32_t next : {address + 1, inst.info().jumps ? inst.addr : address + 1}) {
      if (after.none() || next >= program.cf.size() || (after & ~before[next]).none()) continue;
      before[next] |= after;
      work.insert(next);
    }
  }

  for (const auto& [address, pending] : before) {
    uint32_t at = program.cf[address].inst.addr;
    for (const FetchInst& inst : program.fetches_of(program.cf[address])) {
      if ((pending & read_by(inst, launch)).any())
        findings.push_back(
            {.rule = kRuleWaitAck,
             .message = fmt::format(
                 "offset {:#x}: on some path no WAIT_ACK follows the write that this reads",
                 at * kWordBytes),
             .instruction = to_string(inst)});
      at += kFetchWords;
    }
  }
}

}  // namespace caprock::r600
