// Commands that begin and end subpasses, and clear their attachments.

#include "sim/transfer.h"
#include "util/bits.h"
#include "vulkan/command_buffer.h"
#include "vulkan/graphics_state.h"
#include "vulkan/image.h"
#include "vulkan/render_pass.h"

namespace caprock::vk {
namespace {

sim::Box box_of(const sim::Rect& rect, uint32_t first_layer, uint32_t layers) {
  return {{rect.left, rect.top, static_cast<int32_t>(first_layer)},
          {static_cast<uint32_t>(rect.right - rect.left),
           static_cast<uint32_t>(rect.bottom - rect.top), layers}};
}

// With views, those are the layers.
std::vector<sim::Box> boxes_of(const sim::Rect& rect, uint32_t views, uint32_t first_layer,
                               uint32_t layers) {
  if (!views) return {box_of(rect, first_layer, layers)};
  std::vector<sim::Box> boxes;
  for (const unsigned view : set_bits(views)) boxes.push_back(box_of(rect, view, 1));
  return boxes;
}

void clear(const ImageView& view, VkImageAspectFlags aspects, const VkClearValue& value,
           const std::vector<sim::Box>& boxes) {
  for (const unsigned bit : set_bits(aspects))
    if (const sim::ImageView* plane = view.attachment(1U << bit))
      for (const sim::Box& box : boxes) sim::fill(*plane, box, clear_texel(value, 1U << bit));
}

// Returns the attachment, or null if it is unused, after clearing the views that are new to it.
const ImageView* load(RenderPassInstance& instance, uint32_t number) {
  if (number == VK_ATTACHMENT_UNUSED) return nullptr;
  const ImageView* view = instance.attachments[number];
  const uint32_t view_mask = instance.subpass->view_mask;
  const uint32_t fresh = std::max(view_mask, 1U) & ~instance.views_loaded[number];
  instance.views_loaded[number] |= fresh;
  if (fresh && number < instance.clear_values.size())
    clear(*view, instance.pass->cleared_aspects[number], instance.clear_values[number],
          boxes_of(instance.targets.area, view_mask ? fresh : 0, 0, instance.targets.layers));
  return view;
}

void begin_subpass(RenderPassInstance& instance) {
  const Subpass& subpass = *instance.subpass;
  sim::RenderTargets& targets = instance.targets;
  targets = {.area = targets.area, .layers = targets.layers};
  for (const uint32_t number : subpass.inputs) load(instance, number);
  for (const uint32_t number : subpass.resolves) load(instance, number);
  load(instance, subpass.depth_stencil_resolve);
  for (size_t i = 0; i < subpass.colors.size(); ++i)
    if (const ImageView* view = load(instance, subpass.colors[i]))
      targets.colors.at(i) = view->attachment(VK_IMAGE_ASPECT_COLOR_BIT);
  if (const ImageView* view = load(instance, subpass.depth_stencil)) {
    targets.depth = view->attachment(subpass.tested_aspects & VK_IMAGE_ASPECT_DEPTH_BIT);
    targets.stencil = view->attachment(subpass.tested_aspects & VK_IMAGE_ASPECT_STENCIL_BIT);
  }
}

void resolve(const RenderPassInstance& instance, const sim::ImageView* source, uint32_t number,
             VkImageAspectFlags aspect) {
  if (!source || number == VK_ATTACHMENT_UNUSED) return;
  const sim::ImageView* destination = instance.attachments[number]->attachment(aspect);
  const sim::RenderTargets& targets = instance.targets;
  for (const sim::Box& box : boxes_of(targets.area, instance.subpass->view_mask, 0, targets.layers))
    if (destination)
      sim::resolve(*destination, box, *source, box.origin, aspect == VK_IMAGE_ASPECT_COLOR_BIT);
}

void end_subpass(const RenderPassInstance& instance) {
  const Subpass& subpass = *instance.subpass;
  for (size_t i = 0; i < subpass.resolves.size(); ++i)
    resolve(instance, instance.targets.colors[i], subpass.resolves[i], VK_IMAGE_ASPECT_COLOR_BIT);
  resolve(instance, instance.targets.depth, subpass.depth_stencil_resolve,
          subpass.resolved_aspects & VK_IMAGE_ASPECT_DEPTH_BIT);
  resolve(instance, instance.targets.stencil, subpass.depth_stencil_resolve,
          subpass.resolved_aspects & VK_IMAGE_ASPECT_STENCIL_BIT);
}

// The render pass of one subpass that vkCmdBeginRendering describes.
class DynamicRendering {
 public:
  explicit DynamicRendering(const VkRenderingInfo& info) : flags_(info.flags) {
    Subpass& subpass = pass_.subpasses.emplace_back();
    subpass.view_mask = info.viewMask;
    for (const auto& color : std::span(info.pColorAttachments, info.colorAttachmentCount)) {
      subpass.colors.push_back(add(color.imageView));
      subpass.resolves.push_back(add(resolve_view(color)));
      if (color.imageView && clears(color))
        clear_as(subpass.colors.back(), VK_IMAGE_ASPECT_COLOR_BIT) = color.clearValue;
    }
    subpass.tested_aspects = 0;
    add_depth_or_stencil(info.pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT);
    add_depth_or_stencil(info.pStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT);
    instance_.pass = &pass_;
    instance_.subpass = &subpass;
    instance_.targets = {.area = to_rect(info.renderArea),
                         .layers = info.viewMask ? 1 : info.layerCount};
  }

