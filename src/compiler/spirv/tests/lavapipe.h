#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <vulkan/vulkan_core.h>

#include "compiler/program/pipeline_layout.h"
#include "sim/image.h"

namespace caprock::spirv::test {

// One descriptor of set 0. Samplers filter linearly and repeat; those of depth images compare.
struct Binding {
  uint32_t number;
  DescriptorType type;
  sim::ImageShape shape;
  std::vector<uint8_t> bytes;
};

// A Vulkan client just large enough to run one workgroup on Mesa's software driver.
class Lavapipe {
 public:
  // Null if it is not installed.
  static std::unique_ptr<Lavapipe> open();
  ~Lavapipe();

  uint32_t subgroup_size() const { return subgroups_.subgroupSize; }
  bool has_clusters() const {
    return subgroups_.supportedOperations & VK_SUBGROUP_FEATURE_CLUSTERED_BIT;
  }

  // Updates the bytes of buffers. The first push constants become the first binding's address.
  void run(std::span<const uint32_t> module, std::vector<Binding>& bindings,
           std::vector<uint8_t> push_constants);

 private:
  struct Buffer {
    VkBuffer handle;
    void* bytes;
  };

  void create_device(VkPhysicalDevice physical);
  VkDeviceMemory allocate(const VkMemoryRequirements& needs);
  Buffer make_buffer(std::span<const uint8_t> bytes);
  VkImageView make_image(const Binding& binding, VkBuffer texels, VkCommandBuffer commands);
  VkSampler make_sampler(bool compares);
  void bind(VkDescriptorSet set, const Binding& binding, VkBuffer buffer, VkCommandBuffer commands);
  VkDescriptorSet make_set(const std::vector<Binding>& bindings, VkDescriptorSetLayout& layout);
  VkPipeline make_pipeline(std::span<const uint32_t> module, VkPipelineLayout layout);
  VkCommandBuffer begin_commands();

  template <class Handle, class Info, class Create, class Destroy>
  Handle make(Create create, Destroy destroy, const Info& info);

  VkInstance instance_ = nullptr;
  VkDevice device_ = nullptr;
  VkPhysicalDeviceSubgroupProperties subgroups_{};
  std::vector<std::function<void()>> cleanups_;
};

}  // namespace caprock::spirv::test
