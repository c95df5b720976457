// Descriptor pools and sets, and the three ways to fill a set.

#include "vulkan/descriptors.h"
#include "vulkan/image.h"
#include "vulkan/memory.h"

namespace caprock::vk {
namespace {

// An element of a binding. One past a binding's end is the start of the next.
struct Element {
  Element(DescriptorSet& set, uint32_t number, uint32_t index)
      : binding(set.contents->find(number)),
        descriptor(set.descriptors[binding->first_descriptor + index]) {
    while (index >= binding->declared.count) index -= binding++->declared.count;
    if (!binding->immutable_samplers.empty()) sampler = &binding->immutable_samplers[index];
  }

  const SetBinding* binding;
  std::optional<sim::Descriptor>& descriptor;
  const sim::Sampler* sampler = nullptr;  // The immutable one.
};

// `info` is a VkDescriptorImageInfo, a VkDescriptorBufferInfo or a VkBufferView.
void write(const Element& element, const void* info) {
  const DescriptorType type = element.binding->declared.type;
  sim::Descriptor descriptor{.type = type};
  if (type == DescriptorType::uniform_buffer || type == DescriptorType::storage_buffer) {
    const auto& buffer = *static_cast<const VkDescriptorBufferInfo*>(info);
    if (!buffer.buffer) return element.descriptor.reset();
    descriptor.buffer = buffer.buffer->range(buffer.offset, buffer.range);
  } else if (type == DescriptorType::uniform_texel_buffer ||
             type == DescriptorType::storage_texel_buffer) {
    VkBufferView view = *static_cast<const VkBufferView*>(info);
    if (!view) return element.descriptor.reset();
    descriptor.buffer = view->bytes;
    descriptor.image = view->texels;
  } else {
    const auto& image = *static_cast<const VkDescriptorImageInfo*>(info);
    if (type != DescriptorType::sampler) {
      if (!image.imageView) return element.descriptor.reset();
      descriptor.image = image.imageView->sampled;
    }
    const sim::Sampler* sampler = element.sampler ? element.sampler : image.sampler;
    if (type <= DescriptorType::combined_image_sampler && sampler) descriptor.sampler = *sampler;
  }
  element.descriptor = descriptor;
}

const void* info_of(const VkWriteDescriptorSet& update, uint32_t i) {
  switch (update.descriptorType) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return &update.pTexelBufferView[i];
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return &update.pBufferInfo[i];
    default: return &update.pImageInfo[i];
  }
}

}  // namespace

DescriptorSet::DescriptorSet(std::shared_ptr<const SetContents> layout)
    : contents(std::move(layout)), descriptors(contents->descriptors) {
  for (const SetBinding& binding : contents->bindings) {
    if (binding.declared.type != DescriptorType::sampler) continue;
    uint32_t index = binding.first_descriptor;
    for (const sim::Sampler& sampler : binding.immutable_samplers)
      descriptors[index++] = sim::Descriptor{.type = DescriptorType::sampler, .sampler = sampler};
  }
}

// A pool never runs out: its sets are on the heap.
VkResult CreateDescriptorPool(VkDevice, const VkDescriptorPoolCreateInfo*,
                              const VkAllocationCallbacks*, VkDescriptorPool* pool) {
  return create(pool);
}

void DestroyDescriptorPool(VkDevice, VkDescriptorPool pool, const VkAllocationCallbacks*) {
  delete pool;
}

VkResult ResetDescriptorPool(VkDevice, VkDescriptorPool pool, VkDescriptorPoolResetFlags) {
  pool->sets.clear();
  return VK_SUCCESS;
}

VkResult AllocateDescriptorSets(VkDevice, const VkDescriptorSetAllocateInfo* info,
                                VkDescriptorSet* sets) {
  for (uint32_t i = 0; i < info->descriptorSetCount; ++i) {
    auto set = std::make_unique<VkDescriptorSet_T>(info->pSetLayouts[i]->contents);
    sets[i] = set.get();
    info->descriptorPool->sets[sets[i]] = std::move(set);
  }
  return VK_SUCCESS;
}

VkResult FreeDescriptorSets(VkDevice, VkDescriptorPool pool, uint32_t count,
                            const VkDescriptorSet* sets) {
  for (VkDescriptorSet set : std::span(sets, count)) pool->sets.erase(set);
  return VK_SUCCESS;
}

void UpdateDescriptorSets(VkDevice, uint32_t write_count, const VkWriteDescriptorSet* writes,
                          uint32_t copy_count, const VkCopyDescriptorSet* copies) {
  for (const VkWriteDescriptorSet& update : std::span(writes, write_count))
    for (uint32_t i = 0; i < update.descriptorCount; ++i)
      write({*update.dstSet, update.dstBinding, update.dstArrayElement + i}, info_of(update, i));

  for (const VkCopyDescriptorSet& copy : std::span(copies, copy_count)) {
    for (uint32_t i = 0; i < copy.descriptorCount; ++i) {
      const Element to(*copy.dstSet, copy.dstBinding, copy.dstArrayElement + i);
      to.descriptor = Element(*copy.srcSet, copy.srcBinding, copy.srcArrayElement + i).descriptor;
      if (to.sampler && to.descriptor) to.descriptor->sampler = *to.sampler;
    }
  }
}

VkResult CreateDescriptorUpdateTemplate(VkDevice, const VkDescriptorUpdateTemplateCreateInfo* info,
                                        const VkAllocationCallbacks*,
                                        VkDescriptorUpdateTemplate* update) {
  return create(update, copy_of(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount));
}

void DestroyDescriptorUpdateTemplate(VkDevice, VkDescriptorUpdateTemplate update,
                                     const VkAllocationCallbacks*) {
  delete update;
}

void UpdateDescriptorSetWithTemplate(VkDevice, VkDescriptorSet set,
                                     VkDescriptorUpdateTemplate update, const void* data) {
  for (const VkDescriptorUpdateTemplateEntry& entry : update->entries)
    for (uint32_t i = 0; i < entry.descriptorCount; ++i)
      write({*set, entry.dstBinding, entry.dstArrayElement + i},
            static_cast<const uint8_t*>(data) + entry.offset + i * entry.stride);
}

}  // namespace caprock::vk
