#pragma once

// What a driver programs into the hardware beside the bytes.

#include <cstdint>
#include <span>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "compiler/program/pipeline_layout.h"
#include "compiler/program/program.h"
#include "gallium/drivers/r600/isa/chip.h"

namespace caprock::r600 {

enum class InputKind : uint8_t {
  attribute,    // Four channels, left by the fetch shader. The index is the location.
  vertex_id,    // With the base vertex.
  instance_id,  // Without the base instance.
  barycentric,  // I and J. The index is 3 * linear + (0 centre, 1 centroid, 2 sample).
  position,     // The pixel's x, y, z and w, which is the reciprocal of gl_FragCoord.w.
  face,         // A float, positive at the front.
  coverage,
  sample_id,
  local_id,  // Three channels.
  workgroup_id,
};

constexpr unsigned input_channels(InputKind kind) {
  if (kind == InputKind::attribute || kind == InputKind::position) return 4;
  if (kind == InputKind::local_id || kind == InputKind::workgroup_id) return 3;
  return kind == InputKind::barycentric ? 2 : 1;
}

// Channels that hold something when the shader starts.
struct InputRegister {
  InputKind kind = InputKind::attribute;
  uint32_t index = 0;
  uint32_t gpr = 0;
  uint32_t channel = 0;  // The first.
};

enum class SlotSource : uint8_t {
  descriptor,
  push_constants,
  constant_data,
  driver_buffer,  // The DriverConstants whose `buffer` is the index.
  rat_return,     // Where the RAT of that index leaves the results of its atomics and loads.
  nth_texture,    // For binaries that number their textures without naming their bindings.
  nth_image,
};

// One entry of a constant buffer, resource, sampler or RAT table.
struct TableSlot {
  uint32_t slot = 0;
  SlotSource source = SlotSource::descriptor;
  DescriptorId descriptor;
  uint32_t index = 0;
  uint32_t stride = 1;  // Bytes for each step of a buffer fetch's index.
};

// The stride that marks a RAT as a buffer of dwords rather than an image.
inline constexpr uint32_t kBufferRatStride = 4;

enum class DriverValue : uint8_t {
  literal,  // The index itself.
  push_constant,
  num_workgroups,  // The index is the axis.
  global_size,
  workgroup_size,
  first_vertex,
  base_instance,
  draw_id,
  sample_position,  // The index is 2 * sample + axis.
  cube_layers,      // Of the resource of that index.
};

struct DriverConstant {
  uint32_t buffer = 0;
  uint32_t dword = 0;
  DriverValue value = DriverValue::literal;
  uint32_t index = 0;
};

// One channel of consecutive registers that relative addressing reaches.
struct RegisterArray {
  uint32_t gpr = 0;
  uint32_t channel = 0;
  uint32_t size = 0;
};

struct LaunchState : caprock::LaunchState {
  Chip chip = Chip::cypress;
  uint32_t gpr_count = 0;
  uint32_t stack_entries = 0;
  uint32_t scratch_slots = 0;
  bool dual_source = false;  // Pixel export 1 is the second colour of attachment 0.
  std::vector<InputRegister> inputs;
  std::vector<uint32_t> parameters;  // The varying slot of each parameter, exported or read.
  std::vector<TableSlot> constant_buffers;
  std::vector<TableSlot> resources;
  std::vector<TableSlot> samplers;
  std::vector<TableSlot> rats;
  std::vector<DriverConstant> driver_constants;
  std::vector<RegisterArray> arrays;
};

inline constexpr uint32_t kScratchSlotBytes = 16;

// The program must be an r600 one.
inline const LaunchState& launch_state(const Program& program) {
  return static_cast<const LaunchState&>(*program.launch);
}

nlohmann::json launch_to_json(const Program& program);
// Reads our own form, and the description that comes with a dump of Mesa's.
Program program_from_json(Chip chip, const nlohmann::json& launch, std::span<const uint8_t> code);

}  // namespace caprock::r600
