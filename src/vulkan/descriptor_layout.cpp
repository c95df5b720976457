// The layouts of descriptor sets and of pipelines.

#include "vulkan/descriptors.h"
#include "vulkan/device_limits.h"
#include "vulkan/image.h"

namespace caprock::vk {
namespace {

LayoutBinding declaration_of(const VkDescriptorSetLayoutBinding& binding) {
  LayoutBinding declared{.binding = binding.binding, .count = binding.descriptorCount};
  switch (binding.descriptorType) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
      declared.type = DescriptorType::uniform_buffer;
      declared.dynamic_offset = true;
      break;
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
      declared.type = DescriptorType::storage_buffer;
      declared.dynamic_offset = true;
      break;
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
      declared.type = DescriptorType::input_attachment;
      break;
    default:
      static_assert(static_cast<int>(DescriptorType::storage_buffer) ==
                    VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
      declared.type = static_cast<DescriptorType>(binding.descriptorType);
  }
  return declared;
}

uint32_t number_of(const SetBinding& binding) { return binding.declared.binding; }

}  // namespace

const SetBinding* SetContents::find(uint32_t binding) const {
  const auto found = std::ranges::lower_bound(bindings, binding, {}, number_of);
  return found != bindings.end() && number_of(*found) == binding ? &*found : nullptr;
}

VkResult CreateDescriptorSetLayout(VkDevice, const VkDescriptorSetLayoutCreateInfo* info,
                                   const VkAllocationCallbacks*, VkDescriptorSetLayout* layout) {
  auto contents = std::make_shared<SetContents>();
  for (const VkDescriptorSetLayoutBinding& given : std::span(info->pBindings, info->bindingCount)) {
    SetBinding binding{declaration_of(given)};
    if (binding.declared.type <= DescriptorType::combined_image_sampler)
      for (VkSampler sampler : copy_of(given.pImmutableSamplers, given.descriptorCount))
        binding.immutable_samplers.push_back(*sampler);
    contents->bindings.push_back(std::move(binding));
  }
  std::ranges::sort(contents->bindings, {}, number_of);
  for (SetBinding& binding : contents->bindings) {
    binding.first_descriptor = contents->descriptors;
    binding.first_dynamic_offset = contents->dynamic_offsets;
    contents->descriptors += binding.declared.count;
    if (binding.declared.dynamic_offset) contents->dynamic_offsets += binding.declared.count;
  }
  return create(layout, std::move(contents));
}

void DestroyDescriptorSetLayout(VkDevice, VkDescriptorSetLayout layout,
                                const VkAllocationCallbacks*) {
  delete layout;
}

void GetDescriptorSetLayoutSupport(VkDevice, const VkDescriptorSetLayoutCreateInfo* info,
                                   VkDescriptorSetLayoutSupport* support) {
  uint64_t descriptors = 0;
  for (const VkDescriptorSetLayoutBinding& binding : std::span(info->pBindings, info->bindingCount))
    descriptors += binding.descriptorCount;
  support->supported = descriptors <= kMaxDescriptorsInSet;
}

VkResult CreatePipelineLayout(VkDevice, const VkPipelineLayoutCreateInfo* info,
                              const VkAllocationCallbacks*, VkPipelineLayout* handle) {
  PipelineLayout layout;
  for (uint32_t set = 0; set < info->setLayoutCount; ++set) {
    if (!info->pSetLayouts[set]) continue;
    for (const SetBinding& binding : info->pSetLayouts[set]->contents->bindings) {
      layout.bindings.push_back(binding.declared);
      layout.bindings.back().set = set;
    }
  }
  for (const VkPushConstantRange& range :
       std::span(info->pPushConstantRanges, info->pushConstantRangeCount))
    layout.push_constant_bytes = std::max(layout.push_constant_bytes, range.offset + range.size);
  return create(handle, std::move(layout));
}

void DestroyPipelineLayout(VkDevice, VkPipelineLayout layout, const VkAllocationCallbacks*) {
  delete layout;
}

}  // namespace caprock::vk