  const RenderPassInstance& instance() const { return instance_; }

 private:
  bool clears(const VkRenderingAttachmentInfo& given) const {
    return given.loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR && !(flags_ & VK_RENDERING_RESUMING_BIT);
  }

  VkImageView resolve_view(const VkRenderingAttachmentInfo& given) const {
    return given.resolveMode && !(flags_ & VK_RENDERING_SUSPENDING_BIT) ? given.resolveImageView
                                                                        : nullptr;
  }

  uint32_t add(VkImageView view) {
    if (!view) return VK_ATTACHMENT_UNUSED;
    pass_.cleared_aspects.push_back(0);
    instance_.attachments.push_back(view);
    instance_.clear_values.emplace_back();
    instance_.views_loaded.push_back(0);
    return instance_.attachments.size() - 1;
  }

  VkClearValue& clear_as(uint32_t number, VkImageAspectFlags aspect) {
    pass_.cleared_aspects[number] |= aspect;
    return instance_.clear_values[number];
  }

  // Where both are given, they are the same view.
  void add_depth_or_stencil(const VkRenderingAttachmentInfo* given, VkImageAspectFlags aspect) {
    if (!given || !given->imageView) return;
    Subpass& subpass = pass_.subpasses[0];
    if (!subpass.tested_aspects) subpass.depth_stencil = add(given->imageView);
    subpass.tested_aspects |= aspect;
    if (resolve_view(*given)) {
      subpass.depth_stencil_resolve = add(resolve_view(*given));
      subpass.resolved_aspects |= aspect;
    }
    if (!clears(*given)) return;
    VkClearDepthStencilValue& value = clear_as(subpass.depth_stencil, aspect).depthStencil;
    if (aspect == VK_IMAGE_ASPECT_DEPTH_BIT)
      value.depth = given->clearValue.depthStencil.depth;
    else
      value.stencil = given->clearValue.depthStencil.stencil;
  }

  VkRenderingFlags flags_;
  RenderPass pass_;
  RenderPassInstance instance_;
};

}  // namespace

void CmdBeginRenderPass(VkCommandBuffer commands, const VkRenderPassBeginInfo* info,
                        VkSubpassContents) {
  RenderPassInstance instance{
      .pass = info->renderPass,
      .subpass = info->renderPass->subpasses.data(),
      .attachments = info->framebuffer->attachments,
      .clear_values = copy_of(info->pClearValues, info->clearValueCount),
      .views_loaded = std::vector<uint32_t>(info->renderPass->cleared_aspects.size()),
      .targets = {.area = to_rect(info->renderArea), .layers = info->framebuffer->layers}};
  const auto* given = find_chained<VkRenderPassAttachmentBeginInfo>(info->pNext);
  if (given && given->attachmentCount)
    instance.attachments = copy_of(given->pAttachments, given->attachmentCount);
  commands->record([=](Execution& run) { begin_subpass(run.render_pass = instance); });
}

void CmdNextSubpass(VkCommandBuffer commands, VkSubpassContents) {
  commands->record([](Execution& run) {
    end_subpass(run.render_pass);
    ++run.render_pass.subpass;
    begin_subpass(run.render_pass);
  });
}

void CmdEndRenderPass(VkCommandBuffer commands) {
  commands->record([](Execution& run) {
    end_subpass(run.render_pass);
    run.render_pass = {};
  });
}

void CmdBeginRenderPass2(VkCommandBuffer commands, const VkRenderPassBeginInfo* info,
                         const VkSubpassBeginInfo* begin) {
  CmdBeginRenderPass(commands, info, begin->contents);
}

void CmdNextSubpass2(VkCommandBuffer commands, const VkSubpassBeginInfo* begin,
                     const VkSubpassEndInfo*) {
  CmdNextSubpass(commands, begin->contents);
}

void CmdEndRenderPass2(VkCommandBuffer commands, const VkSubpassEndInfo*) {
  CmdEndRenderPass(commands);
}

void CmdBeginRendering(VkCommandBuffer commands, const VkRenderingInfo* info) {
  commands->record([rendering = std::make_shared<DynamicRendering>(*info)](Execution& run) {
    begin_subpass(run.render_pass = rendering->instance());
  });
}

void CmdEndRendering(VkCommandBuffer commands) { CmdEndRenderPass(commands); }

void CmdClearAttachments(VkCommandBuffer commands, uint32_t count, const VkClearAttachment* clears,
                         uint32_t rect_count, const VkClearRect* rects) {
  for (const VkClearAttachment& given : std::span(clears, count)) {
    commands->record([given, all = copy_of(rects, rect_count)](Execution& run) {
      const Subpass& subpass = *run.render_pass.subpass;
      uint32_t number = subpass.depth_stencil;
      if (given.aspectMask & VK_IMAGE_ASPECT_COLOR_BIT)
        number = given.colorAttachment < subpass.colors.size()
                     ? subpass.colors[given.colorAttachment]
                     : VK_ATTACHMENT_UNUSED;
      if (run.skips_work || number == VK_ATTACHMENT_UNUSED) return;
      for (const VkClearRect& rect : all)
        clear(
            *run.render_pass.attachments[number], given.aspectMask, given.clearValue,
            boxes_of(to_rect(rect.rect), subpass.view_mask, rect.baseArrayLayer, rect.layerCount));
    });
  }
}

}  // namespace caprock::vk
