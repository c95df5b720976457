#pragma once

#include <cstdint>

#include "sim/raster/state.h"
#include "vulkan/object.h"

// Limits that are the same on every device, and that more than one file needs.
namespace caprock::vk {

inline constexpr uint32_t kMaxImageSize = sim::kMaxFramebufferSize;
inline constexpr uint32_t kMaxVolumeSize = 2048;
inline constexpr uint32_t kMaxImageLayers = 2048;
inline constexpr uint32_t kMaxDescriptorSets = 8;
inline constexpr uint32_t kMaxDescriptorsInSet = 1 << 16;
inline constexpr uint32_t kMaxPushConstantBytes = 256;
inline constexpr uint32_t kMaxViews = 8;
inline constexpr uint64_t kMaxAllocationBytes = uint64_t{1} << 31;
// Of memory, and of the offsets of uniform buffers, which r600 reads in lines of this size.
inline constexpr uint32_t kMemoryAlignment = 256;
inline constexpr VkSampleCountFlags kSampleCounts = VK_SAMPLE_COUNT_1_BIT | sim::kMaxSamples;

}  // namespace caprock::vk
