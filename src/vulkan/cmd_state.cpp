// Commands that bind objects and set dynamic state.

#include "vulkan/command_buffer.h"
#include "vulkan/descriptors.h"
#include "vulkan/memory.h"
#include "vulkan/pipeline.h"

namespace caprock::vk {
namespace {

using sim::DynamicState;

template <class Value>
void set(VkCommandBuffer commands, Value DynamicState::*member, const Value& value) {
  commands->record([=](Execution& run) { run.dynamic.*member = value; });
}

void set_stencil(VkCommandBuffer commands, std::array<uint32_t, 2> DynamicState::*member,
                 VkStencilFaceFlags faces, uint32_t value) {
  commands->record([=](Execution& run) {
    if (faces & VK_STENCIL_FACE_FRONT_BIT) (run.dynamic.*member)[0] = value;
    if (faces & VK_STENCIL_FACE_BACK_BIT) (run.dynamic.*member)[1] = value;
  });
}

}  // namespace

void CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
  commands->record([=](Execution& run) {
    run.at(point).pipeline = pipeline;
    // A program may go on with a pipeline that it failed to create.
    if (pipeline && pipeline->vertex) pipeline->state.apply_to(run.dynamic);
  });
}

void CmdBindDescriptorSets(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout,
                           uint32_t first, uint32_t count, const VkDescriptorSet* sets, uint32_t,
                           const uint32_t* offsets) {
  for (uint32_t i = 0; i < count; ++i) {
    if (!sets[i]) continue;
    const BoundSet bound{sets[i], copy_of(offsets, sets[i]->contents->dynamic_offsets)};
    offsets += bound.dynamic_offsets.size();
    commands->record([=](Execution& run) { run.at(point).sets.at(first + i) = bound; });
  }
}

void CmdPushConstants(VkCommandBuffer commands, VkPipelineLayout, VkShaderStageFlags stages,
                      uint32_t offset, uint32_t size, const void* values) {
  if (offset > kMaxPushConstantBytes || size > kMaxPushConstantBytes - offset) return;
  commands->record([=, bytes = copy_of(static_cast<const uint8_t*>(values), size)](Execution& run) {
    if (stages & VK_SHADER_STAGE_ALL_GRAPHICS)
      std::ranges::copy(bytes, run.graphics.push_constants.begin() + offset);
    if (stages & VK_SHADER_STAGE_COMPUTE_BIT)
      std::ranges::copy(bytes, run.compute.push_constants.begin() + offset);
  });
}

void CmdBindVertexBuffers(VkCommandBuffer commands, uint32_t first, uint32_t count,
                          const VkBuffer* buffers, const VkDeviceSize* offsets) {
  for (uint32_t i = 0; i < count; ++i) {
    const sim::BufferView range = buffers[i] ? buffers[i]->range(offsets[i]) : sim::BufferView{};
    commands->record([=](Execution& run) { run.vertex_buffers.at(first + i) = range.bytes; });
  }
}

void CmdBindIndexBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                        VkIndexType type) {
  commands->record([=](Execution& run) {
    run.indices = buffer->range(offset).bytes;
    run.index_bytes = type == VK_INDEX_TYPE_UINT32 ? 4 : type == VK_INDEX_TYPE_UINT16 ? 2 : 1;
  });
}

void CmdSetViewport(VkCommandBuffer commands, uint32_t first, uint32_t count,
                    const VkViewport* viewports) {
  for (uint32_t i = 0; i < count; ++i)
    commands->record([=, viewport = to_viewport(viewports[i])](Execution& run) {
      run.dynamic.viewports.at(first + i) = viewport;
    });
}

void CmdSetScissor(VkCommandBuffer commands, uint32_t first, uint32_t count,
                   const VkRect2D* scissors) {
  for (uint32_t i = 0; i < count; ++i)
    commands->record([=, scissor = to_rect(scissors[i])](Execution& run) {
      run.dynamic.scissors.at(first + i) = scissor;
    });
}

void CmdSetLineWidth(VkCommandBuffer commands, float width) {
  set(commands, &DynamicState::line_width, width);
}

void CmdSetLineStippleEXT(VkCommandBuffer commands, uint32_t factor, uint16_t pattern) {
  set(commands, &DynamicState::line_stipple, {factor, pattern});
}

void CmdSetDepthBias(VkCommandBuffer commands, float constant, float clamp, float slope) {
  set(commands, &DynamicState::depth_bias, {constant, clamp, slope});
}

void CmdSetBlendConstants(VkCommandBuffer commands, const float color[4]) {
  set(commands, &DynamicState::blend_constants, {color[0], color[1], color[2], color[3]});
}

void CmdSetDepthBounds(VkCommandBuffer commands, float low, float high) {
  set(commands, &DynamicState::depth_bounds, {low, high});
}

void CmdSetStencilCompareMask(VkCommandBuffer commands, VkStencilFaceFlags faces, uint32_t mask) {
  set_stencil(commands, &DynamicState::stencil_compare_mask, faces, mask);
}

void CmdSetStencilWriteMask(VkCommandBuffer commands, VkStencilFaceFlags faces, uint32_t mask) {
  set_stencil(commands, &DynamicState::stencil_write_mask, faces, mask);
}

void CmdSetStencilReference(VkCommandBuffer commands, VkStencilFaceFlags faces, uint32_t value) {
  set_stencil(commands, &DynamicState::stencil_reference, faces, value);
}

void CmdBeginConditionalRenderingEXT(VkCommandBuffer commands,
                                     const VkConditionalRenderingBeginInfoEXT* info) {
  commands->record([given = *info](Execution& run) {
    const bool is_zero = given.buffer->read<uint32_t>(given.offset) == 0;
    run.skips_work = given.flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT ? !is_zero : is_zero;
  });
}

void CmdEndConditionalRenderingEXT(VkCommandBuffer commands) {
  commands->record([](Execution& run) { run.skips_work = false; });
}

}  // namespace caprock::vk
