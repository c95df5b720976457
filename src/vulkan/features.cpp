// The optional features of a physical device.

#include "vulkan/instance.h"

namespace caprock::vk {
namespace {

constexpr size_t kCoreFeatures = sizeof(VkPhysicalDeviceFeatures) / sizeof(VkBool32);

VkPhysicalDeviceFeatures core_features(const PhysicalDevice& device) {
  return {.robustBufferAccess = true,
          .fullDrawIndexUint32 = true,
          .imageCubeArray = true,
          .independentBlend = true,
          .sampleRateShading = true,
          .dualSrcBlend = true,
          .logicOp = true,
          .multiDrawIndirect = true,
          .drawIndirectFirstInstance = true,
          .depthClamp = true,
          .depthBiasClamp = true,
          .fillModeNonSolid = true,
          .depthBounds = true,
          .wideLines = true,
          .largePoints = true,
          .alphaToOne = true,
          .multiViewport = true,
          .samplerAnisotropy = true,
          .textureCompressionBC = true,
          .occlusionQueryPrecise = true,
          .pipelineStatisticsQuery = true,
          .vertexPipelineStoresAndAtomics = true,
          .fragmentStoresAndAtomics = true,
          .shaderImageGatherExtended = true,
          .shaderStorageImageExtendedFormats = true,
          .shaderStorageImageReadWithoutFormat = true,
          .shaderStorageImageWriteWithoutFormat = true,
          .shaderUniformBufferArrayDynamicIndexing = true,
          .shaderSampledImageArrayDynamicIndexing = true,
          .shaderStorageBufferArrayDynamicIndexing = true,
          .shaderStorageImageArrayDynamicIndexing = true,
          .shaderClipDistance = true,
          .shaderCullDistance = true,
          .shaderFloat64 = device.has_doubles(),
          .shaderInt64 = true,
          .shaderInt16 = device.traits.has_narrow_storage,
          .shaderResourceMinLod = true,
          .inheritedQueries = true};
}

// Each structure of features is a header and then nothing but VkBool32.
std::span<VkBool32> features_in(VkBaseOutStructure& structure) {
  return {reinterpret_cast<VkBool32*>(&structure + 1), feature_count(structure.sType)};
}

template <class Features>
Features& as(VkBaseOutStructure& structure) {
  return reinterpret_cast<Features&>(structure);
}

// A structure that is not named here has all of its features.
void fill_features(const DeviceTraits& traits, VkBaseOutStructure& structure) {
  const std::span<VkBool32> features = features_in(structure);
  std::ranges::fill(features, false);
  switch (structure.sType) {
    case kStructureType<VkPhysicalDeviceProtectedMemoryFeatures>:
    case kStructureType<VkPhysicalDeviceSamplerYcbcrConversionFeatures>:
    case kStructureType<VkPhysicalDeviceVariablePointersFeatures>: break;
    case kStructureType<VkPhysicalDevice16BitStorageFeatures>:
    case kStructureType<VkPhysicalDevice8BitStorageFeatures>:
    case kStructureType<VkPhysicalDeviceShaderFloat16Int8Features>:
      std::ranges::fill(features, traits.has_narrow_storage);
      break;
    case kStructureType<VkPhysicalDeviceBufferDeviceAddressFeatures>:
      as<VkPhysicalDeviceBufferDeviceAddressFeatures>(structure).bufferDeviceAddress =
          traits.has_device_addresses;
      break;
    case kStructureType<VkPhysicalDeviceMultiviewFeatures>:
      as<VkPhysicalDeviceMultiviewFeatures>(structure).multiview = true;
      break;
    case kStructureType<VkPhysicalDeviceTransformFeedbackFeaturesEXT>:
      as<VkPhysicalDeviceTransformFeedbackFeaturesEXT>(structure).transformFeedback = true;
      break;
    case kStructureType<VkPhysicalDeviceLineRasterizationFeaturesEXT>: {
      auto& lines = as<VkPhysicalDeviceLineRasterizationFeaturesEXT>(structure);
      lines.rectangularLines = lines.stippledRectangularLines = true;
      lines.bresenhamLines = lines.stippledBresenhamLines = true;
      break;
    }
    default: std::ranges::fill(features, true);
  }
}

bool includes(const void* supported, const void* wanted, size_t count) {
  for (size_t i = 0; i < count; ++i)
    if (static_cast<const VkBool32*>(wanted)[i] && !static_cast<const VkBool32*>(supported)[i])
      return false;
  return true;
}

}  // namespace

bool has_features(const PhysicalDevice& device, const VkDeviceCreateInfo& info) {
  const VkPhysicalDeviceFeatures core = core_features(device);
  const auto* chained = find_chained<VkPhysicalDeviceFeatures2>(info.pNext);
  const VkPhysicalDeviceFeatures* wanted = chained ? &chained->features : info.pEnabledFeatures;
  if (wanted && !includes(&core, wanted, kCoreFeatures)) return false;

  for (const auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link;
       link = link->pNext) {
    struct {
      VkBaseOutStructure header;
      VkBool32 features[kCoreFeatures];
    } supported{{link->sType}};
    fill_features(device.traits, supported.header);
    if (!includes(supported.features, link + 1, feature_count(link->sType))) return false;
  }
  return true;
}

void GetPhysicalDeviceFeatures(VkPhysicalDevice device, VkPhysicalDeviceFeatures* features) {
  *features = core_features(*device);
}

void GetPhysicalDeviceFeatures2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
  features->features = core_features(*device);
  for (auto* link = static_cast<VkBaseOutStructure*>(features->pNext); link; link = link->pNext)
    fill_features(device->traits, *link);
}

}  // namespace caprock::vk
