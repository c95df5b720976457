// Copies, fills, blits, resolves and clears outside a render pass.

#include <cstring>

#include "sim/transfer.h"
#include "util/bits.h"
#include "vulkan/command_buffer.h"
#include "vulkan/image.h"
#include "vulkan/memory.h"

namespace caprock::vk {
namespace {

// Part of one level of a plane as it is stored: in blocks, for a compressed format.
struct Region {
  Region(const Image& owner, VkImageAspectFlags aspect, const VkImageSubresourceLayers& layers,
         VkOffset3D offset)
      : image(owner),
        level(layers.mipLevel),
        block(owner.format().blocks ? sim::kBlockSize : 1),
        view(owner.slices(block > 1 ? Image::kBlocks : Image::plane_of(aspect), level)),
        origin{offset.x / static_cast<int32_t>(block), offset.y / static_cast<int32_t>(block),
               offset.z + static_cast<int32_t>(layers.baseArrayLayer)} {}

  sim::Extent extent_of(VkExtent3D texels, uint32_t layers) const {
    return {div_round_up(texels.width, block), div_round_up(texels.height, block),
            std::max(texels.depth, layers)};
  }

  void write(const sim::Extent& extent, const sim::ImageView& source,
             const sim::Offset& from) const {
    sim::copy(view, {origin, extent}, source, from);
    if (const sim::BlockFormat* blocks = image.format().blocks)
      sim::decompress(*blocks, image.slices(Image::kTexels, level), view, {origin, extent});
  }

  const Image& image;
  uint32_t level;
  uint32_t block;
  sim::ImageView view;
  sim::Offset origin;
};

// The buffer's side of a copy, as an image of the same format.
sim::ImageView buffer_side(const Buffer& buffer, const VkBufferImageCopy& copy,
                           const Region& region) {
  const sim::Extent extent = region.extent_of(copy.imageExtent, copy.imageSubresource.layerCount);
  const sim::Extent pitch = region.extent_of({copy.bufferRowLength, copy.bufferImageHeight}, 1);
  const std::span<uint8_t> bytes = buffer.range(copy.bufferOffset).bytes;
  const size_t texel = region.view.format->bytes;
  sim::ImageLevel level{.data = bytes.data(), .extent = {extent[0], extent[1], 1}};
  level.row_pitch = std::max(pitch[0], extent[0]) * texel;
  level.slice_pitch = std::max(pitch[1], extent[1]) * level.row_pitch;
  const size_t needed =
      (extent[2] - 1) * level.slice_pitch + (extent[1] - 1) * level.row_pitch + extent[0] * texel;
  if (needed > bytes.size())
    fail_bad_input("a copy needs {} bytes of a buffer that has {}", needed, bytes.size());
  return {.arrayed = true, .format = region.view.format, .layers = extent[2], .levels = {level}};
}

sim::Extent extent_of(const sim::ImageView& slices) {
  return {slices.levels[0].extent[0], slices.levels[0].extent[1], slices.layers};
}

void copy_aspect(const Image& source, const Image& destination, VkImageAspectFlags aspect,
                 const VkImageCopy& copy) {
  const Region from(source, aspect, copy.srcSubresource, copy.srcOffset);
  const Region to(destination, aspect, copy.dstSubresource, copy.dstOffset);
  to.write(from.extent_of(copy.extent, copy.srcSubresource.layerCount), from.view, from.origin);
}

sim::Corners corners_of(const VkOffset3D (&offsets)[2]) {
  return {{{offsets[0].x, offsets[0].y, offsets[0].z}, {offsets[1].x, offsets[1].y, offsets[1].z}}};
}

void blit_aspect(const Image& source, const Image& destination, VkImageAspectFlags aspect,
                 const VkImageBlit& blit, VkFilter filter) {
  sim::ImageView from = source.view(Image::plane_of(aspect), blit.srcSubresource);
  if (source.format().blocks && source.format().blocks->is_opaque)
    from.swizzle[3] = sim::Swizzle::one;
  sim::blit(destination.view(Image::plane_of(aspect), blit.dstSubresource),
            corners_of(blit.dstOffsets), from, corners_of(blit.srcOffsets),
            static_cast<sim::Filter>(filter));
}

void record_clears(VkCommandBuffer commands, VkImage image, const VkClearValue& value,
                   std::span<const VkImageSubresourceRange> ranges) {
  for (const VkImageSubresourceRange& given : ranges) {
    commands->record([=, range = image->resolve(given)](Execution&) {
      for (const unsigned bit : set_bits(range.aspectMask)) {
        for (uint32_t i = 0; i < range.levelCount; ++i) {
          const sim::ImageView view =
              image->slices(Image::plane_of(1U << bit), range.baseMipLevel + i);
          sim::Box box{{0, 0, static_cast<int32_t>(range.baseArrayLayer)}, extent_of(view)};
          if (!image->is_volume()) box.extent[2] = range.layerCount;
          sim::fill(view, box, clear_texel(value, 1U << bit));
        }
      }
    });
  }
}

void copy_bytes(std::span<uint8_t> destination, std::span<const uint8_t> source) {
  std::memmove(destination.data(), source.data(), std::min(destination.size(), source.size()));
}

}  // namespace

void CmdCopyBuffer(VkCommandBuffer commands, VkBuffer source, VkBuffer destination, uint32_t count,
                   const VkBufferCopy* copies) {
  for (const VkBufferCopy& copy : std::span(copies, count))
    commands->record([=](Execution&) {
      copy_bytes(destination->range(copy.dstOffset, copy.size).bytes,
                 source->range(copy.srcOffset).bytes);
    });
}

void CmdUpdateBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                     VkDeviceSize size, const void* data) {
  commands->record([=, bytes = copy_of(static_cast<const uint8_t*>(data), size)](Execution&) {
    copy_bytes(buffer->range(offset).bytes, bytes);
  });
}

void CmdFillBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                   VkDeviceSize size, uint32_t word) {
  commands->record([=](Execution&) {
    const std::span<uint8_t> bytes = buffer->range(offset, size).bytes;
    std::fill_n(reinterpret_cast<uint32_t*>(bytes.data()), bytes.size() / sizeof word, word);
  });
}

void CmdCopyBufferToImage(VkCommandBuffer commands, VkBuffer buffer, VkImage image, VkImageLayout,
                          uint32_t count, const VkBufferImageCopy* copies) {
  for (const VkBufferImageCopy& copy : std::span(copies, count))
    commands->record([=](Execution&) {
      const Region to(*image, copy.imageSubresource.aspectMask, copy.imageSubresource,
                      copy.imageOffset);
      const sim::ImageView from = buffer_side(*buffer, copy, to);
      to.write(extent_of(from), from, {});
    });
}

void CmdCopyImageToBuffer(VkCommandBuffer commands, VkImage image, VkImageLayout, VkBuffer buffer,
                          uint32_t count, const VkBufferImageCopy* copies) {
  for (const VkBufferImageCopy& copy : std::span(copies, count))
    commands->record([=](Execution&) {
      const Region from(*image, copy.imageSubresource.aspectMask, copy.imageSubresource,
                        copy.imageOffset);
      const sim::ImageView to = buffer_side(*buffer, copy, from);
      sim::copy(to, {{}, extent_of(to)}, from.view, from.origin);
    });
}

void CmdCopyImage(VkCommandBuffer commands, VkImage source, VkImageLayout, VkImage destination,
                  VkImageLayout, uint32_t count, const VkImageCopy* copies) {
  for (const VkImageCopy& copy : std::span(copies, count))
    for (const unsigned bit : set_bits(copy.srcSubresource.aspectMask))
      commands->record([=](Execution&) { copy_aspect(*source, *destination, 1U << bit, copy); });
}

void CmdBlitImage(VkCommandBuffer commands, VkImage source, VkImageLayout, VkImage destination,
                  VkImageLayout, uint32_t count, const VkImageBlit* blits, VkFilter filter) {
  for (const VkImageBlit& blit : std::span(blits, count))
    for (const unsigned bit : set_bits(blit.srcSubresource.aspectMask))
      commands->record(
          [=](Execution&) { blit_aspect(*source, *destination, 1U << bit, blit, filter); });
}

void CmdResolveImage(VkCommandBuffer commands, VkImage source, VkImageLayout, VkImage destination,
                     VkImageLayout, uint32_t count, const VkImageResolve* resolves) {
  for (const VkImageResolve& given : std::span(resolves, count))
    commands->record([=](Execution&) {
      const Region from(*source, VK_IMAGE_ASPECT_COLOR_BIT, given.srcSubresource, given.srcOffset);
      const Region to(*destination, VK_IMAGE_ASPECT_COLOR_BIT, given.dstSubresource,
                      given.dstOffset);
      sim::resolve(to.view,
                   {to.origin, to.extent_of(given.extent, given.srcSubresource.layerCount)},
                   from.view, from.origin, true);
    });
}

void CmdClearColorImage(VkCommandBuffer commands, VkImage image, VkImageLayout,
                        const VkClearColorValue* color, uint32_t count,
                        const VkImageSubresourceRange* ranges) {
  record_clears(commands, image, {.color = *color}, {ranges, count});
}

void CmdClearDepthStencilImage(VkCommandBuffer commands, VkImage image, VkImageLayout,
                               const VkClearDepthStencilValue* value, uint32_t count,
                               const VkImageSubresourceRange* ranges) {
  record_clears(commands, image, {.depthStencil = *value}, {ranges, count});
}

}  // namespace caprock::vk
