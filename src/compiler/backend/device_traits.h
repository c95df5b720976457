#pragma once

#include <cstdint>

namespace caprock {

// What a driver may promise for a target, beyond what nir::CompilerOptions says of its arithmetic.
// Counts are for one shader.
struct DeviceTraits {
  // Of compute shaders that can tell. 1 where the target has no subgroup operations.
  uint32_t subgroup_size = 32;
  uint32_t shared_bytes = 64 << 10;
  uint32_t vertex_attributes = 32;
  uint32_t samplers = 64;
  uint32_t textures = 128;
  uint32_t uniform_buffers = 16;
  uint32_t storage_buffers = 32;
  uint32_t storage_images = 32;
  // Colour attachments, storage buffers and storage images of a fragment shader together.
  uint32_t fragment_outputs = 72;

  bool has_narrow_storage = true;  // Loads and stores of 8 and 16 bits.
  bool has_device_addresses = true;
};

}  // namespace caprock
