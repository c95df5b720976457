// Commands that Vulkan 1.1 makes every driver have, for what this one does not advertise: sparse
// resources, external handles, YCbCr conversion and groups of several devices.

#include "vulkan/object.h"

namespace caprock::vk {

void GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice, VkFormat, VkImageType,
                                                  VkSampleCountFlagBits, VkImageUsageFlags,
                                                  VkImageTiling, uint32_t* count,
                                                  VkSparseImageFormatProperties*) {
  *count = 0;
}

void GetPhysicalDeviceSparseImageFormatProperties2(VkPhysicalDevice,
                                                   const VkPhysicalDeviceSparseImageFormatInfo2*,
                                                   uint32_t* count,
                                                   VkSparseImageFormatProperties2*) {
  *count = 0;
}

void GetImageSparseMemoryRequirements(VkDevice, VkImage, uint32_t* count,
                                      VkSparseImageMemoryRequirements*) {
  *count = 0;
}

void GetImageSparseMemoryRequirements2(VkDevice, const VkImageSparseMemoryRequirementsInfo2*,
                                       uint32_t* count, VkSparseImageMemoryRequirements2*) {
  *count = 0;
}

VkResult QueueBindSparse(VkQueue, uint32_t, const VkBindSparseInfo*, VkFence) {
  return VK_ERROR_FEATURE_NOT_PRESENT;
}

void GetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice,
                                               const VkPhysicalDeviceExternalBufferInfo* info,
                                               VkExternalBufferProperties* properties) {
  properties->externalMemoryProperties = {.compatibleHandleTypes = info->handleType};
}

void GetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice,
                                              const VkPhysicalDeviceExternalFenceInfo*,
                                              VkExternalFenceProperties* properties) {
  *properties = {properties->sType, properties->pNext};
}

void GetPhysicalDeviceExternalSemaphoreProperties(VkPhysicalDevice,
                                                  const VkPhysicalDeviceExternalSemaphoreInfo*,
                                                  VkExternalSemaphoreProperties* properties) {
  *properties = {properties->sType, properties->pNext};
}

VkResult CreateSamplerYcbcrConversion(VkDevice, const VkSamplerYcbcrConversionCreateInfo*,
                                      const VkAllocationCallbacks*, VkSamplerYcbcrConversion*) {
  return VK_ERROR_FEATURE_NOT_PRESENT;
}

void DestroySamplerYcbcrConversion(VkDevice, VkSamplerYcbcrConversion,
                                   const VkAllocationCallbacks*) {}

void GetDeviceGroupPeerMemoryFeatures(VkDevice, uint32_t, uint32_t, uint32_t,
                                      VkPeerMemoryFeatureFlags* features) {
  *features = VK_PEER_MEMORY_FEATURE_COPY_DST_BIT;
}

void CmdSetDeviceMask(VkCommandBuffer, uint32_t) {}

// Without capture and replay, an address is nothing to record.
uint64_t GetBufferOpaqueCaptureAddress(VkDevice, const VkBufferDeviceAddressInfo*) { return 0; }

uint64_t GetDeviceMemoryOpaqueCaptureAddress(VkDevice,
                                             const VkDeviceMemoryOpaqueCaptureAddressInfo*) {
  return 0;
}

}  // namespace caprock::vk
