#include "intel/sim/executor.h"

#include "intel/sim/stages.h"

namespace caprock::intel {
namespace {

class Simulator final : public sim::Executor {
 public:
  Simulator(const DeviceInfo& device, const Program& program) : kernel_(device, program) {}

  sim::Profile run_compute(const sim::Dispatch& dispatch, const sim::Resources& resources,
                           const sim::RunSettings& settings) const override {
    return run_compute_stage(kernel_of(Stage::compute), dispatch, resources, settings);
  }

  sim::Profile run_vertices(const sim::VertexBatch& batch, const sim::Resources& resources,
                            const sim::RunSettings& settings) const override {
    return run_vertex_stage(kernel_of(Stage::vertex), batch, resources, settings);
  }

  sim::Profile run_fragments(const sim::FragmentBatch& batch, const sim::Resources& resources,
                             const sim::RunSettings& settings) const override {
    return run_fragment_stage(kernel_of(Stage::fragment), batch, resources, settings);
  }

 private:
  const Kernel& kernel_of(Stage stage) const {
    if (kernel_.program.stage != stage) {
      fail_bad_input("this is a {} program, not a {} one", stage_name(kernel_.program.stage),
                     stage_name(stage));
    }
    return kernel_;
  }

  Kernel kernel_;
};

}  // namespace

std::unique_ptr<sim::Executor> make_executor(const DeviceInfo& device, const Program& program) {
  return std::make_unique<Simulator>(device, program);
}

}  // namespace caprock::intel
