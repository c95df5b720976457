#pragma once

#include <optional>
#include <vector>

#include "vulkan/graphics_state.h"
#include "vulkan/shader.h"

namespace caprock::vk {

struct Pipeline {
  std::optional<Shader> vertex;
  std::optional<Shader> fragment;
  std::optional<Shader> compute;
  GraphicsState state;

  std::vector<const Shader*> shaders() const;
};

}  // namespace caprock::vk

struct VkPipeline_T : caprock::vk::Pipeline {};
