#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "vulkan/tests/client.h"

namespace caprock::vk::test {

inline constexpr uint32_t kSceneSize = 48;

struct Vertex {
  std::array<float, 4> position;
  std::array<float, 4> color;
};

// One render pass with one pipeline. The defaults draw three overlapping triangles.
struct Scene {
  Scene();

  // Each has `color` in and `result` out; the vertex shader has `position` too, and has set
  // gl_Position and `result` before its statements.
  std::string vertex_declarations;
  std::string vertex_statements;
  std::string fragment_declarations;
  std::string fragment_statements = "result = color;";
  std::string interpolation;

  std::vector<Vertex> vertices;
  uint32_t color_divisor = 0;  // Other than 0, colours step by instance.
  std::vector<Binding> bindings;

  VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
  uint32_t layers = 1;
  uint32_t view_mask = 0;
  std::vector<VkViewport> viewports = {{0, 0, kSceneSize, kSceneSize, 0, 1}};
  VkRect2D scissor = {{0, 0}, {kSceneSize, kSceneSize}};
  VkPipelineInputAssemblyStateCreateInfo assembly;
  VkPipelineRasterizationStateCreateInfo raster;
  VkPipelineRasterizationLineStateCreateInfoEXT lines;
  VkPipelineRasterizationProvokingVertexStateCreateInfoEXT provoking;
  VkPipelineMultisampleStateCreateInfo multisample;
  VkPipelineDepthStencilStateCreateInfo depth_stencil;
  VkPipelineColorBlendAttachmentState attachment;
  VkPipelineColorBlendStateCreateInfo blend;
  std::vector<VkDynamicState> dynamic;

  // The pipeline is linked from four libraries, and there is no render pass object.
  bool is_assembled_late = false;
  // The body of a second subpass's fragment shader, which reads the first one's colours as `first`.
  std::string second_pass;
  // In place of one draw of all the vertices.
  std::function<void(Client&, const BoundResources&)> draw;
  // Pixels that may differ between two drivers, where Vulkan lets their edges differ.
  uint32_t stray_pixels = 4;
};

struct Picture {
  std::vector<uint8_t> colors;
  std::vector<uint8_t> depths;  // Unless they have several samples and are not resolved.
  std::vector<uint8_t> stencils;
  std::vector<Binding> bindings;
};

Picture render(Client& client, const Scene& scene);

}  // namespace caprock::vk::test
