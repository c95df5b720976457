#include "vk_pipeline.h"

#include "protocol.h"

enum { COLOR_TARGETS = 8 };

static VkResult create_compute(VkDevice device, const VkPipelineShaderStageCreateInfo* stage,
                               VkPipelineLayout layout, VkPipelineCreateFlags flags,
                               VkPipelineCache cache, VkPipeline* pipeline, uint64_t* elapsed_ns) {
  const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = flags,
      .stage = *stage,
      .layout = layout,
  };
  const uint64_t start = now_ns();
  const VkResult result = vkCreateComputePipelines(device, cache, 1, &info, NULL, pipeline);
  *elapsed_ns = now_ns() - start;
  return result;
}

/* A fragment library carries the output state too (one sample, no blending), so
 * the compiler emits no code for state that is only known at draw time. */
static VkResult create_library(VkDevice device, const VkPipelineShaderStageCreateInfo* stage,
                               VkPipelineLayout layout, VkPipelineCreateFlags flags,
                               VkPipelineCache cache, VkPipeline* pipeline, uint64_t* elapsed_ns) {
  VkFormat formats[COLOR_TARGETS];
  VkPipelineColorBlendAttachmentState targets[COLOR_TARGETS];
  for (int i = 0; i < COLOR_TARGETS; i++) {
    formats[i] = VK_FORMAT_R32G32B32A32_SFLOAT;
    targets[i] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf};
  }
  VkPipelineRenderingCreateInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .colorAttachmentCount = COLOR_TARGETS,
      .pColorAttachmentFormats = formats,
      .depthAttachmentFormat = VK_FORMAT_D32_SFLOAT,
  };
  const VkGraphicsPipelineLibraryCreateInfoEXT library = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
      .pNext = &rendering,
      .flags = stage->stage == VK_SHADER_STAGE_VERTEX_BIT
                   ? VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
                   : VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
                         VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
  };
  const VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = &library,
      .flags = flags | VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
      .stageCount = 1,
      .pStages = stage,
      .layout = layout,
      .pViewportState =
          &(VkPipelineViewportStateCreateInfo){
              .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
              .viewportCount = 1,
              .pViewports = &(VkViewport){.width = 64, .height = 64, .maxDepth = 1},
              .scissorCount = 1,
              .pScissors = &(VkRect2D){.extent = {64, 64}},
          },
      .pRasterizationState =
          &(VkPipelineRasterizationStateCreateInfo){
              .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
              .lineWidth = 1,
          },
      .pMultisampleState =
          &(VkPipelineMultisampleStateCreateInfo){
              .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
              .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
          },
      .pDepthStencilState =
          &(VkPipelineDepthStencilStateCreateInfo){
              .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
          },
      .pColorBlendState =
          &(VkPipelineColorBlendStateCreateInfo){
              .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
              .attachmentCount = COLOR_TARGETS,
              .pAttachments = targets,
          },
  };
  const uint64_t start = now_ns();
  const VkResult result = vkCreateGraphicsPipelines(device, cache, 1, &info, NULL, pipeline);
  *elapsed_ns = now_ns() - start;
  return result;
}

VkResult create_pipeline(VkDevice device, const struct lone_shader* shader,
                         VkPipelineCreateFlags flags, VkPipelineCache cache, VkPipeline* pipeline,
                         uint64_t* elapsed_ns) {
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo width = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = shader->subgroup_size,
  };
  const VkPipelineShaderStageCreateInfo stage = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .pNext = shader->subgroup_size ? &width : NULL,
      .stage = shader->stage,
      .module = shader->module,
      .pName = shader->entry,
  };
  return (shader->stage == VK_SHADER_STAGE_COMPUTE_BIT ? create_compute : create_library)(
      device, &stage, shader->layout, flags, cache, pipeline, elapsed_ns);
}
