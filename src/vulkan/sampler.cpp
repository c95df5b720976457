#include <bit>

#include "vulkan/image.h"

namespace caprock::vk {
namespace {

sim::Texel border_of(const VkSamplerCreateInfo& info) {
  constexpr auto kOne = std::bit_cast<uint32_t>(1.0F);
  switch (info.borderColor) {
    case VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK: return {0, 0, 0, kOne};
    case VK_BORDER_COLOR_INT_OPAQUE_BLACK: return {0, 0, 0, 1};
    case VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE: return {kOne, kOne, kOne, kOne};
    case VK_BORDER_COLOR_INT_OPAQUE_WHITE: return {1, 1, 1, 1};
    case VK_BORDER_COLOR_FLOAT_CUSTOM_EXT:
    case VK_BORDER_COLOR_INT_CUSTOM_EXT: {
      const auto* custom = find_chained<VkSamplerCustomBorderColorCreateInfoEXT>(info.pNext);
      return custom ? std::bit_cast<sim::Texel>(custom->customBorderColor) : sim::Texel{};
    }
    default: return {};
  }
}

}  // namespace

VkResult CreateSampler(VkDevice, const VkSamplerCreateInfo* info, const VkAllocationCallbacks*,
                       VkSampler* sampler) {
  return create(
      sampler,
      sim::Sampler{
          .mag_filter = static_cast<sim::Filter>(info->magFilter),
          .min_filter = static_cast<sim::Filter>(info->minFilter),
          .mip_filter = static_cast<sim::Filter>(info->mipmapMode),
          .wrap = {static_cast<sim::Wrap>(info->addressModeU),
                   static_cast<sim::Wrap>(info->addressModeV),
                   static_cast<sim::Wrap>(info->addressModeW)},
          .compare_op = static_cast<sim::CompareOp>(info->compareOp),
          .unnormalized = info->unnormalizedCoordinates != 0,
          .seamless_cubes = !(info->flags & VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT),
          .max_anisotropy =
              info->anisotropyEnable ? std::min(info->maxAnisotropy, sim::kMaxAnisotropy) : 1,
          .lod_bias = info->mipLodBias,
          .min_lod = info->minLod,
          .max_lod = info->maxLod,
          .border = border_of(*info)});
}

void DestroySampler(VkDevice, VkSampler sampler, const VkAllocationCallbacks*) { delete sampler; }

}  // namespace caprock::vk
