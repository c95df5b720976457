#include "vulkan/graphics_state.h"

#include <bit>

#include "util/diagnostic.h"
#include "vulkan/render_pass.h"

namespace caprock::vk {
namespace {

using sim::DynamicState;

struct DynamicValue {
  VkDynamicState name;
  PipelineParts part;
  void (*copy)(DynamicState& to, const DynamicState& from);
};

template <auto member>
void copy(DynamicState& to, const DynamicState& from) {
  to.*member = from.*member;
}

constexpr DynamicValue kDynamicValues[] = {
    {VK_DYNAMIC_STATE_VIEWPORT, kVertexShader, copy<&DynamicState::viewports>},
    {VK_DYNAMIC_STATE_SCISSOR, kVertexShader, copy<&DynamicState::scissors>},
    {VK_DYNAMIC_STATE_LINE_WIDTH, kVertexShader, copy<&DynamicState::line_width>},
    {VK_DYNAMIC_STATE_LINE_STIPPLE_EXT, kVertexShader, copy<&DynamicState::line_stipple>},
    {VK_DYNAMIC_STATE_DEPTH_BIAS, kVertexShader, copy<&DynamicState::depth_bias>},
    {VK_DYNAMIC_STATE_DEPTH_BOUNDS, kFragmentShader, copy<&DynamicState::depth_bounds>},
    {VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, kFragmentShader,
     copy<&DynamicState::stencil_compare_mask>},
    {VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, kFragmentShader, copy<&DynamicState::stencil_write_mask>},
    {VK_DYNAMIC_STATE_STENCIL_REFERENCE, kFragmentShader, copy<&DynamicState::stencil_reference>},
    {VK_DYNAMIC_STATE_BLEND_CONSTANTS, kFragmentOutput, copy<&DynamicState::blend_constants>},
};

const Subpass* subpass_of(const VkGraphicsPipelineCreateInfo& info) {
  return info.renderPass ? &info.renderPass->subpasses.at(info.subpass) : nullptr;
}

bool has_colors(const VkGraphicsPipelineCreateInfo& info) {
  if (const Subpass* subpass = subpass_of(info))
    return std::ranges::any_of(subpass->colors,
                               [](uint32_t n) { return n != VK_ATTACHMENT_UNUSED; });
  const auto* formats = find_chained<VkPipelineRenderingCreateInfo>(info.pNext);
  return formats && formats->colorAttachmentCount;
}

// A library without the output part cannot know.
bool may_have_depth_stencil(const VkGraphicsPipelineCreateInfo& info, PipelineParts given) {
  if (const Subpass* subpass = subpass_of(info))
    return subpass->depth_stencil != VK_ATTACHMENT_UNUSED;
  const auto* formats = find_chained<VkPipelineRenderingCreateInfo>(info.pNext);
  return !(given & kFragmentOutput) ||
         (formats && (formats->depthAttachmentFormat || formats->stencilAttachmentFormat));
}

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

uint32_t view_mask_of(const VkGraphicsPipelineCreateInfo& info) {
  if (const Subpass* subpass = subpass_of(info)) return subpass->view_mask;
  const auto* rendering = find_chained<VkPipelineRenderingCreateInfo>(info.pNext);
  return rendering ? rendering->viewMask : 0;
}

void GraphicsState::add(const GraphicsState& library) {
  parts |= library.parts;
  for (const DynamicValue& value : kDynamicValues) {
    if (!(library.parts & value.part)) continue;
    value.copy(values, library.values);
    if (is_dynamic(library, value.name)) dynamic.push_back(value.name);
  }
  const bool last_provokes =
      (library.parts & kVertexShader ? library.fixed : fixed).input.last_vertex_provokes;
  if (library.parts & kVertexInput) fixed.input = library.fixed.input;
  fixed.input.last_vertex_provokes = last_provokes;
  if (library.parts & kVertexShader) fixed.raster = library.fixed.raster;
  if (library.parts & kFragmentShader) fixed.depth_stencil = library.fixed.depth_stencil;
  if (library.parts & kFragmentOutput) {
    fixed.multisample = library.fixed.multisample;
    fixed.blend = library.fixed.blend;
    shades_samples = library.shades_samples;
  }
}

// Pointers to state that the pipeline cannot use may be anything.
void GraphicsState::add(const VkGraphicsPipelineCreateInfo& info, PipelineParts given) {
  parts |= given;
  for (uint32_t i = 0; info.pDynamicState && i < info.pDynamicState->dynamicStateCount; ++i)
    for (const DynamicValue& value : kDynamicValues)
      if (value.name == info.pDynamicState->pDynamicStates[i] && given & value.part)
        dynamic.push_back(value.name);
  if (given & kVertexInput) {
    read_vertex_input(*info.pVertexInputState, fixed.input);
    read_assembly(*info.pInputAssemblyState, fixed.input);
  }
  if (given & kVertexShader) read_rasterization(*info.pRasterizationState, *this);
  if (fixed.raster.discards) return;

  if (given & kVertexShader) read_viewports(*info.pViewportState, *this);
  if (given & (kFragmentShader | kFragmentOutput) && info.pMultisampleState)
    read_multisample(*info.pMultisampleState, *this);
  if (given & kFragmentShader && may_have_depth_stencil(info, given) && info.pDepthStencilState)
    read_depth_stencil(*info.pDepthStencilState, *this);
  if (given & kFragmentOutput && has_colors(info) && info.pColorBlendState)
    read_blend(*info.pColorBlendState, *this);
}

void GraphicsState::apply_to(sim::DynamicState& current) const {
  for (const DynamicValue& value : kDynamicValues)
    if (!is_dynamic(*this, value.name)) value.copy(current, values);
}

}  // namespace caprock::vk
