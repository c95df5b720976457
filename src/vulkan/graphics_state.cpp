#include "vulkan/graphics_state.h"

#include <bit>

#include "util/diagnostic.h"
#include "vulkan/render_pass.h"

namespace caprock::vk {
namespace {

bool is_dynamic(const GraphicsState& state, VkDynamicState which) {
  return std::ranges::find(state.dynamic, which) != state.dynamic.end();
}

void read_vertex_input(const VkPipelineVertexInputStateCreateInfo& info, sim::InputState& input) {
  for (const auto& binding :
       std::span(info.pVertexBindingDescriptions, info.vertexBindingDescriptionCount))
    input.bindings.at(binding.binding) = {binding.stride,
                                          binding.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE};
  if (const auto* more = find_chained<VkPipelineVertexInputDivisorStateCreateInfoEXT>(info.pNext))
    for (const auto& given :
         std::span(more->pVertexBindingDivisors, more->vertexBindingDivisorCount))
      input.bindings.at(given.binding).divisor = given.divisor;

  for (const auto& attribute :
       std::span(info.pVertexAttributeDescriptions, info.vertexAttributeDescriptionCount)) {
    const sim::FormatInfo* format = sim::find_format(static_cast<sim::Format>(attribute.format));
    if (!format || attribute.location >= kMaxVertexAttributes ||
        attribute.binding >= sim::kMaxVertexBindings)
      fail_unsupported("vertex attribute {} with format {} is not supported", attribute.location,
                       static_cast<int>(attribute.format));
    input.attributes.push_back({attribute.location, attribute.binding, attribute.offset, format});
  }
}

void read_assembly(const VkPipelineInputAssemblyStateCreateInfo& info, sim::InputState& input) {
  if (info.topology > VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN)
    fail_unsupported("topologies for geometry and tessellation shaders are not supported");
  input.topology = static_cast<sim::Topology>(info.topology);
  input.primitive_restart = info.primitiveRestartEnable;
}

void read_rasterization(const VkPipelineRasterizationStateCreateInfo& info, GraphicsState& state) {
  sim::RasterState& raster = state.fixed.raster;
  raster = {.discards = info.rasterizerDiscardEnable != 0,
            .clips_depth = !info.depthClampEnable,
            .clamps_depth = info.depthClampEnable != 0,
            .polygon_mode = static_cast<sim::PolygonMode>(info.polygonMode),
            .culls_front = (info.cullMode & VK_CULL_MODE_FRONT_BIT) != 0,
            .culls_back = (info.cullMode & VK_CULL_MODE_BACK_BIT) != 0,
            .front_is_clockwise = info.frontFace == VK_FRONT_FACE_CLOCKWISE,
            .biases_depth = info.depthBiasEnable != 0};
  state.values.line_width = info.lineWidth;
  state.values.depth_bias = {info.depthBiasConstantFactor, info.depthBiasClamp,
                             info.depthBiasSlopeFactor};

  const void* chain = info.pNext;
  if (const auto* clip = find_chained<VkPipelineRasterizationDepthClipStateCreateInfoEXT>(chain))
    raster.clips_depth = clip->depthClipEnable;
  if (const auto* first =
          find_chained<VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>(chain))
    state.fixed.input.last_vertex_provokes =
        first->provokingVertexMode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
  if (const auto* lines = find_chained<VkPipelineRasterizationLineStateCreateInfoEXT>(chain)) {
    const VkLineRasterizationModeEXT mode = lines->lineRasterizationMode;
    raster.rectangular_lines = mode == VK_LINE_RASTERIZATION_MODE_RECTANGULAR_EXT;
    raster.lines_ignore_samples = mode == VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT;
    raster.stipples_lines = lines->stippledLineEnable;
    state.values.line_stipple = {lines->lineStippleFactor, lines->lineStipplePattern};
  }
}

void read_viewports(const VkPipelineViewportStateCreateInfo& info, GraphicsState& state) {
  for (uint32_t i = 0; !is_dynamic(state, VK_DYNAMIC_STATE_VIEWPORT) && i < info.viewportCount; ++i)
    state.values.viewports.at(i) = to_viewport(info.pViewports[i]);
  for (uint32_t i = 0; !is_dynamic(state, VK_DYNAMIC_STATE_SCISSOR) && i < info.scissorCount; ++i)
    state.values.scissors.at(i) = to_rect(info.pScissors[i]);
}

void read_multisample(const VkPipelineMultisampleStateCreateInfo& info, GraphicsState& state) {
  const uint32_t samples = info.rasterizationSamples;
  if (samples > sim::kMaxSamples) fail_unsupported("{} samples are not supported", samples);
  state.fixed.multisample = {.samples = samples,
                             .mask = info.pSampleMask ? info.pSampleMask[0] : ~0U,
                             .alpha_to_coverage = info.alphaToCoverageEnable != 0,
                             .alpha_to_one = info.alphaToOneEnable != 0};
  state.shades_samples =
      info.sampleShadingEnable && info.minSampleShading * static_cast<float>(samples) > 1;
}

void read_depth_stencil(const VkPipelineDepthStencilStateCreateInfo& info, GraphicsState& state) {
  state.fixed.depth_stencil = {.tests_depth = info.depthTestEnable != 0,
                               .writes_depth = info.depthWriteEnable != 0,
                               .depth_compare = static_cast<sim::CompareOp>(info.depthCompareOp),
                               .tests_bounds = info.depthBoundsTestEnable != 0,
                               .tests_stencil = info.stencilTestEnable != 0};
  state.values.depth_bounds = {info.minDepthBounds, info.maxDepthBounds};
  for (const unsigned face : {0, 1}) {
    const VkStencilOpState& given = face ? info.back : info.front;
    state.fixed.depth_stencil.stencil[face] = {static_cast<sim::StencilOp>(given.failOp),
                                               static_cast<sim::StencilOp>(given.passOp),
                                               static_cast<sim::StencilOp>(given.depthFailOp),
                                               static_cast<sim::CompareOp>(given.compareOp)};
    state.values.stencil_compare_mask[face] = given.compareMask;
    state.values.stencil_write_mask[face] = given.writeMask;
    state.values.stencil_reference[face] = given.reference;
  }
}

sim::BlendEquation equation_of(VkBlendFactor source, VkBlendFactor destination, VkBlendOp op) {
  return {static_cast<sim::BlendFactor>(source), static_cast<sim::BlendFactor>(destination),
          static_cast<sim::BlendOp>(op)};
}

void read_blend(const VkPipelineColorBlendStateCreateInfo& info, GraphicsState& state) {
  if (info.logicOpEnable) state.fixed.blend.logic_op = info.logicOp;
  state.values.blend_constants = std::to_array(info.blendConstants);
  for (uint32_t i = 0; i < info.attachmentCount; ++i) {
    const VkPipelineColorBlendAttachmentState& given = info.pAttachments[i];
    state.fixed.blend.attachments.at(i) = {
        given.blendEnable != 0,
        equation_of(given.srcColorBlendFactor, given.dstColorBlendFactor, given.colorBlendOp),
        equation_of(given.srcAlphaBlendFactor, given.dstAlphaBlendFactor, given.alphaBlendOp),
        static_cast<uint8_t>(given.colorWriteMask & 0xf)};
  }
}

}  // namespace

sim::Viewport to_viewport(const VkViewport& viewport) {
  return std::bit_cast<sim::Viewport>(viewport);
}

sim::Rect to_rect(const VkRect2D& rect) {
  const auto end = [](int64_t start, uint32_t size) {
    return static_cast<int32_t>(std::min<int64_t>(start + size, sim::kMaxFramebufferSize));
  };
  return {rect.offset.x, rect.offset.y, end(rect.offset.x, rect.extent.width),
          end(rect.offset.y, rect.extent.height)};
}

void GraphicsState::apply_to(sim::DynamicState& current) const {
  const auto take = [&](VkDynamicState which, auto member) {
    if (!is_dynamic(*this, which)) current.*member = values.*member;
  };
  take(VK_DYNAMIC_STATE_VIEWPORT, &sim::DynamicState::viewports);
  take(VK_DYNAMIC_STATE_SCISSOR, &sim::DynamicState::scissors);
  take(VK_DYNAMIC_STATE_LINE_WIDTH, &sim::DynamicState::line_width);
  take(VK_DYNAMIC_STATE_LINE_STIPPLE_EXT, &sim::DynamicState::line_stipple);
  take(VK_DYNAMIC_STATE_DEPTH_BIAS, &sim::DynamicState::depth_bias);
  take(VK_DYNAMIC_STATE_BLEND_CONSTANTS, &sim::DynamicState::blend_constants);
  take(VK_DYNAMIC_STATE_DEPTH_BOUNDS, &sim::DynamicState::depth_bounds);
  take(VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, &sim::DynamicState::stencil_compare_mask);
  take(VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, &sim::DynamicState::stencil_write_mask);
  take(VK_DYNAMIC_STATE_STENCIL_REFERENCE, &sim::DynamicState::stencil_reference);
}

// Pointers to state that the pipeline cannot use may be anything.
GraphicsState graphics_state_of(const VkGraphicsPipelineCreateInfo& info, const Subpass& subpass) {
  GraphicsState state;
  if (const VkPipelineDynamicStateCreateInfo* dynamic = info.pDynamicState)
    state.dynamic = copy_of(dynamic->pDynamicStates, dynamic->dynamicStateCount);
  read_vertex_input(*info.pVertexInputState, state.fixed.input);
  read_assembly(*info.pInputAssemblyState, state.fixed.input);
  read_rasterization(*info.pRasterizationState, state);
  if (state.fixed.raster.discards) return state;

  read_viewports(*info.pViewportState, state);
  read_multisample(*info.pMultisampleState, state);
  if (subpass.depth_stencil != VK_ATTACHMENT_UNUSED && info.pDepthStencilState)
    read_depth_stencil(*info.pDepthStencilState, state);
  const auto is_used = [](uint32_t attachment) { return attachment != VK_ATTACHMENT_UNUSED; };
  if (std::ranges::any_of(subpass.colors, is_used) && info.pColorBlendState)
    read_blend(*info.pColorBlendState, state);
  return state;
}

}  // namespace caprock::vk
