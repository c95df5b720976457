// What all surfaces offer, and the headless one.

#include "vulkan/wsi/surface.h"

#include "vulkan/device_limits.h"

namespace caprock::vk {
namespace {

class HeadlessSurface final : public VkSurfaceKHR_T {
 public:
  bool is_supported() const override { return true; }
  std::optional<VkExtent2D> size() const override { return kAnySize; }
  void show(const sim::ImageLevel& /*picture*/) const override {}
};

}  // namespace

VkResult CreateHeadlessSurfaceEXT(VkInstance, const VkHeadlessSurfaceCreateInfoEXT*,
                                  const VkAllocationCallbacks*, VkSurfaceKHR* surface) {
  *surface = new HeadlessSurface;
  return VK_SUCCESS;
}

void DestroySurfaceKHR(VkInstance, VkSurfaceKHR surface, const VkAllocationCallbacks*) {
  delete surface;
}

VkResult GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice, uint32_t, VkSurfaceKHR surface,
                                            VkBool32* supported) {
  *supported = surface->is_supported();
  return VK_SUCCESS;
}

VkResult GetPhysicalDeviceSurfaceCapabilitiesKHR(VkPhysicalDevice, VkSurfaceKHR surface,
                                                 VkSurfaceCapabilitiesKHR* capabilities) {
  const std::optional<VkExtent2D> size = surface->size();
  if (!size) return VK_ERROR_SURFACE_LOST_KHR;
  const bool is_free = size->width == VkSurfaceKHR_T::kAnySize.width;
  *capabilities = {.minImageCount = 2,
                   .currentExtent = *size,
                   .minImageExtent = is_free ? VkExtent2D{1, 1} : *size,
                   .maxImageExtent = is_free ? VkExtent2D{kMaxImageSize, kMaxImageSize} : *size,
                   .maxImageArrayLayers = 1,
                   .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                   .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                   .supportedCompositeAlpha =
                       VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR | VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR,
                   .supportedUsageFlags =
                       VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                       VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                       VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT};
  return VK_SUCCESS;
}

VkResult GetPhysicalDeviceSurfaceFormatsKHR(VkPhysicalDevice, VkSurfaceKHR, uint32_t* count,
                                            VkSurfaceFormatKHR* formats) {
  constexpr VkSurfaceFormatKHR kFormats[] = {
      {VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
      {VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR}};
  return enumerate(kFormats, count, formats);
}

// There is no refresh to wait for, so each mode shows an image at once.
VkResult GetPhysicalDeviceSurfacePresentModesKHR(VkPhysicalDevice, VkSurfaceKHR, uint32_t* count,
                                                 VkPresentModeKHR* modes) {
  constexpr VkPresentModeKHR kModes[] = {VK_PRESENT_MODE_IMMEDIATE_KHR, VK_PRESENT_MODE_MAILBOX_KHR,
                                         VK_PRESENT_MODE_FIFO_KHR};
  return enumerate(kModes, count, modes);
}

VkResult GetPhysicalDevicePresentRectanglesKHR(VkPhysicalDevice, VkSurfaceKHR surface,
                                               uint32_t* count, VkRect2D* rects) {
  const VkRect2D whole[] = {{{0, 0}, surface->size().value_or(VkExtent2D{})}};
  return enumerate(whole, count, rects);
}

VkResult GetDeviceGroupPresentCapabilitiesKHR(VkDevice,
                                              VkDeviceGroupPresentCapabilitiesKHR* capabilities) {
  *capabilities = {
      capabilities->sType, capabilities->pNext, {1}, VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR};
  return VK_SUCCESS;
}

VkResult GetDeviceGroupSurfacePresentModesKHR(VkDevice, VkSurfaceKHR,
                                              VkDeviceGroupPresentModeFlagsKHR* modes) {
  *modes = VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR;
  return VK_SUCCESS;
}

}  // namespace caprock::vk
