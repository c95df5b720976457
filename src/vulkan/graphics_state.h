#pragma once

#include <vector>

#include "sim/raster/state.h"
#include "vulkan/object.h"

namespace caprock::vk {

using PipelineParts = VkGraphicsPipelineLibraryFlagsEXT;
inline constexpr PipelineParts kVertexInput =
    VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
inline constexpr PipelineParts kVertexShader =
    VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
inline constexpr PipelineParts kFragmentShader =
    VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
inline constexpr PipelineParts kFragmentOutput =
    VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
inline constexpr PipelineParts kAllParts =
    kVertexInput | kVertexShader | kFragmentShader | kFragmentOutput;

// A graphics pipeline, or some parts of one, without its shaders.
struct GraphicsState {
  void add(const GraphicsState& library);
  // After the libraries, since they decide what of `info` is valid.
  void add(const VkGraphicsPipelineCreateInfo& info, PipelineParts given);

  // Binding the pipeline replaces the values that it does not leave to commands.
  void apply_to(sim::DynamicState& current) const;

  PipelineParts parts = 0;
  sim::FixedState fixed;
  sim::DynamicState values;
  std::vector<VkDynamicState> dynamic;
  bool shades_samples = false;
};

uint32_t view_mask_of(const VkGraphicsPipelineCreateInfo& info);

sim::Viewport to_viewport(const VkViewport& viewport);
sim::Rect to_rect(const VkRect2D& rect);

}  // namespace caprock::vk
