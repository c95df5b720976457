#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace caprock {

enum class DescriptorType : uint8_t {
  sampler,
  combined_image_sampler,
  sampled_image,
  storage_image,
  uniform_texel_buffer,
  storage_texel_buffer,
  uniform_buffer,
  storage_buffer,
  input_attachment,
};

std::string_view descriptor_type_name(DescriptorType type);

// One descriptor: an element of a binding's array.
struct DescriptorId {
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t element = 0;

  bool operator==(const DescriptorId&) const = default;
};

// The descriptors that an inferred layout gives an array without a size.
inline constexpr uint32_t kUnsizedDescriptorCount = 16;

struct LayoutBinding {
  uint32_t set = 0;
  uint32_t binding = 0;
  DescriptorType type = DescriptorType::uniform_buffer;
  uint32_t count = 1;
  bool dynamic_offset = false;  // The launcher adds it when it fills the resource tables.
};

struct PipelineLayout {
  std::vector<LayoutBinding> bindings;
  uint32_t push_constant_bytes = 0;

  const LayoutBinding* find(uint32_t set, uint32_t binding) const;
};

}  // namespace caprock
