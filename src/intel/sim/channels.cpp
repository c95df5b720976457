#include "intel/sim/channels.h"

#include <algorithm>
#include <utility>

#include "sim/fault.h"
#include "util/bits.h"

namespace caprock::intel {

void Channels::reset(uint32_t dispatched) {
  next_ = 0;
  active_ = dispatched_ = dispatched;
  waiting_.clear();
  callers_.clear();
}

void Channels::resume() {
  active_ |= waiting_.back().channels;
  waiting_.pop_back();
}

void Channels::park(uint32_t channels, uint32_t index) {
  if (channels == 0) return;
  if (index < next_) {
    sim::fault(sim::FaultKind::bad_instruction, "it leaves channels {:#x} behind", channels);
  }
  active_ &= ~channels;
  const auto place =
      std::ranges::find_if(waiting_, [index](const Waiting& w) { return w.index <= index; });
  if (place != waiting_.end() && place->index == index) {
    place->channels |= channels;
  } else {
    waiting_.insert(place, {index, channels});
  }
}

void Channels::jump(uint32_t index) {
  if (!waiting_.empty() && waiting_.back().index < index) {
    sim::fault(sim::FaultKind::bad_instruction, "it jumps past the place where channels {:#x} wait",
               waiting_.back().channels);
  }
  next_ = index;
}

void Channels::jump_if_empty(uint32_t index) {
  if (active_ == 0 && (waiting_.empty() || waiting_.back().index != next_)) jump(index);
}

void Channels::loop(uint32_t taken, uint32_t index) {
  if (taken == 0) return;
  park(active_ & ~taken, next_);
  jump(index);
}

void Channels::call(uint32_t taken, uint32_t index) {
  constexpr size_t kMaxDepth = 1024;
  if (taken == 0) return;
  if (callers_.size() == kMaxDepth)
    sim::fault(sim::FaultKind::bad_instruction, "calls nest too deeply");
  callers_.push_back({next_, active_, std::exchange(waiting_, {})});
  active_ = taken;
  next_ = index;
}

void Channels::leave_subroutine(uint32_t taken) {
  if (callers_.empty()) sim::fault(sim::FaultKind::bad_instruction, "it returns from no call");
  active_ &= ~taken;
  if (active_ != 0) return;
  if (!waiting_.empty()) return jump(waiting_.back().index);
  next_ = callers_.back().next;
  active_ = callers_.back().active;
  waiting_ = std::move(callers_.back().waiting);
  callers_.pop_back();
}

void Channels::branch(const Inst& inst, uint32_t passing) {
  // A jump of one lane decides for all.
  const bool is_uniform = inst.exec_size == 1;
  const uint32_t involved =
      active_ & (is_uniform ? ~0U : low_bits(inst.exec_size) << inst.channel_offset);
  const uint32_t taken = involved & (is_uniform ? -(passing & 1) : passing << inst.channel_offset);

  switch (inst.opcode) {
    case Opcode::jmpi:
      if (passing & 1) jump(inst.jip);
      return;
    case Opcode::call: call(taken, inst.jip); return;
    case Opcode::ret: leave_subroutine(taken); return;
    case Opcode::while_: loop(taken, inst.jip); return;
    case Opcode::if_: park(involved & ~taken, inst.jip); break;
    case Opcode::else_: park(involved, inst.branch_control ? inst.uip : inst.jip); break;
    // Its UIP is the loop's `while`.
    case Opcode::break_: park(taken, inst.uip + 1); break;
    case Opcode::goto_:
      if (static_cast<uint32_t>(inst.uip) < next_) {
        loop(taken, inst.uip);
        return;
      }
      park(taken, inst.uip);
      break;
    case Opcode::cont:
    case Opcode::halt: park(taken, inst.uip); break;
    default: break;
  }
  jump_if_empty(inst.jip);
}

}  // namespace caprock::intel
