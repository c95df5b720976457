#pragma once

#include <cstdint>
#include <vector>

#include "compiler/nir/nir.h"
#include "compiler/program/pipeline_layout.h"

// What the driver learns from a shader, and does to it, between the front end and the compiler.
namespace caprock::vk {

struct ShaderInterface {
  std::vector<DescriptorId> bindings;  // That it may reach; in order, with element 0.
  uint64_t slots_written = 0;
  uint8_t clip_distances = 0;
  uint8_t cull_distances = 0;
  uint32_t workgroup_invocations = 1;
  bool reads_view_index = false;
  bool sees_subgroups = false;
  bool shades_samples = false;
  bool asks_for_early_tests = false;
  // It may discard, write memory, or change what the depth and stencil tests see.
  bool needs_late_tests = false;
};

ShaderInterface interface_of(nir::Shader& shader);

// Interpolates every input at the sample, as minSampleShading asks.
void shade_each_sample(nir::Shader& shader);

void set_view_index(nir::Shader& shader, uint32_t view);

// Makes each invocation its own subgroup, for targets that have no subgroup operations.
void lower_to_single_lanes(nir::Shader& shader);

}  // namespace caprock::vk
