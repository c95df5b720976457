#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "compiler/nir/type.h"
#include "util/flags.h"

namespace caprock::nir {

enum class VarMode : uint16_t {
  none = 0,
  shader_in = 1 << 0,
  shader_out = 1 << 1,
  uniform = 1 << 2,  // Textures and samplers.
  image = 1 << 3,
  ubo = 1 << 4,
  ssbo = 1 << 5,
  push_const = 1 << 6,
  shared = 1 << 7,
  global = 1 << 8,  // Reached through a cast of a buffer device address.
  shader_temp = 1 << 9,
  function_temp = 1 << 10,
};
constexpr bool is_flag_enum(VarMode) { return true; }

enum class Access : uint16_t {
  none = 0,
  coherent = 1 << 0,
  volatile_ = 1 << 1,
  restrict_ = 1 << 2,
  non_writeable = 1 << 3,
  non_readable = 1 << 4,
  non_uniform = 1 << 5,  // The descriptor may differ between lanes.
  can_reorder = 1 << 6,  // Nothing writes this memory while the shader runs.
};
constexpr bool is_flag_enum(Access) { return true; }

enum class InterpMode : uint8_t { smooth, flat, noperspective };

// Built-in inputs that are not varyings have no variable: they are intrinsics from the start.
struct Variable {
  std::string_view name;
  const Type* type = nullptr;
  VarMode mode = VarMode::none;
  uint32_t index = 0;  // Dense over the shader: below Shader::num_variables.
  uint32_t line = 0;

  // Inputs and outputs.
  uint32_t location = 0;  // A slot of compiler/program/stage.h.
  uint8_t component = 0;
  InterpMode interpolation = InterpMode::smooth;
  bool centroid = false;
  bool sample = false;
  bool invariant = false;
  bool compact = false;  // An array of scalars packed four to a slot: clip and cull distances.

  // Descriptors. The arrays around a block or opaque type are arrays of descriptors.
  uint32_t descriptor_set = 0;
  uint32_t binding = 0;
  Access access = Access::none;
  uint32_t image_format = 0;  // SPIR-V's ImageFormat.
  uint32_t input_attachment_index = 0;

  // Lowered code names a descriptor by its slot in one of five tables: uniform buffers, storage
  // buffers, textures, samplers and images. The variable stays declared, and these give its first
  // element's slot, or kNoSlot. For shared and scratch memory, driver_location is a byte offset.
  static constexpr uint32_t kNoSlot = ~0U;
  uint32_t driver_location = kNoSlot;
  uint32_t sampler_location = kNoSlot;

  std::span<const uint64_t> initializer;  // Empty, or the bits of each scalar in order.
};

}  // namespace caprock::nir
