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
  for (const sim::Box& box : boxes) {
    if (view.color && aspects & VK_IMAGE_ASPECT_COLOR_BIT)
      sim::fill(*view.color, box, clear_texel(value, VK_IMAGE_ASPECT_COLOR_BIT));
    if (view.depth && aspects & VK_IMAGE_ASPECT_DEPTH_BIT)
      sim::fill(*view.depth, box, clear_texel(value, VK_IMAGE_ASPECT_DEPTH_BIT));
    if (view.stencil && aspects & VK_IMAGE_ASPECT_STENCIL_BIT)
      sim::fill(*view.stencil, box, clear_texel(value, VK_IMAGE_ASPECT_STENCIL_BIT));
  }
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

const sim::ImageView* or_null(const std::optional<sim::ImageView>& view) {
  return view ? &*view : nullptr;
}

void begin_subpass(RenderPassInstance& instance) {
  const Subpass& subpass = *instance.subpass;
  sim::RenderTargets& targets = instance.targets;
  targets = {.area = targets.area, .layers = targets.layers};
  for (const uint32_t number : subpass.inputs) load(instance, number);
  for (const uint32_t number : subpass.resolves) load(instance, number);
  for (size_t i = 0; i < subpass.colors.size(); ++i)
    if (const ImageView* view = load(instance, subpass.colors[i]))
      targets.colors.at(i) = or_null(view->color);
  if (const ImageView* view = load(instance, subpass.depth_stencil)) {
    targets.depth = or_null(view->depth);
    targets.stencil = or_null(view->stencil);
  }
}

void end_subpass(RenderPassInstance& instance) {
  const Subpass& subpass = *instance.subpass;
  const sim::RenderTargets& targets = instance.targets;
  for (size_t i = 0; i < subpass.resolves.size(); ++i) {
    if (subpass.resolves[i] == VK_ATTACHMENT_UNUSED || !targets.colors[i]) continue;
    for (const sim::Box& box : boxes_of(targets.area, subpass.view_mask, 0, targets.layers))
      sim::resolve(*instance.attachments[subpass.resolves[i]]->color, box, *targets.colors[i],
                   box.origin);
  }
}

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
