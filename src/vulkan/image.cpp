#include "vulkan/image.h"

#include <bit>

#include "util/bits.h"
#include "vulkan/device_limits.h"
#include "vulkan/memory.h"
#include "vulkan/wsi/swapchain.h"

namespace caprock::vk {
namespace {

using sim::ImageDim;

sim::Swizzle swizzle_of(VkComponentSwizzle swizzle, sim::Swizzle identity) {
  switch (swizzle) {
    case VK_COMPONENT_SWIZZLE_IDENTITY: return identity;
    case VK_COMPONENT_SWIZZLE_ZERO: return sim::Swizzle::zero;
    case VK_COMPONENT_SWIZZLE_ONE: return sim::Swizzle::one;
    default: return static_cast<sim::Swizzle>(swizzle - VK_COMPONENT_SWIZZLE_R);
  }
}

ImageDim dim_of(VkImageViewType type) {
  switch (type) {
    case VK_IMAGE_VIEW_TYPE_1D:
    case VK_IMAGE_VIEW_TYPE_1D_ARRAY: return ImageDim::d1;
    case VK_IMAGE_VIEW_TYPE_3D: return ImageDim::d3;
    case VK_IMAGE_VIEW_TYPE_CUBE:
    case VK_IMAGE_VIEW_TYPE_CUBE_ARRAY: return ImageDim::cube;
    default: return ImageDim::d2;
  }
}

sim::ImageView sampled_view(const VkImageViewCreateInfo& info, const FormatPlanes& format) {
  const Image::Plane plane = Image::plane_of(info.subresourceRange.aspectMask);
  sim::ImageView view = info.image->view(plane, info.subresourceRange);
  view.format = plane == Image::kStencil ? format.stencil : format.texels;
  view.dim = dim_of(info.viewType);
  view.arrayed = info.viewType >= VK_IMAGE_VIEW_TYPE_1D_ARRAY;
  const auto [r, g, b, a] = info.components;
  view.swizzle = {swizzle_of(r, sim::Swizzle::r), swizzle_of(g, sim::Swizzle::g),
                  swizzle_of(b, sim::Swizzle::b), swizzle_of(a, sim::Swizzle::a)};
  if (format.blocks && format.blocks->is_opaque)
    std::ranges::replace(view.swizzle, sim::Swizzle::a, sim::Swizzle::one);
  return view;
}

sim::ImageView attachment_view(const VkImageViewCreateInfo& info, Image::Plane plane,
                               const sim::FormatInfo* format) {
  const VkImageSubresourceRange& range = info.subresourceRange;
  sim::ImageView view = info.image->slices(plane, range.baseMipLevel);
  view.format = format;
  view.levels[0].data += range.baseArrayLayer * view.levels[0].slice_pitch;
  view.layers = std::min(range.layerCount, view.layers - range.baseArrayLayer);
  return view;
}

}  // namespace

Image::Image(const VkImageCreateInfo& info)
    : format_(planes_of(info.format)),
      dim_(static_cast<ImageDim>(info.imageType)),
      levels_(info.mipLevels),
      layers_(info.arrayLayers),
      samples_(info.samples) {
  lay_out(kTexels, format_.texels, info.extent, 1);
  lay_out(kStencil, format_.stencil, info.extent, 1);
  if (format_.blocks)
    lay_out(kBlocks, &sim::format_info(format_.blocks->raw), info.extent, sim::kBlockSize);
}

void Image::lay_out(Plane plane, const sim::FormatInfo* format, VkExtent3D extent, uint32_t block) {
  plane_formats_[plane] = format;
  bytes_ = align_up(bytes_, sizeof(sim::Texel));
  for (uint32_t level = 0; format && level < levels_; ++level) {
    const auto size = [&](uint32_t whole) { return std::max(whole >> level, 1U); };
    sim::ImageLevel shape{.extent = {div_round_up(size(extent.width), block),
                                     div_round_up(size(extent.height), block), size(extent.depth)}};
    shape.row_pitch = size_t{shape.extent[0]} * samples_ * format->bytes;
    shape.slice_pitch = shape.row_pitch * shape.extent[1];
    planes_[plane].push_back({bytes_, shape});
    bytes_ += shape.slice_pitch * shape.extent[2] * layers_;
  }
}

VkImageSubresourceRange Image::resolve(VkImageSubresourceRange range) const {
  range.levelCount = std::min(range.levelCount, levels_ - range.baseMipLevel);
  range.layerCount = std::min(range.layerCount, layers_ - range.baseArrayLayer);
  return range;
}

VkSubresourceLayout Image::layout(Plane plane, uint32_t level, uint32_t layer) const {
  const auto& [offset, shape] = planes_[plane][level];
  return {.offset = offset + layer * shape.slice_pitch,
          .size = shape.slice_pitch * shape.extent[2],
          .rowPitch = shape.row_pitch,
          .arrayPitch = shape.slice_pitch,
          .depthPitch = shape.slice_pitch};
}

sim::ImageView Image::view(Plane plane, const VkImageSubresourceRange& range) const {
  const VkImageSubresourceRange exact = resolve(range);
  sim::ImageView result{.dim = dim_,
                        .arrayed = dim_ != ImageDim::d3,
                        .format = plane_formats_[plane],
                        .layers = exact.layerCount,
                        .samples = samples_};
  for (const Level& level :
       std::span(planes_[plane]).subspan(exact.baseMipLevel, exact.levelCount)) {
    result.levels.push_back(level.shape);
    result.levels.back().data =
        data_ + level.offset + exact.baseArrayLayer * level.shape.slice_pitch;
  }
  return result;
}

sim::ImageView Image::view(Plane plane, const VkImageSubresourceLayers& layers) const {
  return view(plane, {0, layers.mipLevel, 1, layers.baseArrayLayer, layers.layerCount});
}

sim::ImageView Image::slices(Plane plane, uint32_t level) const {
  sim::ImageView result = view(plane, VkImageSubresourceLayers{0, level, 0, layers_});
  result.dim = ImageDim::d2;
  result.arrayed = true;
  result.layers *= std::exchange(result.levels[0].extent[2], 1);
  return result;
}

const sim::ImageView* ImageView::attachment(VkImageAspectFlags aspect) const {
  if (aspect == VK_IMAGE_ASPECT_COLOR_BIT && color) return &*color;
  if (aspect == VK_IMAGE_ASPECT_DEPTH_BIT && depth) return &*depth;
  return aspect == VK_IMAGE_ASPECT_STENCIL_BIT && stencil ? &*stencil : nullptr;
}

sim::Texel clear_texel(const VkClearValue& value, VkImageAspectFlags aspect) {
  if (aspect == VK_IMAGE_ASPECT_COLOR_BIT) return std::bit_cast<sim::Texel>(value.color);
  const auto [depth, stencil] = value.depthStencil;
  return {aspect == VK_IMAGE_ASPECT_DEPTH_BIT ? std::bit_cast<uint32_t>(depth)
                                              : stencil & UINT8_MAX};
}

VkResult CreateImage(VkDevice, const VkImageCreateInfo* info, const VkAllocationCallbacks*,
                     VkImage* image) {
  if (!planes_of(info->format).exists() || info->mipLevels > sim::kMaxMipLevels ||
      info->samples > sim::kMaxSamples)
    return VK_ERROR_FORMAT_NOT_SUPPORTED;
  auto made = std::make_unique<VkImage_T>(*info);
  if (made->bytes() > kMaxAllocationBytes) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  *image = made.release();
  return VK_SUCCESS;
}

void DestroyImage(VkDevice, VkImage image, const VkAllocationCallbacks*) { delete image; }

VkResult BindImageMemory(VkDevice, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  image->bind(memory->view().bytes.data() + offset);
  return VK_SUCCESS;
}

VkResult BindImageMemory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo* infos) {
  for (const VkBindImageMemoryInfo& info : std::span(infos, count)) {
    const auto* alias = find_chained<VkBindImageMemorySwapchainInfoKHR>(info.pNext);
    if (alias && alias->swapchain)
      info.image->bind(alias->swapchain->images[alias->imageIndex].image.data());
    else
      BindImageMemory(device, info.image, info.memory, info.memoryOffset);
  }
  return VK_SUCCESS;
}

void GetImageSubresourceLayout(VkDevice, VkImage image, const VkImageSubresource* subresource,
                               VkSubresourceLayout* layout) {
  *layout = image->layout(Image::plane_of(subresource->aspectMask), subresource->mipLevel,
                          subresource->arrayLayer);
}

VkResult CreateImageView(VkDevice, const VkImageViewCreateInfo* info, const VkAllocationCallbacks*,
                         VkImageView* handle) {
  const FormatPlanes format = planes_of(info->format);
  if (!format.exists()) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  ImageView view{.sampled = sampled_view(*info, format)};
  if (format.texels)
    (format.is_depth ? view.depth : view.color) =
        attachment_view(*info, Image::kTexels, format.texels);
  if (format.stencil) view.stencil = attachment_view(*info, Image::kStencil, format.stencil);
  return create(handle, view);
}

void DestroyImageView(VkDevice, VkImageView view, const VkAllocationCallbacks*) { delete view; }

}  // namespace caprock::vk
