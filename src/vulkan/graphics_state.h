#pragma once

#include <vector>

#include "sim/raster/state.h"
#include "vulkan/object.h"

namespace caprock::vk {

struct Subpass;

// A graphics pipeline without its shaders.
struct GraphicsState {
  // Binding the pipeline replaces the values that it does not leave to commands.
  void apply_to(sim::DynamicState& current) const;

  sim::FixedState fixed;
  sim::DynamicState values;
  std::vector<VkDynamicState> dynamic;
  bool shades_samples = false;
};

GraphicsState graphics_state_of(const VkGraphicsPipelineCreateInfo& info, const Subpass& subpass);

sim::Viewport to_viewport(const VkViewport& viewport);
sim::Rect to_rect(const VkRect2D& rect);

}  // namespace caprock::vk
