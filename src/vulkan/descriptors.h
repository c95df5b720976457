#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "compiler/program/pipeline_layout.h"
#include "sim/resources.h"
#include "vulkan/object.h"

namespace caprock::vk {

struct SetBinding {
  LayoutBinding declared;
  uint32_t first_descriptor = 0;
  uint32_t first_dynamic_offset = 0;
  std::vector<sim::Sampler> immutable_samplers;
};

// Sets keep theirs after the application has destroyed it.
struct SetContents {
  const SetBinding* find(uint32_t binding) const;

  std::vector<SetBinding> bindings;  // By number. The descriptors follow the same order.
  uint32_t descriptors = 0;
  uint32_t dynamic_offsets = 0;
};

struct DescriptorSetLayout {
  std::shared_ptr<const SetContents> contents;
};

// Descriptors are copies, so nothing dangles when what they were made from is destroyed.
struct DescriptorSet {
  explicit DescriptorSet(std::shared_ptr<const SetContents> layout);

  std::shared_ptr<const SetContents> contents;
  std::vector<std::optional<sim::Descriptor>> descriptors;
};

struct DescriptorPool {
  std::unordered_map<VkDescriptorSet, std::unique_ptr<VkDescriptorSet_T>> sets;
};

struct DescriptorUpdateTemplate {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
};

}  // namespace caprock::vk

struct VkDescriptorSetLayout_T : caprock::vk::DescriptorSetLayout {};
struct VkPipelineLayout_T : caprock::PipelineLayout {};
struct VkDescriptorSet_T : caprock::vk::DescriptorSet {
  using DescriptorSet::DescriptorSet;
};
struct VkDescriptorPool_T : caprock::vk::DescriptorPool {};
struct VkDescriptorUpdateTemplate_T : caprock::vk::DescriptorUpdateTemplate {};
