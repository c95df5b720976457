// Launches wavefronts for each stage, and fills their input registers.

#include "gallium/drivers/r600/sim/executor.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <vector>

#include "gallium/drivers/r600/isa/validate.h"
#include "gallium/drivers/r600/sim/wave.h"

namespace caprock::r600 {
namespace {

uint32_t as_bits(float value) { return std::bit_cast<uint32_t>(value); }

// `value_of(input, lane)` gives the channels of one input.
template <class ValueOf>
void load_inputs(Wave& wave, ValueOf value_of) {
  for (const InputRegister& input : wave.machine.launch.inputs) {
    for (unsigned lane : set_bits(wave.active)) {
      const sim::Slot value = value_of(input, lane);
      for (unsigned c = 0; c < input_channels(input.kind); ++c)
        wave.gprs[input.gpr][input.channel + c].set(lane, value[c]);
    }
  }
}

sim::Slot vertex_input(const sim::VertexBatch& batch, const InputRegister& input, size_t vertex) {
  if (input.kind == InputKind::attribute) return batch.inputs[vertex].attributes[input.index];
  if (input.kind == InputKind::vertex_id) return {batch.inputs[vertex].vertex_index};
  return {batch.instance_index - batch.base_instance};
}

sim::Slot pixel_input(const sim::FragmentBatch& batch, const InputRegister& input, size_t number) {
  const sim::FragmentQuad& quad = batch.quads[number / 4];
  const sim::FragmentInput& pixel = quad.pixels[number % 4];
  switch (input.kind) {
    case InputKind::barycentric: {
      const sim::Barycentric& weights = pixel.barycentrics[input.index / 3][input.index % 3];
      return {as_bits(weights.i), as_bits(weights.j)};
    }
    case InputKind::position:
      return {as_bits(static_cast<float>(quad.x + (number & 1)) + 0.5F),
              as_bits(static_cast<float>(quad.y + (number >> 1 & 1)) + 0.5F), as_bits(pixel.z),
              as_bits(1 / pixel.inverse_w)};
    case InputKind::face: return {as_bits(batch.front_facing ? 1 : -1)};
    case InputKind::coverage: return {pixel.coverage};
    default: return {batch.sample_id};
  }
}

void run_to_end(Wave& wave) {
  if (run_wave(wave) == Stop::barrier)
    sim::fault(sim::FaultKind::barrier, "only a compute shader may have a barrier");
}

// The wavefronts and shared memory that one host thread reuses for each workgroup.
class WorkgroupRunner {
 public:
  WorkgroupRunner(const Machine& machine, const Program& program)
      : size_(program.workgroup_size),
        invocations_(size_[0] * size_[1] * size_[2]),
        lds_(div_round_up(program.shared_bytes, 4)) {
    for (uint32_t first = 0; first < invocations_; first += kLanes) {
      Wave& wave = waves_.emplace_back(machine);
      wave.id = first / kLanes;
      wave.lds = {reinterpret_cast<uint8_t*>(lds_.data()), 4 * lds_.size()};
    }
  }

  void run(const sim::Workgroup& group, sim::Profile& profile) {
    std::ranges::fill(lds_, 0);
    for (Wave& wave : waves_) start(wave, group, profile);
    try {
      while (run_to_barrier()) continue;
    } catch (sim::Fault& fault) {
      fault.message += fmt::format(" (workgroup {},{},{})", group.id[0], group.id[1], group.id[2]);
      throw;
    }
  }

 private:
  void start(Wave& wave, const sim::Workgroup& group, sim::Profile& profile) const {
    const uint32_t first = wave.id * kLanes;
    wave.start(low_bits(invocations_ - first), group.index * invocations_ + first, profile);
    load_inputs(wave, [&](const InputRegister& input, unsigned lane) {
      const auto id =
          input.kind == InputKind::local_id ? sim::local_id(first + lane, size_) : group.id;
      return sim::Slot{id[0], id[1], id[2]};
    });
  }

  // Returns whether the wavefronts met at a barrier; otherwise all have finished.
  bool run_to_barrier() {
    const Wave* waiting = nullptr;
    const Wave* finished = nullptr;
    for (Wave& wave : waves_) (run_wave(wave) == Stop::barrier ? waiting : finished) = &wave;
    if (!waiting) return false;
    for (const Wave& wave : waves_) {
      if (&wave != finished && wave.pc == waiting->pc &&
          wave.clause_position == waiting->clause_position)
        continue;
      const Bytecode& code = wave.machine.code;
      const AluGroup& group = code.groups_of(code.cf[waiting->pc])[waiting->clause_position - 1];
      sim::fault(sim::FaultKind::barrier, "{:#06x} (GROUP_BARRIER): wavefront {} does not reach it",
                 group.address * kWordBytes, wave.id);
    }
    return true;
  }

