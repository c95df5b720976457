#include "vulkan/render_pass.h"

namespace caprock::vk {
namespace {

template <class Reference>
std::vector<uint32_t> numbers_of(const Reference* references, uint32_t count) {
  std::vector<uint32_t> numbers;
  for (uint32_t i = 0; references && i < count; ++i) numbers.push_back(references[i].attachment);
  return numbers;
}

// Both versions of the structures name these members alike.
template <class Info>
RenderPass render_pass_of(const Info& info) {
  RenderPass pass;
  for (const auto& attachment : std::span(info.pAttachments, info.attachmentCount)) {
    VkImageAspectFlags& aspects = pass.cleared_aspects.emplace_back();
    if (attachment.loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR)
      aspects |= VK_IMAGE_ASPECT_COLOR_BIT | VK_IMAGE_ASPECT_DEPTH_BIT;
    if (attachment.stencilLoadOp == VK_ATTACHMENT_LOAD_OP_CLEAR)
      aspects |= VK_IMAGE_ASPECT_STENCIL_BIT;
  }
  for (const auto& subpass : std::span(info.pSubpasses, info.subpassCount)) {
    const auto* depth_stencil = subpass.pDepthStencilAttachment;
    pass.subpasses.push_back({numbers_of(subpass.pInputAttachments, subpass.inputAttachmentCount),
                              numbers_of(subpass.pColorAttachments, subpass.colorAttachmentCount),
                              numbers_of(subpass.pResolveAttachments, subpass.colorAttachmentCount),
                              depth_stencil ? depth_stencil->attachment : VK_ATTACHMENT_UNUSED});
  }
  return pass;
}

}  // namespace

VkResult CreateRenderPass(VkDevice, const VkRenderPassCreateInfo* info,
                          const VkAllocationCallbacks*, VkRenderPass* handle) {
  RenderPass pass = render_pass_of(*info);
  const auto* views = find_chained<VkRenderPassMultiviewCreateInfo>(info->pNext);
  for (uint32_t i = 0; views && i < views->subpassCount; ++i)
    pass.subpasses[i].view_mask = views->pViewMasks[i];
  return create(handle, std::move(pass));
}

VkResult CreateRenderPass2(VkDevice, const VkRenderPassCreateInfo2* info,
                           const VkAllocationCallbacks*, VkRenderPass* handle) {
  RenderPass pass = render_pass_of(*info);
  for (uint32_t i = 0; i < info->subpassCount; ++i) {
    Subpass& subpass = pass.subpasses[i];
    subpass.view_mask = info->pSubpasses[i].viewMask;
    const auto* resolve =
        find_chained<VkSubpassDescriptionDepthStencilResolve>(info->pSubpasses[i].pNext);
    if (!resolve || !resolve->pDepthStencilResolveAttachment) continue;
    subpass.depth_stencil_resolve = resolve->pDepthStencilResolveAttachment->attachment;
    if (resolve->depthResolveMode) subpass.resolved_aspects |= VK_IMAGE_ASPECT_DEPTH_BIT;
    if (resolve->stencilResolveMode) subpass.resolved_aspects |= VK_IMAGE_ASPECT_STENCIL_BIT;
  }
  return create(handle, std::move(pass));
}

void DestroyRenderPass(VkDevice, VkRenderPass pass, const VkAllocationCallbacks*) { delete pass; }

void GetRenderAreaGranularity(VkDevice, VkRenderPass, VkExtent2D* granularity) {
  *granularity = {1, 1};
}

VkResult CreateFramebuffer(VkDevice, const VkFramebufferCreateInfo* info,
                           const VkAllocationCallbacks*, VkFramebuffer* framebuffer) {
  const bool is_imageless = info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT;
  return create(framebuffer, copy_of(info->pAttachments, is_imageless ? 0 : info->attachmentCount),
                info->layers);
}

void DestroyFramebuffer(VkDevice, VkFramebuffer framebuffer, const VkAllocationCallbacks*) {
  delete framebuffer;
}

}  // namespace caprock::vk
