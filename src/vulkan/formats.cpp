#include "vulkan/formats.h"

#include <bit>

#include "vulkan/device_limits.h"

namespace caprock::vk {
namespace {

using sim::Numeric;

constexpr VkFormatFeatureFlags kReadable =
    VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_BLIT_SRC_BIT |
    VK_FORMAT_FEATURE_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_TRANSFER_DST_BIT;
constexpr VkFormatFeatureFlags kFilterable = VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;

const sim::FormatInfo* plain(VkFormat format) {
  return sim::find_format(static_cast<sim::Format>(format));
}

VkFormatProperties color_properties(const sim::FormatInfo& format) {
  const bool is_scaled = format.numeric == Numeric::uscaled || format.numeric == Numeric::sscaled;
  const bool is_srgb = format.numeric == Numeric::srgb;
  const bool is_shared = format.format == sim::Format::e5b9g9r9_ufloat_pack32;
  const bool has_small_channels = format.channels[0].bits < 8;
  // Hardware has no texels of 3 or 6 bytes, and only reads those of 12.
  const bool is_aligned = std::has_single_bit(format.bytes);
  const bool is_readable = !is_scaled && (is_aligned || format.bytes == 12);
  const bool is_writable = !is_scaled && is_aligned && !is_shared;
  const bool is_plain = !is_srgb && !is_shared && !has_small_channels;
  const bool has_atomics =
      format.format == sim::Format::r32_uint || format.format == sim::Format::r32_sint;

  VkFormatFeatureFlags image = 0;
  VkFormatFeatureFlags buffer = 0;
  if (is_readable) image |= kReadable | (format.is_integer() ? 0 : kFilterable);
  if (is_writable) image |= VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT;
  if (is_writable && !format.is_integer()) image |= VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT;
  if (is_plain) buffer |= VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT;
  if (is_plain && is_readable) buffer |= VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
  if (is_plain && is_writable) {
    image |= VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
    buffer |= VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT;
  }
  if (has_atomics) {
    image |= VK_FORMAT_FEATURE_STORAGE_IMAGE_ATOMIC_BIT;
    buffer |= VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
  }
  return {image, image, buffer};
}

VkFormatProperties properties_of(VkFormat format) {
  const FormatPlanes planes = planes_of(format);
  // Zink would take this optional format for luminance and alpha, and read it back wrongly.
  if (!planes.exists() || format == VK_FORMAT_R4G4_UNORM_PACK8) return {};
  if (planes.blocks) return {.optimalTilingFeatures = kReadable | kFilterable};
  if (!planes.is_depth && !planes.stencil) return color_properties(*planes.texels);
  return {.optimalTilingFeatures = kReadable | (planes.is_depth ? kFilterable : 0) |
                                   VK_FORMAT_FEATURE_BLIT_DST_BIT |
                                   VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT};
}

bool permits(VkFormatFeatureFlags features, VkImageUsageFlags usage) {
  constexpr std::pair<VkImageUsageFlags, VkFormatFeatureFlags> kNeeds[] = {
      {VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT},
      {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT},
      {VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT},
      {VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT,
       VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT}};
  return std::ranges::all_of(
      kNeeds, [&](const auto& need) { return !(usage & need.first) || features & need.second; });
}

}  // namespace

FormatPlanes planes_of(VkFormat format) {
  const sim::FormatInfo* stencil = plain(VK_FORMAT_S8_UINT);
  switch (format) {
    case VK_FORMAT_D16_UNORM:
    case VK_FORMAT_X8_D24_UNORM_PACK32:
    case VK_FORMAT_D32_SFLOAT: return {plain(format), nullptr, nullptr, true};
    case VK_FORMAT_S8_UINT: return {nullptr, stencil};
    case VK_FORMAT_D16_UNORM_S8_UINT: return {plain(VK_FORMAT_D16_UNORM), stencil, nullptr, true};
    case VK_FORMAT_D24_UNORM_S8_UINT:
      return {plain(VK_FORMAT_X8_D24_UNORM_PACK32), stencil, nullptr, true};
    case VK_FORMAT_D32_SFLOAT_S8_UINT: return {plain(VK_FORMAT_D32_SFLOAT), stencil, nullptr, true};
    default: break;
  }
  if (const sim::BlockFormat* blocks = sim::find_block_format(format))
    return {&sim::format_info(blocks->decoded), nullptr, blocks};
  return {plain(format)};
}

void GetPhysicalDeviceFormatProperties(VkPhysicalDevice, VkFormat format,
                                       VkFormatProperties* properties) {
  *properties = properties_of(format);
}

void GetPhysicalDeviceFormatProperties2(VkPhysicalDevice, VkFormat format,
                                        VkFormatProperties2* properties) {
  properties->formatProperties = properties_of(format);
}

VkResult GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice, VkFormat format, VkImageType type,
                                                VkImageTiling tiling, VkImageUsageFlags usage,
                                                VkImageCreateFlags flags,
                                                VkImageFormatProperties* properties) {
  // A write through a view of the blocks would leave their decoded copy behind.
  constexpr VkImageCreateFlags kRefused =
      VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT;
  const VkFormatProperties all = properties_of(format);
  const bool is_optimal = tiling == VK_IMAGE_TILING_OPTIMAL;
  const VkFormatFeatureFlags features =
      is_optimal ? all.optimalTilingFeatures : all.linearTilingFeatures;
  *properties = {};
  if (!features || flags & kRefused ||
      (!(flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT) && !permits(features, usage)))
    return VK_ERROR_FORMAT_NOT_SUPPORTED;

  const bool is_volume = type == VK_IMAGE_TYPE_3D;
  const uint32_t size = is_volume ? kMaxVolumeSize : kMaxImageSize;
  const bool has_samples = is_optimal && type == VK_IMAGE_TYPE_2D &&
                           !(flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) &&
                           !(usage & VK_IMAGE_USAGE_STORAGE_BIT) &&
                           permits(features, VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT);
  *properties = {
      .maxExtent = {size, type == VK_IMAGE_TYPE_1D ? 1 : size, is_volume ? size : 1},
      .maxMipLevels = static_cast<uint32_t>(std::bit_width(size)),
      .maxArrayLayers = is_volume ? 1 : kMaxImageLayers,
      .sampleCounts = has_samples ? kSampleCounts : VkSampleCountFlags{VK_SAMPLE_COUNT_1_BIT},
      .maxResourceSize = kMaxAllocationBytes};
  return VK_SUCCESS;
}

VkResult GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice device,
                                                 const VkPhysicalDeviceImageFormatInfo2* info,
                                                 VkImageFormatProperties2* properties) {
  const auto* external = find_chained<VkPhysicalDeviceExternalImageFormatInfo>(info->pNext);
  const bool is_external = external && external->handleType;
  if (auto* conversion =
          find_chained<VkSamplerYcbcrConversionImageFormatProperties>(properties->pNext))
    conversion->combinedImageSamplerDescriptorCount = 1;
  return GetPhysicalDeviceImageFormatProperties(
      device, is_external ? VK_FORMAT_UNDEFINED : info->format, info->type, info->tiling,
      info->usage, info->flags, &properties->imageFormatProperties);
}

}  // namespace caprock::vk
