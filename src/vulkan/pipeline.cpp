#include "vulkan/pipeline.h"

#include "vulkan/descriptors.h"
#include "vulkan/log.h"
#include "vulkan/pipeline_cache.h"
#include "vulkan/render_pass.h"

namespace caprock::vk {
namespace {

bool keeps_ir(VkPipelineCreateFlags flags) {
  return flags & VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
}

void build(Pipeline& pipeline, Device& device, PipelineCache* cache,
           const VkComputePipelineCreateInfo& info) {
  pipeline.compute =
      compile_shader(device, {info.stage, *info.layout, cache, keeps_ir(info.flags)});
}

void build(Pipeline& pipeline, Device& device, PipelineCache* cache,
           const VkGraphicsPipelineCreateInfo& info) {
  const Subpass& subpass = info.renderPass->subpasses[info.subpass];
  pipeline.state = graphics_state_of(info, subpass);
  const sim::FixedState& fixed = pipeline.state.fixed;
  for (const VkPipelineShaderStageCreateInfo& stage : std::span(info.pStages, info.stageCount)) {
    ShaderRequest request{stage, *info.layout, cache, keeps_ir(info.flags), subpass.view_mask};
    if (stage.stage != VK_SHADER_STAGE_FRAGMENT_BIT) {
      pipeline.vertex = compile_shader(device, request);
    } else if (!fixed.raster.discards) {
      request.samples = fixed.multisample.samples;
      request.shades_samples = pipeline.state.shades_samples;
      pipeline.fragment = compile_shader(device, request);
    }
  }
  if (!pipeline.vertex) fail_bad_input("a graphics pipeline needs a vertex shader");
}

// One that fails does not stop the others.
template <class Info>
VkResult create_each(Device& device, PipelineCache* cache, std::span<const Info> infos,
                     VkPipeline* pipelines) {
  std::fill_n(pipelines, infos.size(), nullptr);
  VkResult result = VK_SUCCESS;
  for (size_t i = 0; i < infos.size(); ++i) {
    try {
      auto pipeline = std::make_unique<VkPipeline_T>();
      build(*pipeline, device, cache, infos[i]);
      pipelines[i] = pipeline.release();
    } catch (const Error& error) {
      report("{}", error.describe("pipeline"));
      result = VK_ERROR_UNKNOWN;
    } catch (const std::logic_error& error) {
      report("pipeline: error: {}; is its SPIR-V valid?", error.what());
      result = VK_ERROR_UNKNOWN;
    }
  }
  return result;
}

}  // namespace

std::vector<const Shader*> Pipeline::shaders() const {
  std::vector<const Shader*> present;
  for (const std::optional<Shader>* stage : {&vertex, &fragment, &compute})
    if (*stage) present.push_back(&**stage);
  return present;
}

VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo* infos,
                                const VkAllocationCallbacks*, VkPipeline* pipelines) {
  return create_each(*device, cache, std::span(infos, count), pipelines);
}

VkResult CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkGraphicsPipelineCreateInfo* infos,
                                 const VkAllocationCallbacks*, VkPipeline* pipelines) {
  return create_each(*device, cache, std::span(infos, count), pipelines);
}

void DestroyPipeline(VkDevice, VkPipeline pipeline, const VkAllocationCallbacks*) {
  delete pipeline;
}

}  // namespace caprock::vk
