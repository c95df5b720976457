#pragma once

#include <memory>
#include <vector>

#include "vulkan/graphics_state.h"
#include "vulkan/shader.h"

namespace caprock::vk {

// Stages are compiled apart, so a pipeline shares those of its libraries.
struct Pipeline {
  std::shared_ptr<const Shader> vertex;
  std::shared_ptr<const Shader> fragment;
  std::shared_ptr<const Shader> compute;
  GraphicsState state;

  std::vector<const Shader*> shaders() const;
};

}  // namespace caprock::vk

struct VkPipeline_T : caprock::vk::Pipeline {};
