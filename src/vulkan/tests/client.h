#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <vulkan/vulkan_core.h>

#include "compiler/program/pipeline_layout.h"
#include "sim/image.h"

#define TYPE(name) VK_STRUCTURE_TYPE_##name
// A command of an extension.
#define EXTENDED(client, name) \
  reinterpret_cast<PFN_##name>(vkGetInstanceProcAddr((client).instance, #name))

namespace caprock::vk::test {

// One descriptor of set 0. Samplers filter linearly and repeat; those of depth images compare.
struct Binding {
  uint32_t number;
  DescriptorType type;
  sim::ImageShape shape;
  std::vector<uint8_t> bytes;
};

struct Buffer {
  std::vector<uint32_t> words() const;

  VkBuffer handle = nullptr;
  std::span<uint8_t> bytes;
};

// Always in the general layout.
struct Image {
  VkImage handle = nullptr;
  VkImageView view = nullptr;
  sim::ImageShape shape;
};

struct BoundResources {
  // Copies what shaders left in the buffers back into `bindings`.
  void read_back(std::vector<Binding>& bindings) const;

  VkDescriptorSet set = nullptr;
  VkPipelineLayout layout = nullptr;
  std::vector<Buffer> buffers;
};

template <class Item>
std::vector<uint8_t> bytes_of(const std::vector<Item>& items) {
  const auto* first = reinterpret_cast<const uint8_t*>(items.data());
  return {first, first + items.size() * sizeof(Item)};
}

void check(VkResult result);

// A small Vulkan program, through the loader, with every feature on. It owns what it makes.
class Client {
 public:
  // "lavapipe", or a target of the driver that $CAPROCK_ICD names. Null if it is not installed.
  static std::unique_ptr<Client> open(const std::string& name);
  ~Client();

  template <class Handle, class Info, class Destroy>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              Destroy destroy, const Info& info) {
    Handle handle{};
    check(create(device, &info, nullptr, &handle));
    return own(handle, destroy);
  }
  template <class Handle, class Destroy>
  Handle own(Handle handle, Destroy destroy) {
    cleanups_.emplace_back([this, destroy, handle] { destroy(device, handle, nullptr); });
    return handle;
  }
  void destroy_objects();

  Buffer make_buffer(std::span<const uint8_t> bytes);
  Buffer make_buffer(size_t size) { return make_buffer(std::vector<uint8_t>(size)); }
  VkDeviceAddress address_of(const Buffer& buffer) const;
  Image make_image(const sim::ImageShape& shape, VkImageUsageFlags usage);
  // Levels follow each other in `bytes`. A compressed image has one.
  void upload(const Image& image, std::span<const uint8_t> bytes);
  // The buffer has the level after `submit`.
  Buffer download(const Image& image, VkImageAspectFlags aspect, size_t texel_bytes,
                  uint32_t level = 0);

  VkPipelineShaderStageCreateInfo make_stage(VkShaderStageFlagBits stage,
                                             std::span<const uint32_t> module);
  // With 128 bytes of push constants for all stages.
  VkPipelineLayout make_layout(std::span<const VkDescriptorSetLayoutBinding> bindings,
                               VkDescriptorSet& set);
  BoundResources make_resources(const std::vector<Binding>& bindings);
  VkPipeline make_compute_pipeline(std::span<const uint32_t> module, VkPipelineLayout layout,
                                   VkPipelineCache cache = nullptr,
                                   VkPipelineCreateFlags flags = 0);

  // The command buffer that is being recorded; a new one after `submit`.
  VkCommandBuffer commands();
  VkCommandBuffer make_commands(VkCommandBufferLevel level);
  void barrier(const VkImageMemoryBarrier* image = nullptr);
  VkCommandBuffer end_commands();
  // Runs the commands and waits for them.
  VkResult submit();

  // Updates the bytes of buffers. The first push constants become the first binding's address,
  // where the device has addresses.
  void run_workgroup(std::span<const uint32_t> module, std::vector<Binding>& bindings,
                     std::vector<uint8_t> push_constants);

  VkInstance instance = nullptr;
  VkPhysicalDevice physical = nullptr;
  VkDevice device = nullptr;
  VkQueue queue = nullptr;
  VkPhysicalDeviceSubgroupProperties subgroups{TYPE(PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)};
  bool has_addresses = false;
  VkDescriptorSetLayout set_layout = nullptr;  // Of the last `make_layout`.

 private:
  void create_device();
  VkDeviceMemory allocate(const VkMemoryRequirements& needs);
  void write_descriptor(VkDescriptorSet set, const Binding& binding, VkBuffer buffer);

  VkCommandBuffer recording_ = nullptr;
  std::vector<std::function<void()>> cleanups_;
};

}  // namespace caprock::vk::test
