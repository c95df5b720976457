#include "vulkan/device.h"

#include <system_error>

#include "vulkan/queue.h"

namespace caprock::vk {

sim::BufferView AddressSpace::map(std::span<uint8_t> bytes) {
  const std::lock_guard lock(mutex_);
  snapshot_.reset();
  return memory_.map(bytes);
}

void AddressSpace::unmap(uint64_t address) {
  const std::lock_guard lock(mutex_);
  snapshot_.reset();
  memory_.unmap(address);
}

std::shared_ptr<const sim::Memory> AddressSpace::snapshot() {
  const std::lock_guard lock(mutex_);
  if (!snapshot_) snapshot_ = std::make_shared<sim::Memory>(memory_);
  return snapshot_;
}

Device::Device(const PhysicalDevice& physical_device, const VkDeviceCreateInfo& info)
    : physical(physical_device),
      extensions(info.ppEnabledExtensionNames,
                 info.ppEnabledExtensionNames + info.enabledExtensionCount),
      queue(std::make_unique<VkQueue_T>(*this)) {
  const auto* chained = find_chained<VkPhysicalDeviceFeatures2>(info.pNext);
  const VkPhysicalDeviceFeatures* features = chained ? &chained->features : info.pEnabledFeatures;
  robust_buffer_access = features && features->robustBufferAccess;
}

// Losing the device ends every wait of the queue's thread.
Device::~Device() { monitor.lose(); }

bool Device::has_enabled(std::string_view extension) const {
  return std::ranges::find(extensions, extension) != extensions.end();
}

VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                      const VkAllocationCallbacks*, VkDevice* device) {
  for (const std::string_view name :
       std::span(info->ppEnabledExtensionNames, info->enabledExtensionCount)) {
    const auto is_it = [&](const Extension& ours) {
      return name == ours.properties.extensionName && physical->supports(ours);
    };
    if (std::ranges::none_of(device_extensions(), is_it)) return VK_ERROR_EXTENSION_NOT_PRESENT;
  }
  if (!has_features(*physical, *info)) return VK_ERROR_FEATURE_NOT_PRESENT;
  try {
    *device = new VkDevice_T(*physical, *info);
  } catch (const std::system_error&) {
    return VK_ERROR_INITIALIZATION_FAILED;
  }
  return VK_SUCCESS;
}

void DestroyDevice(VkDevice device, const VkAllocationCallbacks*) { delete device; }

void GetDeviceQueue(VkDevice device, uint32_t, uint32_t, VkQueue* queue) {
  *queue = device->queue.get();
}

void GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2* info, VkQueue* queue) {
  *queue = info->flags ? nullptr : device->queue.get();
}

VkResult DeviceWaitIdle(VkDevice device) { return device->queue->wait_idle(); }

}  // namespace caprock::vk
