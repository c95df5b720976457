#pragma once

#include <deque>

#include "vulkan/image.h"
#include "vulkan/memory.h"

namespace caprock::vk {

struct SwapchainImage {
  SwapchainImage(Device& device, const VkImageCreateInfo& info);

  VkImage_T image;
  DeviceMemory memory;
};

struct Swapchain {
  VkSurfaceKHR surface = nullptr;
  VkExtent2D size{};
  std::deque<SwapchainImage> images;
  std::deque<uint32_t> free_images;
};

}  // namespace caprock::vk

struct VkSwapchainKHR_T : caprock::vk::Swapchain {};