  std::array<uint32_t, 3> size_;
  uint32_t invocations_;
  std::vector<uint32_t> lds_;
  std::deque<Wave> waves_;
};

class Simulator final : public sim::Executor {
 public:
  explicit Simulator(const Program& program)
      : program_(program),
        launch_(launch_state(program_)),
        code_(decode(launch_.chip, program.code)) {
    // What breaks a rule would compute something else on hardware. A missing wait faults when it
    // matters.
    for (const Finding& finding : validate_bytecode(code_, &launch_))
      if (finding.rule != kRuleWaitAck) fault_instruction("{}", finding.describe());
    for (unsigned op = 0; op < kNumAluOps; ++op)
      alu_functions_[op] = alu_function(launch_.chip, static_cast<AluOp>(op));
  }

  sim::Profile run_compute(const sim::Dispatch& dispatch, const sim::Resources& resources,
                           const sim::RunSettings& settings) const override {
    const Work work{.dispatch = &dispatch};
    const Tables tables(program_, resources, work);
    const Machine machine{code_, launch_, alu_functions_, tables, settings, work};
    std::deque<WorkgroupRunner> runners;
    while (runners.size() < sim::worker_count(dispatch, settings))
      runners.emplace_back(machine, program_);
    return sim::dispatch_workgroups(dispatch, settings,
                                    [&](const sim::Workgroup& group, sim::Profile& profile) {
                                      runners[group.worker].run(group, profile);
                                    });
  }

  sim::Profile run_vertices(const sim::VertexBatch& batch, const sim::Resources& resources,
                            const sim::RunSettings& settings) const override {
    const Work work{.vertices = &batch};
    const Tables tables(program_, resources, work);
    const Machine machine{code_, launch_, alu_functions_, tables, settings, work};
    sim::Profile profile;
    Wave wave(machine);
    for (size_t first = 0; first < batch.inputs.size(); first += kLanes) {
      wave.first_lane = first;
      wave.start(low_bits(std::min<size_t>(batch.inputs.size() - first, kLanes)), first, profile);
      load_inputs(wave, [&](const InputRegister& input, unsigned lane) {
        return vertex_input(batch, input, first + lane);
      });
      run_to_end(wave);
    }
    return profile;
  }

  sim::Profile run_fragments(const sim::FragmentBatch& batch, const sim::Resources& resources,
                             const sim::RunSettings& settings) const override {
    const Work work{.fragments = &batch};
    const Tables tables(program_, resources, work);
    const Machine machine{code_, launch_, alu_functions_, tables, settings, work};
    sim::Profile profile;
    Wave wave(machine);
    const size_t pixels = 4 * batch.quads.size();
    for (size_t first = 0; first < pixels; first += kLanes) {
      wave.first_lane = first;
      wave.start(low_bits(std::min<size_t>(pixels - first, kLanes)), first, profile);
      run_pixels(wave, batch);
    }
    return profile;
  }

 private:
  static void run_pixels(Wave& wave, const sim::FragmentBatch& batch) {
    const size_t first = wave.first_lane;
    const LaneMask lanes = wave.active;
    load_inputs(wave, [&](const InputRegister& input, unsigned lane) {
      return pixel_input(batch, input, first + lane);
    });
    for (unsigned lane : set_bits(lanes)) {
      sim::FragmentOutput& output = batch.outputs[first + lane];
      output.wrote_depth = output.wrote_stencil = output.wrote_sample_mask = false;
      if (!batch.quads[(first + lane) / 4].pixels[lane % 4].coverage) wave.valid &= ~lane_bit(lane);
    }
    const LaneMask covered = wave.valid;
    run_to_end(wave);
    for (unsigned lane : set_bits(covered))
      batch.outputs[first + lane].discarded = !(wave.valid & lane_bit(lane));
  }

  Program program_;
  const LaunchState& launch_;
  Bytecode code_;
  std::array<AluFunction, kNumAluOps> alu_functions_{};
};

}  // namespace

std::unique_ptr<sim::Executor> make_executor(const Program& program) {
  return std::make_unique<Simulator>(program);
}

}  // namespace caprock::r600
