#include "intel/sim/thread.h"

#include <algorithm>
#include <bit>

#include "intel/sim/addresses.h"
#include "sim/fault.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

using sim::FaultKind;

// Round to nearest, and keep denormals of every width.
constexpr uint32_t kInitialControl = 0x4c0;

// Each group of `size` bits becomes all ones or all zeros.
uint32_t reduce_groups(uint32_t bits, unsigned size, bool needs_all) {
  uint32_t result = 0;
  for (unsigned first = 0; first < kMaxLanes; first += size) {
    const uint32_t group = low_bits(size) << first;
    if (needs_all ? (bits & group) == group : (bits & group) != 0) result |= group;
  }
  return result;
}

// `vertical` is the same sub-register of the other flag register.
uint32_t apply_predicate(const Inst& inst, uint32_t flags, uint32_t vertical) {
  switch (inst.predicate) {
    case Predicate::normal: return flags;
    case Predicate::anyv: return flags | vertical;
    case Predicate::allv: return flags & vertical;
    case Predicate::any:
    case Predicate::all:
      return reduce_groups(flags, inst.exec_size, inst.predicate == Predicate::all);
    default: {
      const int step = static_cast<int>(inst.predicate) - static_cast<int>(Predicate::any2h);
      return reduce_groups(flags, 2 << step / 2, step % 2 != 0);
    }
  }
}

}  // namespace

Thread::Thread(const Environment& shared)
    : environment(shared), device(shared.kernel.device), strict(shared.settings.strict) {}

void Thread::start(StageUnits& stage, sim::Profile& counters, uint32_t channel_mask,
                   uint32_t lit_channels) {
  const Program& program = environment.kernel.program;
  units = &stage;
  profile = &counters;
  lit = lit_channels;
  state = State::running;
  barriers_signalled = barriers_passed = 0;
  steps_ = 0;
  traced_channel.reset();
  scratch.assign(program.scratch_bytes, 0xcd);
  scratch_poison.assign(program.scratch_bytes, 1);
  channels.reset(channel_mask);
  hazards_.reset();

  registers.reset(device);
  const std::array<uint32_t, 16> header{0, 0, 0, kSamplerStateAddress, 0, kScratchAddress};
  registers.define_bytes(0, header.data(), device.grf_bytes);
  registers.define(kStateBase + 8, lit_channels);
  registers.define(kStateBase + 12, channel_mask);
  registers.define(kControlBase, kInitialControl);
}

void Thread::load_push_ranges(std::span<const uint8_t> data) {
  if (data.empty()) return;
  registers.define_bytes(environment.kernel.launch.first_push_register * device.grf_bytes,
                         data.data(), data.size());
}

void Thread::choose_traced_channel(uint64_t first, uint32_t count) {
  const sim::RunSettings& settings = environment.settings;
  if (settings.trace && settings.trace_lane && *settings.trace_lane - first < count) {
    traced_channel = *settings.trace_lane - first;
  }
}

Predication Thread::evaluate_predicate(const Inst& inst) const {
  const uint32_t flags = registers.flags(inst.flag);
  const uint32_t poison = registers.flag_poison(inst.flag);
  Predication result{flags, poison};
  if (inst.predicate != Predicate::normal) {
    const uint32_t vertical = registers.flags(inst.flag ^ 2);
    const uint32_t vertical_poison = registers.flag_poison(inst.flag ^ 2);
    result.pass = apply_predicate(inst, flags, vertical);
    result.poison = apply_predicate(inst, flags | poison, vertical | vertical_poison) ^
                    apply_predicate(inst, flags & ~poison, vertical & ~vertical_poison);
  }
  if (inst.predicate_inverse) result.pass = ~result.pass;
  return {result.pass >> inst.channel_offset, strict ? result.poison >> inst.channel_offset : 0};
}

void Thread::synchronize(const Op& op) {
  const bool is_barrier = op.inst.opcode == Opcode::wait || op.inst.sync == SyncFunction::bar;
  if (!is_barrier || !(predicate(op).pass & op.lanes)) return;
  if (barriers_signalled == barriers_passed) {
    sim::fault(FaultKind::barrier, "it waits for a barrier that this thread has not signalled");
  }
  state = State::at_barrier;
}

uint32_t Thread::execute(const Op& op) {
  switch (op.unit) {
    case Unit::integer:
    case Unit::single:
    case Unit::wide: return execute_alu(*this, op);
    case Unit::systolic: return execute_dpas(*this, op);
    case Unit::math_macro: return execute_math_macro(*this, op);
    case Unit::send: return execute_send(*this, op);
    case Unit::illegal:
      sim::fault(FaultKind::bad_instruction, "{}", find_illegality(device, op.inst));
    default: break;
  }
  issue(op.issue);
  const uint32_t lanes = enabled_lanes(op);
  if (op.unit == Unit::sync) synchronize(op);
  if (op.unit == Unit::flow) {
    const Predication predication = predicate(op);
    if (predication.poison & lanes) {
      sim::fault(FaultKind::poison, "channel {} branches on an unwritten register",
                 std::countr_zero(predication.poison & lanes) + op.inst.channel_offset);
    }
    const uint32_t following = channels.next();
    channels.branch(op.inst, predication.pass);
    if (channels.next() != following) hazards_.drain_pipes();
  }
  return lanes;
}

void Thread::run(uint64_t steps) {
  const std::vector<Op>& ops = environment.kernel.ops;
  try {
    for (; steps > 0 && state == State::running; --steps) {
      const uint32_t index = channels.fetch();
      if (index >= ops.size()) {
        sim::fault(FaultKind::bad_instruction, "the thread runs off the end of the program");
      }
      current_ = &ops[index];
      if (++steps_ > environment.settings.step_limit) {
        sim::fault_step_limit(environment.settings.step_limit);
      }
      const uint32_t lanes = execute(*current_);
      ++profile->instructions;
      profile->lane_instructions += std::popcount(lanes);
      if (traced_channel && state != State::at_dpasw) trace(*this, *current_, lanes);
    }
  } catch (sim::Fault& fault) {
    fault.locate(place());
    throw;
  }
}

std::string Thread::place() const { return environment.kernel.describe(*current_); }

}  // namespace caprock::intel
