#include "compiler/nir/interp/interpreter.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "compiler/nir/interp/handlers.h"

namespace caprock::nir {
namespace {

using interp::Launch;
using interp::Wave;

// One host thread's state, reused from workgroup to workgroup.
class WorkgroupRunner {
 public:
  explicit WorkgroupRunner(Launch launch) : launch_(std::move(launch)) {
    const auto& size = launch_.code.shader->info.workgroup_size;
    invocations_ = size[0] * size[1] * size[2];
  }

  void run(const sim::Workgroup& group, sim::Profile& profile) {
    launch_.workgroup = group;
    launch_.profile = &profile;
    launch_.first_invocation = group.index * invocations_;
    launch_.shared.assign(launch_.code.shared_bytes, 0);
    if (launch_.watch) reset_shadow_memory();

    // Without barriers, one wave's registers serve all in turn.
    const bool together = launch_.code.has_barriers;
    for (uint32_t first = 0; first < invocations_; first += launch_.width) {
      const size_t number = together ? first / launch_.width : 0;
      if (number == waves_.size()) waves_.emplace_back(launch_);
      waves_[number].start(first, std::min(launch_.width, invocations_ - first));
      waves_[number].run();
    }
    while (std::ranges::any_of(waves_, &Wave::waiting)) {
      if (launch_.settings.strict) check_barrier();
      launch_.barrier_time = ++launch_.time;
      for (Wave& wave : waves_) wave.run();
    }
  }

 private:
  void reset_shadow_memory() {
    interp::ShadowMemory& memory = launch_.watch->memory;
    memory.forget_private_memory();
    const auto first = static_cast<uint32_t>(launch_.first_invocation);
    for (const auto& [start, end] : launch_.code.zeroed_shared)
      for (uint32_t byte = start; byte < end; ++byte)
        memory.store(interp::ShadowMemory::kPrivateKey | byte, 1, {}, true,
                     {.invocation = first, .time = launch_.time});
    launch_.barrier_time = ++launch_.time;
  }

  void check_barrier() const {
    const Wave& leader = *std::ranges::find_if(waves_, &Wave::waiting);
    for (const Wave& wave : waves_) {
      if (wave.waiting && wave.pc == leader.pc && wave.active == wave.present) continue;
      sim::Fault fault(sim::FaultKind::barrier, "not every invocation reaches this barrier");
      fault.locate(leader.describe_place());
      throw sim::Fault(fault);
    }
  }

  Launch launch_;
  uint32_t invocations_;
  std::deque<Wave> waves_;
};

}  // namespace

Interpreter::Interpreter(const Shader& shader, unsigned subgroup_size)
    : code_(interp::translate(shader)), subgroup_size_(subgroup_size) {}

Interpreter Interpreter::watched_by(interp::Watch& watch) const {
  watch.blocks_run.resize(code_->blocks);
  watch.decisions.resize(code_->decisions);
  Interpreter copy = *this;
  copy.watch_ = &watch;
  return copy;
}

uint32_t Interpreter::block_count() const { return code_->blocks; }

bool Interpreter::sees_subgroups() const { return code_->sees_subgroups; }

unsigned Interpreter::wave_width(uint64_t invocations) const {
  return code_->sees_subgroups ? subgroup_size_
                               : std::clamp<uint64_t>(invocations, 1, interp::kMaxLanes);
}

sim::Profile Interpreter::run_compute(const sim::Dispatch& dispatch,
                                      const sim::Resources& resources,
                                      const sim::RunSettings& settings) const {
  const auto& size = code_->shader->info.workgroup_size;
  const Launch launch{.code = *code_,
                      .resources = resources,
                      .settings = settings,
                      .watch = watch_,
                      .width = wave_width(size[0] * size[1] * size[2]),
                      .dispatch = &dispatch};
  const sim::RunSettings threading{.threads = watch_ ? 1 : settings.threads};
  std::deque<WorkgroupRunner> runners;
  while (runners.size() < sim::worker_count(dispatch, threading)) runners.emplace_back(launch);
  return sim::dispatch_workgroups(dispatch, threading,
                                  [&](const sim::Workgroup& group, sim::Profile& profile) {
                                    runners[group.worker].run(group, profile);
                                  });
}

sim::Profile Interpreter::run_vertices(const sim::VertexBatch& batch,
                                       const sim::Resources& resources,
                                       const sim::RunSettings& settings) const {
  sim::Profile profile;
  const uint32_t count = batch.inputs.size();
  Launch launch{.code = *code_,
                .resources = resources,
                .settings = settings,
                .watch = watch_,
                .width = wave_width(count),
                .profile = &profile,
                .vertices = &batch};
  Wave wave(launch);
  for (uint32_t first = 0; first < count; first += launch.width) {
    wave.start(first, std::min(launch.width, count - first));
    wave.run();
    interp::write_vertex_outputs(wave);
  }
  return profile;
}

sim::Profile Interpreter::run_fragments(const sim::FragmentBatch& batch,
                                        const sim::Resources& resources,
                                        const sim::RunSettings& settings) const {
  sim::Profile profile;
  const uint32_t count = 4 * batch.quads.size();
  Launch launch{.code = *code_,
                .resources = resources,
                .settings = settings,
                .watch = watch_,
                .width = wave_width(count),
                .profile = &profile,
                .fragments = &batch};
  Wave wave(launch);
  for (uint32_t first = 0; first < count; first += launch.width) {
    wave.start(first, std::min(launch.width, count - first));
    for (const unsigned lane : set_bits(wave.present))
      if (!batch.quads[(first + lane) / 4].pixels[lane % 4].coverage)
        wave.helpers |= interp::lane_bit(lane);
    wave.run();
    interp::write_fragment_outputs(wave);
  }
  return profile;
}

}  // namespace caprock::nir
