#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "intel/sim/addresses.h"
#include "intel/sim/send.h"
#include "intel/sim/stages.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

using sim::FaultKind;
using State = Thread::State;

// Threads take turns, so that one may spin on what another writes.
constexpr uint64_t kStepsInTurn = 1 << 14;

// The threads and shared memory of one workgroup at a time.
class WorkgroupRunner final : public StageUnits {
 public:
  WorkgroupRunner(const Environment& environment, const sim::Dispatch& dispatch)
      : environment_(environment),
        dispatch_(dispatch),
        program_(environment.kernel.program),
        device_(environment.kernel.device),
        invocations_(program_.workgroup_size[0] * program_.workgroup_size[1] *
                     program_.workgroup_size[2]) {
    for (uint32_t i = 0; i < invocations_; i += program_.simd_width) {
      threads_.emplace_back(environment);
    }
    for (size_t second = 1; second < threads_.size(); second += 2) {
      threads_[second - 1].fused = &threads_[second];
      threads_[second].fused = &threads_[second - 1];
      threads_[second].is_second_of_pair = true;
    }
  }

  void run(const sim::Workgroup& group, sim::Profile& profile) {
    shared_memory_.assign(program_.shared_bytes, 0);
    for (uint32_t i = 0; i < threads_.size(); ++i) start(i, group, profile);
    try {
      while (take_turns() || release_barrier()) {
      }
    } catch (sim::Fault& fault) {
      fault.message += fmt::format(" (workgroup {},{},{}, thread {})", group.id[0], group.id[1],
                                   group.id[2], current_);
      throw;
    }
  }

  bool receive(Send& send) override {
    if (send.inst.eot && send.message.sfid == end_of_compute_message(device_).sfid) return true;
    if (send.message.sfid != Sfid::gateway || (send.message.desc & 7) != 4) return false;
    const bool counts_threads = device_.has_compute_walker;
    const uint32_t mask = counts_threads ? 0xffff0000 : barrier_id_mask(device_);
    const uint32_t expected = counts_threads ? threads_.size() * 0x01010000 : kBarrierId;
    if ((send.require(send.take(32) + 8, 4, "the barrier's header") & mask) != expected) {
      sim::fault(FaultKind::barrier, "its payload does not name the workgroup's barrier");
    }
    ++send.thread.barriers_signalled;
    ++send.thread.profile->barriers;
    return true;
  }

