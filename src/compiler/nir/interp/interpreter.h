#pragma once

#include <cstdint>
#include <memory>

#include "sim/executor.h"

namespace caprock::nir {

class Shader;

namespace interp {
struct Code;
class Watch;
}  // namespace interp

// The reference meaning of a shader, at any point of the pipeline. Copies share their code.
class Interpreter final : public sim::Executor {
 public:
  static constexpr unsigned kDefaultSubgroupSize = 32;

  // The subgroup size is a power of two from 4 to 64.
  explicit Interpreter(const Shader& shader, unsigned subgroup_size = kDefaultSubgroupSize);

  // A copy whose runs report to `watch`. They use one thread.
  Interpreter watched_by(interp::Watch& watch) const;

  // The blocks of the entry point and what it calls, without those that constants rule out.
  uint32_t block_count() const;
  // Whether results may depend on the subgroup size.
  bool sees_subgroups() const;

  sim::Profile run_compute(const sim::Dispatch& dispatch, const sim::Resources& resources,
                           const sim::RunSettings& settings) const override;
  sim::Profile run_vertices(const sim::VertexBatch& batch, const sim::Resources& resources,
                            const sim::RunSettings& settings) const override;
  sim::Profile run_fragments(const sim::FragmentBatch& batch, const sim::Resources& resources,
                             const sim::RunSettings& settings) const override;

 private:
  unsigned wave_width(uint64_t invocations) const;

  std::shared_ptr<const interp::Code> code_;
  unsigned subgroup_size_;
  interp::Watch* watch_ = nullptr;
};

}  // namespace caprock::nir
