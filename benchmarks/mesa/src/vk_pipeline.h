/* Creates a Vulkan pipeline that holds exactly one shader. */
#ifndef PEERS_VK_PIPELINE_H
#define PEERS_VK_PIPELINE_H

#include <vulkan/vulkan_core.h>

struct lone_shader {
  VkShaderStageFlagBits stage;
  VkShaderModule module;
  const char* entry;
  VkPipelineLayout layout;
  uint32_t subgroup_size; /* 0 leaves the choice to the driver */
};

/* *elapsed_ns covers the vkCreate*Pipelines call and nothing else. */
VkResult create_pipeline(VkDevice device, const struct lone_shader* shader,
                         VkPipelineCreateFlags flags, VkPipelineCache cache, VkPipeline* pipeline,
                         uint64_t* elapsed_ns);

#endif
