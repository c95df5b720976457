#pragma once

#include <vector>

#include "vulkan/object.h"

namespace caprock::vk {

// Attachments are numbers in the render pass, or VK_ATTACHMENT_UNUSED.
struct Subpass {
  std::vector<uint32_t> inputs;
  std::vector<uint32_t> colors;
  std::vector<uint32_t> resolves;  // Empty, or one for each colour.
  uint32_t depth_stencil = VK_ATTACHMENT_UNUSED;
  uint32_t view_mask = 0;
  VkImageAspectFlags tested_aspects = VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
  uint32_t depth_stencil_resolve = VK_ATTACHMENT_UNUSED;
  VkImageAspectFlags resolved_aspects = 0;  // Each takes its first sample.
};

struct RenderPass {
  // For each attachment, the aspects to clear before their first use. Other loads and all stores
  // leave memory as it is.
  std::vector<VkImageAspectFlags> cleared_aspects;
  std::vector<Subpass> subpasses;
};

struct Framebuffer {
  std::vector<VkImageView> attachments;  // Empty if they come when a render pass begins.
  uint32_t layers = 1;
};

}  // namespace caprock::vk

struct VkRenderPass_T : caprock::vk::RenderPass {};
struct VkFramebuffer_T : caprock::vk::Framebuffer {};
