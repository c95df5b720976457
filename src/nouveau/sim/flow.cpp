// Lanes that part ways stay apart until a barrier brings them together, which is all that
// hardware promises. So a missing BSYNC shows.

#include <algorithm>

#include "nouveau/isa/codec.h"
#include "nouveau/sim/warp.h"

namespace caprock::nouveau {

void Warp::run_flow(const Step& step) {
  const Flags condition = read(step.ps[0], false);
  const bool has_condition = step.layout() != Layout::block_barrier;
  const LaneMask lanes = enabled_ & (has_condition ? condition.set : kAllLanes);
  if (has_condition) require_known(condition.known, writers(), "a branch's condition");
  const uint32_t address = (group_.next - 1) * kInstBytes;
  switch (step.action) {
    case Opcode::bra:
      if (step.branch_mode == kBranchIfDiverged && group_.lanes == alive_) return;
      if (step.branch_mode == kBranchIfConverged && group_.lanes != alive_) return;
      [[fallthrough]];
    case Opcode::call: return jump(lanes, branch_target(step, address));
    case Opcode::ret: {
      const Lanes returns = read(step.first);
      for (LaneMask left = lanes; left;) {
        const uint32_t site = returns[std::countr_zero(left)];
        LaneMask alike = 0;
        for (unsigned lane : set_bits(left)) alike |= LaneMask{returns[lane] == site} << lane;
        jump(alike, branch_target(step, address) + site);
        left &= ~alike;
      }
      return;
    }
    case Opcode::bssy:
      for (unsigned lane : set_bits(lanes)) barriers_[step.barrier][lane] = lanes;
      return;
    case Opcode::break_:
      for (LaneMask& members : barriers_[step.barrier]) members &= ~lanes;
      return;
    case Opcode::bmov: return write(step.d, Lanes::splat(0, 0));
    case Opcode::bsync: return park(Group::Wait::convergence, 0);
    case Opcode::warpsync:
      // Hopper's immediate form means every lane.
      if (machine_.chip == Chip::sm90 && step.form == Form::rir)
        return park(Group::Wait::warp, kAllLanes);
      return park(Group::Wait::warp, read(step.second)[std::countr_zero(enabled_)]);
    case Opcode::bar: return park(Group::Wait::workgroup, 0);
    case Opcode::exit:
      if (machine_.work.fragments) export_pixels(lanes & ~helpers_);
      return retire(lanes);
    case Opcode::kill:
      require_stage(Stage::fragment);
      for (unsigned lane : set_bits(lanes & ~helpers_))
        machine_.work.fragments->outputs[first_lane_ + lane].discarded = true;
      helpers_ |= lanes;
      // A quad ends with its last real pixel.
      for (unsigned first = 0; first < kWarpSize; first += 4)
        if (!(alive_ & ~helpers_ & 0xfU << first)) retire(0xfU << first);
      return;
    default: return;  // Memory is coherent here, so fences and cache control have nothing to do.
  }
}

void Warp::jump(LaneMask lanes, int64_t address) {
  if (!lanes) return;
  if (address < 0 || address % kInstBytes ||
      address / kInstBytes >= static_cast<int64_t>(machine_.steps.size()))
    sim::fault(sim::FaultKind::bad_instruction, "the target {:#x} is no instruction of the program",
               address);
  const auto target = static_cast<uint32_t>(address / kInstBytes);
  // Lanes that go round a loop let the others have a turn: they may be waiting for them.
  if (lanes == group_.lanes && (others_.empty() || target >= group_.next)) {
    group_.next = target;
    return;
  }
  others_.push_back({lanes, target});
  group_.lanes &= ~lanes;
}

void Warp::park(Group::Wait wait, LaneMask awaited) {
  others_.push_back({enabled_, group_.next, wait, awaited, step_->barrier});
  group_.lanes &= ~enabled_;
}

void Warp::retire(LaneMask lanes) {
  alive_ &= ~lanes;
  group_.lanes &= ~lanes;
  for (Group& group : others_) group.lanes &= ~lanes;
}

void Warp::release_groups() {
  for (size_t i = 0; i < others_.size(); ++i) {
    const Group waiter = others_[i];
    if (!waiter.lanes || waiter.wait == Group::Wait::nothing ||
        waiter.wait == Group::Wait::workgroup)
      continue;
    const LaneMask awaited =
        alive_ & (waiter.wait == Group::Wait::warp
                      ? waiter.awaited
                      : barriers_[waiter.barrier][std::countr_zero(waiter.lanes)]);
    const auto takes_part = [&](const Group& group) {
      return group.wait == waiter.wait && group.barrier == waiter.barrier &&
             group.lanes & (awaited | waiter.lanes);
    };
    LaneMask arrived = 0;
    for (const Group& group : others_)
      if (takes_part(group)) arrived |= group.lanes;
    if (awaited & ~arrived) continue;
    for (Group& group : others_) {
      if (!takes_part(group)) continue;
      group.wait = Group::Wait::nothing;
      if (group.next == waiter.next && &group != &others_[i])
        others_[i].lanes |= std::exchange(group.lanes, 0);
    }
  }
  std::erase_if(others_, [](const Group& group) { return !group.lanes; });
}

// Returns false if no lane can go on within this warp.
bool Warp::pick_group() {
  if (group_.lanes) others_.push_back(std::exchange(group_, {}));
  release_groups();
  const bool merges = machine_.launch.relies_on_reconvergence;
  auto chosen = others_.end();
  for (auto group = others_.begin(); group != others_.end(); ++group)
    if (group->wait == Group::Wait::nothing &&
        (chosen == others_.end() || (merges && group->next < chosen->next)))
      chosen = group;
  if (chosen == others_.end()) {
    for (const Group& group : others_)
      if (group.wait != Group::Wait::workgroup)
        sim::fault(sim::FaultKind::barrier,
                   "lanes {:#010x} wait at {:#06x} for lanes that never come", group.lanes,
                   (group.next - 1) * kInstBytes);
    return false;
  }
  group_ = *chosen;
  others_.erase(chosen);
  std::erase_if(others_, [&](const Group& group) {
    const bool meets = merges && group.wait == Group::Wait::nothing && group.next == group_.next;
    if (meets) group_.lanes |= group.lanes;
    return meets;
  });
  return true;
}

// Leaves the lanes waiting for one another, so that those at one place go on together.
void Warp::pass_barrier() {
  profile_->barriers += alive_ != 0;
  for (Group& group : others_) group = {group.lanes, group.next, Group::Wait::warp, kAllLanes};
}

void Warp::fault_at_barrier() {
  sim::Fault fault(sim::FaultKind::barrier,
                   "not every invocation of the workgroup reaches this barrier");
  fault.locate(place(others_.front().next - 1));
  throw sim::Fault(fault);
}

}  // namespace caprock::nouveau
