// The properties and limits of a physical device.

#include <unistd.h>

#include <cstring>

#include "vulkan/device_limits.h"
#include "vulkan/instance.h"
#include "vulkan/version.h"

namespace caprock::vk {
namespace {

constexpr uint32_t kVaryingComponents = 4 * (kMaxVaryingSlots - kVaryingVar0);
constexpr uint32_t kMaxWorkgroupSize = 1024;
constexpr uint32_t kMaxObjects = 1 << 20;
constexpr uint32_t kMaxStride = 2048;
constexpr float kSubPixel = 1.0F / (1 << sim::kSubPixelBits);

VkPhysicalDeviceLimits limits_of(const DeviceTraits& traits) {
  constexpr uint32_t kStages = 3;
  return {.maxImageDimension1D = kMaxImageSize,
          .maxImageDimension2D = kMaxImageSize,
          .maxImageDimension3D = kMaxVolumeSize,
          .maxImageDimensionCube = kMaxImageSize,
          .maxImageArrayLayers = kMaxImageLayers,
          .maxTexelBufferElements = 1 << 27,
          .maxUniformBufferRange = 1 << 16,
          .maxStorageBufferRange = 1 << 30,
          .maxPushConstantsSize = kMaxPushConstantBytes,
          .maxMemoryAllocationCount = 1 << 15,
          .maxSamplerAllocationCount = kMaxObjects,
          .bufferImageGranularity = 1,
          .maxBoundDescriptorSets = kMaxDescriptorSets,
          .maxPerStageDescriptorSamplers = traits.samplers,
          .maxPerStageDescriptorUniformBuffers = traits.uniform_buffers,
          .maxPerStageDescriptorStorageBuffers = traits.storage_buffers,
          .maxPerStageDescriptorSampledImages = traits.textures,
          .maxPerStageDescriptorStorageImages = traits.storage_images,
          .maxPerStageDescriptorInputAttachments = kMaxColorAttachments,
          .maxPerStageResources = traits.uniform_buffers + traits.storage_buffers +
                                  traits.textures + traits.storage_images + kMaxColorAttachments,
          .maxDescriptorSetSamplers = kStages * traits.samplers,
          .maxDescriptorSetUniformBuffers = kStages * traits.uniform_buffers,
          .maxDescriptorSetUniformBuffersDynamic = kStages * traits.uniform_buffers,
          .maxDescriptorSetStorageBuffers = kStages * traits.storage_buffers,
          .maxDescriptorSetStorageBuffersDynamic = kStages * traits.storage_buffers,
          .maxDescriptorSetSampledImages = kStages * traits.textures,
          .maxDescriptorSetStorageImages = kStages * traits.storage_images,
          .maxDescriptorSetInputAttachments = kMaxColorAttachments,
          .maxVertexInputAttributes = traits.vertex_attributes,
          .maxVertexInputBindings = sim::kMaxVertexBindings,
          .maxVertexInputAttributeOffset = kMaxStride - 1,
          .maxVertexInputBindingStride = kMaxStride,
          .maxVertexOutputComponents = kVaryingComponents,
          .maxFragmentInputComponents = kVaryingComponents,
          .maxFragmentOutputAttachments = kMaxColorAttachments,
          .maxFragmentDualSrcAttachments = 1,
          .maxFragmentCombinedOutputResources = traits.fragment_outputs,
          .maxComputeSharedMemorySize = traits.shared_bytes,
          .maxComputeWorkGroupCount = {UINT16_MAX, UINT16_MAX, UINT16_MAX},
          .maxComputeWorkGroupInvocations = kMaxWorkgroupSize,
          .maxComputeWorkGroupSize = {kMaxWorkgroupSize, kMaxWorkgroupSize, 64},
          .subPixelPrecisionBits = sim::kSubPixelBits,
          .subTexelPrecisionBits = sim::kSubTexelBits,
          .mipmapPrecisionBits = sim::kSubTexelBits,
          .maxDrawIndexedIndexValue = UINT32_MAX,
          .maxDrawIndirectCount = UINT32_MAX,
          .maxSamplerLodBias = sim::kMaxLodBias,
          .maxSamplerAnisotropy = sim::kMaxAnisotropy,
          .maxViewports = sim::kMaxViewports,
          .maxViewportDimensions = {kMaxImageSize, kMaxImageSize},
          .viewportBoundsRange = {-2.0F * kMaxImageSize, 2.0F * kMaxImageSize - 1},
          .viewportSubPixelBits = sim::kSubPixelBits,
          .minMemoryMapAlignment = kMemoryAlignment,
          .minTexelBufferOffsetAlignment = 16,
          .minUniformBufferOffsetAlignment = kMemoryAlignment,
          .minStorageBufferOffsetAlignment = 16,
          .minTexelOffset = -8,
          .maxTexelOffset = 7,
          .minTexelGatherOffset = -8,
          .maxTexelGatherOffset = 7,
          .minInterpolationOffset = -0.5F,
          .maxInterpolationOffset = 0.4375F,
          .subPixelInterpolationOffsetBits = 4,
          .maxFramebufferWidth = kMaxImageSize,
          .maxFramebufferHeight = kMaxImageSize,
          .maxFramebufferLayers = kMaxImageLayers,
          .framebufferColorSampleCounts = kSampleCounts,
          .framebufferDepthSampleCounts = kSampleCounts,
          .framebufferStencilSampleCounts = kSampleCounts,
          .framebufferNoAttachmentsSampleCounts = kSampleCounts,
          .maxColorAttachments = kMaxColorAttachments,
          .sampledImageColorSampleCounts = kSampleCounts,
          .sampledImageIntegerSampleCounts = kSampleCounts,
          .sampledImageDepthSampleCounts = kSampleCounts,
          .sampledImageStencilSampleCounts = kSampleCounts,
          .storageImageSampleCounts = VK_SAMPLE_COUNT_1_BIT,
          .maxSampleMaskWords = 1,
          .timestampComputeAndGraphics = true,
          .timestampPeriod = 1,
          .maxClipDistances = 8,
          .maxCullDistances = 8,
          .maxCombinedClipAndCullDistances = 8,
          .discreteQueuePriorities = 2,
          .pointSizeRange = {1, sim::kMaxPointSize},
          .lineWidthRange = {1, sim::kMaxLineWidth},
          .pointSizeGranularity = 2 * kSubPixel,
          .lineWidthGranularity = 2 * kSubPixel,
          .standardSampleLocations = true,
          .optimalBufferCopyOffsetAlignment = 1,
          .optimalBufferCopyRowPitchAlignment = 1,
          .nonCoherentAtomSize = 64};
}

void fill_core_chain(const PhysicalDevice& device, void* chain) {
  if (auto* ids = find_chained<VkPhysicalDeviceIDProperties>(chain)) {
    std::ranges::copy(device.device_uuid, ids->deviceUUID);
    std::ranges::copy(device.driver_uuid, ids->driverUUID);
    ids->deviceLUIDValid = false;
  }
  if (auto* subgroups = find_chained<VkPhysicalDeviceSubgroupProperties>(chain)) {
    constexpr VkSubgroupFeatureFlags kAll = 2 * VK_SUBGROUP_FEATURE_QUAD_BIT - 1;
    subgroups->subgroupSize = device.traits.subgroup_size;
    subgroups->supportedStages = VK_SHADER_STAGE_COMPUTE_BIT;
    subgroups->supportedOperations = device.traits.subgroup_size > 1
                                         ? kAll
                                         : VkSubgroupFeatureFlags{VK_SUBGROUP_FEATURE_BASIC_BIT};
    subgroups->quadOperationsInAllStages = false;
  }
  if (auto* clipping = find_chained<VkPhysicalDevicePointClippingProperties>(chain))
    clipping->pointClippingBehavior = VK_POINT_CLIPPING_BEHAVIOR_ALL_CLIP_PLANES;
  if (auto* views = find_chained<VkPhysicalDeviceMultiviewProperties>(chain)) {
    views->maxMultiviewViewCount = kMaxViews;
    views->maxMultiviewInstanceIndex = INT32_MAX;
  }
  if (auto* protection = find_chained<VkPhysicalDeviceProtectedMemoryProperties>(chain))
    protection->protectedNoFault = false;
  if (auto* sizes = find_chained<VkPhysicalDeviceMaintenance3Properties>(chain)) {
    sizes->maxPerSetDescriptors = kMaxDescriptorsInSet;
    sizes->maxMemoryAllocationSize = kMaxAllocationBytes;
  }
}

void fill_extension_chain(void* chain) {
  if (auto* timelines = find_chained<VkPhysicalDeviceTimelineSemaphoreProperties>(chain))
    timelines->maxTimelineSemaphoreValueDifference = UINT64_MAX;
  if (auto* resolves = find_chained<VkPhysicalDeviceDepthStencilResolveProperties>(chain))
    *resolves = {resolves->sType,
                 resolves->pNext,
                 VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                 VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                 true,
                 true};
  if (auto* parts = find_chained<VkPhysicalDeviceGraphicsPipelineLibraryPropertiesEXT>(chain))
    *parts = {parts->sType, parts->pNext, true, true};
  if (auto* borders = find_chained<VkPhysicalDeviceCustomBorderColorPropertiesEXT>(chain))
    borders->maxCustomBorderColorSamplers = kMaxObjects;
  if (auto* lines = find_chained<VkPhysicalDeviceLineRasterizationPropertiesEXT>(chain))
    lines->lineSubPixelPrecisionBits = sim::kSubPixelBits;
  if (auto* divisors = find_chained<VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT>(chain))
    divisors->maxVertexAttribDivisor = UINT32_MAX;
  if (auto* provoking = find_chained<VkPhysicalDeviceProvokingVertexPropertiesEXT>(chain)) {
    provoking->provokingVertexModePerPipeline = true;
    provoking->transformFeedbackPreservesTriangleFanProvokingVertex = true;
  }
  if (auto* capture = find_chained<VkPhysicalDeviceTransformFeedbackPropertiesEXT>(chain)) {
    *capture = {.sType = capture->sType,
                .pNext = capture->pNext,
                .maxTransformFeedbackStreams = 1,
                .maxTransformFeedbackBuffers = sim::kMaxCaptureBuffers,
                .maxTransformFeedbackBufferSize = kMaxAllocationBytes,
                .maxTransformFeedbackStreamDataSize = 4 * kVaryingComponents,
                .maxTransformFeedbackBufferDataSize = 4 * kVaryingComponents,
                .maxTransformFeedbackBufferDataStride = kMaxStride,
                .transformFeedbackQueries = true,
                .transformFeedbackDraw = true};
  }
}

constexpr VkQueueFamilyProperties kQueueFamily = {
    .queueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
    .queueCount = 1,
    .timestampValidBits = 64,
    .minImageTransferGranularity = {1, 1, 1}};

}  // namespace

void GetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  *properties = {.apiVersion = kApiVersion,
                 .driverVersion = CAPROCK_DRIVER_VERSION,
                 .deviceID = device->device_id(),
                 .deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU,
                 .limits = limits_of(device->traits)};
  set_text(properties->deviceName,
           fmt::format("Caprock {}: {}", device->name(),
                       device->target ? device->target->description() : "the NIR interpreter"));
  std::ranges::copy(device->cache_uuid, properties->pipelineCacheUUID);
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice device,
                                  VkPhysicalDeviceProperties2* properties) {
  GetPhysicalDeviceProperties(device, &properties->properties);
  fill_core_chain(*device, properties->pNext);
  fill_extension_chain(properties->pNext);
}

void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice, VkPhysicalDeviceMemoryProperties* memory) {
  *memory = {.memoryTypeCount = 1, .memoryHeapCount = 1};
  memory->memoryTypes[0].propertyFlags =
      VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  const VkDeviceSize host_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  memory->memoryHeaps[0] = {host_bytes / 2, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
}

void GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice device,
                                        VkPhysicalDeviceMemoryProperties2* memory) {
  GetPhysicalDeviceMemoryProperties(device, &memory->memoryProperties);
}

void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice, uint32_t* count,
                                            VkQueueFamilyProperties* families) {
  enumerate(std::span(&kQueueFamily, 1), count, families);
}

void GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice, uint32_t* count,
                                             VkQueueFamilyProperties2* families) {
  enumerate(1, count, families, [](VkQueueFamilyProperties2& family, uint32_t) {
    family.queueFamilyProperties = kQueueFamily;
  });
}

}  // namespace caprock::vk
