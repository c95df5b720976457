#pragma once

#include <array>
#include <optional>

#include "sim/image.h"
#include "sim/sampler.h"
#include "vulkan/formats.h"

namespace caprock::vk {

// Every tiling has the same layout: plane after plane, each with level after level, each with all
// its layers, without padding.
class Image {
 public:
  enum Plane : uint8_t { kTexels, kStencil, kBlocks, kPlanes };

  explicit Image(const VkImageCreateInfo& info);

  const FormatPlanes& format() const { return format_; }
  bool is_volume() const { return dim_ == sim::ImageDim::d3; }
  size_t bytes() const { return bytes_; }
  uint8_t* data() const { return data_; }
  void bind(uint8_t* data) { data_ = data; }

  static Plane plane_of(VkImageAspectFlags aspect) {
    return aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? kStencil : kTexels;
  }
  // Replaces VK_REMAINING_MIP_LEVELS and VK_REMAINING_ARRAY_LAYERS.
  VkImageSubresourceRange resolve(VkImageSubresourceRange range) const;
  VkSubresourceLayout layout(Plane plane, uint32_t level, uint32_t layer) const;

  // A block counts as one texel of its plane. `range` names no aspect.
  sim::ImageView view(Plane plane, const VkImageSubresourceRange& range) const;
  sim::ImageView view(Plane plane, const VkImageSubresourceLayers& layers) const;
  // One level, with its layers or its slices as an array.
  sim::ImageView slices(Plane plane, uint32_t level) const;

 private:
  struct Level {
    size_t offset = 0;
    sim::ImageLevel shape;
  };

  void lay_out(Plane plane, const sim::FormatInfo* format, VkExtent3D extent, uint32_t block);

  FormatPlanes format_;
  sim::ImageDim dim_;
  uint32_t levels_;
  uint32_t layers_;
  uint32_t samples_;
  std::array<const sim::FormatInfo*, kPlanes> plane_formats_{};
  std::array<std::vector<Level>, kPlanes> planes_;
  size_t bytes_ = 0;
  uint8_t* data_ = nullptr;
};

sim::Texel clear_texel(const VkClearValue& value, VkImageAspectFlags aspect);

struct ImageView {
  // Null for an aspect that the format lacks, and for none.
  const sim::ImageView* attachment(VkImageAspectFlags aspect) const;

  sim::ImageView sampled;  // Of the aspect that was asked for, swizzled.
  // As an attachment: arrays of level 0, for each aspect that the format has.
  std::optional<sim::ImageView> color;
  std::optional<sim::ImageView> depth;
  std::optional<sim::ImageView> stencil;
};

}  // namespace caprock::vk

struct VkImage_T : caprock::vk::Image {
  using Image::Image;
};
struct VkImageView_T : caprock::vk::ImageView {};
struct VkSampler_T : caprock::sim::Sampler {};
