#include "vulkan/pipeline.h"

#include <optional>
#include <stdexcept>

#include "vulkan/descriptors.h"
#include "vulkan/log.h"
#include "vulkan/pipeline_cache.h"

namespace caprock::vk {
namespace {

void build(Pipeline& pipeline, Device& device, PipelineCache* cache,
           const VkComputePipelineCreateInfo& info) {
  pipeline.compute = compile_shader(device, cache, {info.stage, info.layout, info.flags});
}

// Returns the parts that `info` itself describes.
PipelineParts add_libraries(Pipeline& pipeline, const VkGraphicsPipelineCreateInfo& info) {
  const auto* linked = find_chained<VkPipelineLibraryCreateInfoKHR>(info.pNext);
  for (uint32_t i = 0; linked && i < linked->libraryCount; ++i) {
    const Pipeline& library = *linked->pLibraries[i];
    pipeline.state.add(library.state);
    if (library.vertex) pipeline.vertex = library.vertex;
    if (library.fragment) pipeline.fragment = library.fragment;
  }
  if (const auto* own = find_chained<VkGraphicsPipelineLibraryCreateInfoEXT>(info.pNext))
    return own->flags;
  return pipeline.state.parts || info.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR ? 0 : kAllParts;
}

std::optional<ShaderRequest> find_stage(const VkGraphicsPipelineCreateInfo& info,
                                        VkShaderStageFlagBits wanted) {
  std::optional<ShaderRequest> found;
  for (const VkPipelineShaderStageCreateInfo& stage : std::span(info.pStages, info.stageCount)) {
    if (stage.stage != VK_SHADER_STAGE_VERTEX_BIT && stage.stage != VK_SHADER_STAGE_FRAGMENT_BIT)
      fail_unsupported("the device has no geometry, tessellation or mesh shaders");
    if (stage.stage == wanted)
      found.emplace(stage, info.layout, info.flags).view_mask = view_mask_of(info);
  }
  return found;
}

void build(Pipeline& pipeline, Device& device, PipelineCache* cache,
           const VkGraphicsPipelineCreateInfo& info) {
  const PipelineParts given = add_libraries(pipeline, info);
  GraphicsState& state = pipeline.state;
  state.add(info, given);
  if (given & kVertexShader) {
    std::optional<ShaderRequest> vertex = find_stage(info, VK_SHADER_STAGE_VERTEX_BIT);
    if (!vertex) fail_bad_input("a graphics pipeline needs a vertex shader");
    pipeline.vertex = compile_shader(device, cache, std::move(*vertex));
  }
  if (state.fixed.raster.discards) return pipeline.fragment.reset();

  const uint32_t samples = state.fixed.multisample.samples;
  std::optional<ShaderRequest> fragment;
  if (given & kFragmentShader) {
    fragment = find_stage(info, VK_SHADER_STAGE_FRAGMENT_BIT);
  } else if (pipeline.fragment && state.parts & kFragmentOutput) {
    const ShaderRequest& assumed = pipeline.fragment->request;
    if (assumed.samples != samples || assumed.shades_samples != state.shades_samples)
      fragment = assumed;
  }
  if (!fragment) return;
  fragment->samples = samples;
  fragment->shades_samples = state.shades_samples;
  pipeline.fragment = compile_shader(device, cache, std::move(*fragment));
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
  for (const Shader* shader : {vertex.get(), fragment.get(), compute.get()})
    if (shader) present.push_back(shader);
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
