#include "nouveau/sim/executor.h"

#include <algorithm>
#include <deque>

#include "nouveau/isa/codec.h"
#include "nouveau/isa/hazards.h"
#include "nouveau/sim/warp.h"

namespace caprock::nouveau {
namespace {

Step prepare(const Inst& inst, uint32_t registers) {
  Step step{inst};
  step.action = inst.runs_as();
  step.is_uniform = inst.info().unit == Unit::uniform;
  for (Slot slot : inst.info().slots) {
    const SlotOperand operand = operand_in(inst, slot);
    switch (slot) {
      case Slot::d:
      case Slot::d_if: step.d = operand; break;
      case Slot::d2: step.d2 = operand; break;
      case Slot::a:
      case Slot::address:
      case Slot::indexed_constant:
      case Slot::coordinates: step.first = operand; break;
      case Slot::b:
      case Slot::b_if:
      case Slot::b_or_c:
      case Slot::shuffle_lane: step.second = operand; break;
      case Slot::c:
      case Slot::c_if:
      case Slot::shuffle_bounds: step.third = operand; break;
      default: break;
    }
  }
  if (const char* reason = misplaced_registers(inst)) step.defect = reason;
  for (const RegisterAccess& access : register_accesses(inst))
    if (access.first < kFirstUniform && access.first + access.count > registers)
      step.defect = fmt::format("the launch state gives it only {} registers", registers);
  if (!step.defect.empty()) step.defect_kind = sim::FaultKind::bad_instruction;
  return step;
}

LaneMask first_lanes(size_t count) { return low_bits(std::min<size_t>(count, kWarpSize)); }

void run_alone(Warp& warp) {
  Warp::Status status = Warp::Status::running;
  while (status == Warp::Status::running) status = warp.run();
  if (status == Warp::Status::at_barrier) warp.fault_at_barrier();
}

class WorkgroupRunner {
 public:
  explicit WorkgroupRunner(const Machine& machine)
      : machine_(machine), shared_(machine.program.shared_bytes) {
    const std::array<uint32_t, 3>& size = machine.program.workgroup_size;
    lanes_ = size[0] * size[1] * size[2];
    for (uint32_t first = 0; first < lanes_; first += kWarpSize) warps_.emplace_back(machine);
  }

  void run(const sim::Workgroup& group, sim::Profile& profile) {
    std::ranges::fill(shared_, 0);
    for (uint32_t i = 0; i < warps_.size(); ++i) {
      warps_[i].join_workgroup(group, shared_);
      warps_[i].start(i * kWarpSize, first_lanes(lanes_ - i * kWarpSize), 0, profile);
    }
    for (;;) {
      bool running = false;
      Warp* waiting = nullptr;
      for (Warp& warp : warps_) {
        const Warp::Status status = warp.run();
        running |= status == Warp::Status::running;
        if (status == Warp::Status::at_barrier) waiting = &warp;
      }
      if (running) continue;
      if (!waiting) return;
      // Hardware counts a thread that has ended as arrived; Vulkan does not.
      if (machine_.settings.strict && std::ranges::any_of(warps_, &Warp::has_exited_lanes))
        waiting->fault_at_barrier();
      for (Warp& warp : warps_) warp.pass_barrier();
    }
  }

 private:
  const Machine& machine_;
  std::vector<uint8_t> shared_;
  std::deque<Warp> warps_;
  uint32_t lanes_ = 0;
};

class Simulator final : public sim::Executor {
 public:
  Simulator(Chip chip, const Program& program) : chip_(chip), program_(program) {
    const std::vector<Inst> code = decode_program(chip, program.code);
    steps_.reserve(code.size());
    for (const Inst& inst : code) steps_.push_back(prepare(inst, launch_state(program).registers));
    for (Hazard& hazard : find_hazards(chip, code,
                                       program.stage == Stage::fragment
                                           ? launch_state(program).header.output_registers()
                                           : 0))
      if (steps_[hazard.index].defect.empty())
        steps_[hazard.index].defect = std::move(hazard.message);
  }

  sim::Profile run_compute(const sim::Dispatch& dispatch, const sim::Resources& resources,
                           const sim::RunSettings& settings) const override {
    const Banks::Work work{.dispatch = &dispatch};
    const Banks banks(program_, resources, work);
    const Machine machine = make_machine(Stage::compute, banks, work, settings);
    std::vector<std::unique_ptr<WorkgroupRunner>> workers(sim::worker_count(dispatch, settings));
    return sim::dispatch_workgroups(
        dispatch, settings, [&](const sim::Workgroup& group, sim::Profile& profile) {
          std::unique_ptr<WorkgroupRunner>& worker = workers[group.worker];
          if (!worker) worker = std::make_unique<WorkgroupRunner>(machine);
          worker->run(group, profile);
        });
  }

  sim::Profile run_vertices(const sim::VertexBatch& batch, const sim::Resources& resources,
                            const sim::RunSettings& settings) const override {
    const Banks::Work work{.vertices = &batch};
    const Banks banks(program_, resources, work);
    const Machine machine = make_machine(Stage::vertex, banks, work, settings);
    Warp warp(machine);
    sim::Profile profile;
    for (uint32_t first = 0; first < batch.inputs.size(); first += kWarpSize) {
      warp.start(first, first_lanes(batch.inputs.size() - first), 0, profile);
      run_alone(warp);
    }
    return profile;
  }

  sim::Profile run_fragments(const sim::FragmentBatch& batch, const sim::Resources& resources,
                             const sim::RunSettings& settings) const override {
    const Banks::Work work{.fragments = &batch};
    const Banks banks(program_, resources, work);
    const Machine machine = make_machine(Stage::fragment, banks, work, settings);
    Warp warp(machine);
    sim::Profile profile;
    const size_t pixels = 4 * batch.quads.size();
    for (uint32_t first = 0; first < pixels; first += kWarpSize) {
      const LaneMask lanes = first_lanes(pixels - first);
      LaneMask helpers = 0;
      for (unsigned lane : set_bits(lanes)) {
        sim::FragmentOutput& output = batch.outputs[first + lane];
        output.discarded = output.wrote_depth = output.wrote_stencil = output.wrote_sample_mask =
            false;
        helpers |= LaneMask{batch.quads[(first + lane) / 4].pixels[lane % 4].coverage == 0} << lane;
      }
      warp.start(first, lanes, helpers, profile);
      run_alone(warp);
    }
    return profile;
  }

 private:
  Machine make_machine(Stage stage, const Banks& banks, const Banks::Work& work,
                       const sim::RunSettings& settings) const {
    if (stage != program_.stage)
      fail_bad_input("this is a {} program, not a {} one", stage_name(program_.stage),
                     stage_name(stage));
    return {chip_, steps_, program_, launch_state(program_), banks, work, settings};
  }

  Chip chip_;
  Program program_;
  std::vector<Step> steps_;
};

}  // namespace

std::unique_ptr<sim::Executor> make_executor(Chip chip, const Program& program) {
  return std::make_unique<Simulator>(chip, program);
}

}  // namespace caprock::nouveau