 private:
  std::array<uint32_t, 3> local_id(uint32_t index) const {
    constexpr uint8_t kOrders[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                       {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    std::array<uint32_t, 3> id{};
    for (const unsigned axis : kOrders[environment_.kernel.launch.compute.walk_order]) {
      id[axis] = index % program_.workgroup_size[axis];
      index /= program_.workgroup_size[axis];
    }
    return id;
  }

  void set_walker_payload(Thread& thread, uint32_t number) const {
    const ComputeState& state = environment_.kernel.launch.compute;
    const uint32_t simd = program_.simd_width;
    thread.registers.define(0, kPushDataAddress);
    thread.registers.define<uint32_t>(8, threads_.size() << 24 | number);
    unsigned address = device_.grf_bytes;
    for (const unsigned axis : set_bits(state.local_ids)) {
      for (uint32_t lane = 0; lane < simd; ++lane) {
        thread.registers.define<uint16_t>(address + lane * 2, local_id(number * simd + lane)[axis]);
      }
      address += align_up(simd * 2, device_.grf_bytes);
    }
    if (state.uses_inline_data) thread.registers.define(address + 8, dispatch_.groups);
  }

  void set_pushed_payload(Thread& thread, uint32_t number) const {
    const unsigned first = environment_.kernel.launch.first_push_register * device_.grf_bytes;
    thread.registers.define(8, kBarrierId);
    thread.load_push_ranges(environment_.surfaces.pushed());
    for (const uint32_t offset : environment_.surfaces.subgroup_id_offsets()) {
      thread.registers.define(first + offset, number);
    }
  }

  void set_kernel_payload(Thread& thread, uint32_t number, const KernelPayload& payload) const {
    unsigned address = device_.grf_bytes;
    const auto load = [&](std::span<const uint8_t> bytes) {
      for (const uint8_t byte : bytes) thread.registers.define(address++, byte);
    };
    if (device_.has_compute_walker) return load(environment_.surfaces.inline_data());
    const std::span<const uint8_t> pushed = environment_.surfaces.pushed();
    load(pushed.subspan(payload.cross_thread_bytes + number * payload.per_thread_bytes,
                        payload.per_thread_bytes));
    load(pushed.first(payload.cross_thread_bytes));
  }

  void start(uint32_t number, const sim::Workgroup& group, sim::Profile& profile) {
    Thread& thread = threads_[number];
    const uint32_t first = number * program_.simd_width;
    const uint32_t count = std::min(program_.simd_width, invocations_ - first);
    thread.start(*this, profile, low_bits(count), low_bits(count));
    thread.shared_memory = shared_memory_;
    // sr0.0 has the thread's slot (2:0), its EU (5:4) and its subslice (8).
    thread.registers.define<uint32_t>(kStateBase,
                                      (number & 7) | (number & 24) << 1 | (number & 32) << 3);
    constexpr unsigned kGroupDwords[] = {1, 6, 7};
    for (unsigned axis = 0; axis < 3; ++axis) {
      thread.registers.define(kGroupDwords[axis] * 4, group.id[axis]);
    }
    const KernelPayload& payload = environment_.kernel.launch.compute.kernel_payload;
    if (device_.has_compute_walker) {
      set_walker_payload(thread, number);
    } else if (payload.is_used) {
      thread.registers.define(8, kBarrierId);
    } else {
      set_pushed_payload(thread, number);
    }
    if (payload.is_used) set_kernel_payload(thread, number, payload);
    thread.choose_traced_channel(group.index * invocations_ + first, count);
  }

  // Whether any thread ran.
  bool take_turns() {
    bool ran = false;
    for (current_ = 0; current_ < threads_.size(); ++current_) {
      if (threads_[current_].state != State::running) continue;
      threads_[current_].run(kStepsInTurn);
      ran = true;
    }
    return ran;
  }

  // Whether any thread was waiting.
  bool release_barrier() {
    if (const auto alone = std::ranges::find(threads_, State::at_dpasw, &Thread::state);
        alone != threads_.end()) {
      current_ = alone - threads_.begin();
      sim::fault(FaultKind::barrier, "at {}: its fused thread does not reach this dpasw",
                 alone->place());
    }
    const auto waiter = std::ranges::find(threads_, State::at_barrier, &Thread::state);
    if (waiter == threads_.end()) return false;
    for (size_t i = 0; i < threads_.size(); ++i) {
      if (threads_[i].barriers_signalled > waiter->barriers_passed) continue;
      current_ = waiter - threads_.begin();
      sim::fault(FaultKind::barrier, "at {}: thread {} ends without reaching this barrier",
                 waiter->place(), i);
    }
    for (Thread& thread : threads_) {
      ++thread.barriers_passed;
      if (thread.state == State::at_barrier) thread.state = State::running;
    }
    return true;
  }

  const Environment& environment_;
  const sim::Dispatch& dispatch_;
  const Program& program_;
  const DeviceInfo& device_;
  uint32_t invocations_;
  std::deque<Thread> threads_;
  std::vector<uint8_t> shared_memory_;
  size_t current_ = 0;
};

}  // namespace

sim::Profile run_compute_stage(const Kernel& kernel, const sim::Dispatch& dispatch,
                               const sim::Resources& resources, const sim::RunSettings& settings) {
  const Surfaces surfaces(kernel, resources, dispatch);
  const Environment environment{kernel, surfaces, settings};
  std::vector<std::unique_ptr<WorkgroupRunner>> runners(sim::worker_count(dispatch, settings));
  return sim::dispatch_workgroups(
      dispatch, settings, [&](const sim::Workgroup& group, sim::Profile& profile) {
        std::unique_ptr<WorkgroupRunner>& runner = runners[group.worker];
        if (!runner) runner = std::make_unique<WorkgroupRunner>(environment, dispatch);
        runner->run(group, profile);
      });
}

}  // namespace caprock::intel
