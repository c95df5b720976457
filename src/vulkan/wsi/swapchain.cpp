#include "vulkan/wsi/swapchain.h"

#include "vulkan/queue.h"
#include "vulkan/wsi/surface.h"

namespace caprock::vk {
namespace {

VkResult status_of(const Swapchain& swapchain) {
  const std::optional<VkExtent2D> size = swapchain.surface->size();
  if (!size) return VK_ERROR_SURFACE_LOST_KHR;
  const bool fits = size->width == VkSurfaceKHR_T::kAnySize.width ||
                    (size->width == swapchain.size.width && size->height == swapchain.size.height);
  return fits ? VK_SUCCESS : VK_SUBOPTIMAL_KHR;
}

VkResult present(Swapchain& swapchain, uint32_t index) {
  swapchain.surface->show(swapchain.images[index].image.slices(Image::kTexels, 0).levels[0]);
  swapchain.free_images.push_back(index);
  return status_of(swapchain);
}

}  // namespace

SwapchainImage::SwapchainImage(Device& device, const VkImageCreateInfo& info)
    : image(info), memory(device, image.bytes()) {
  image.bind(memory.view().bytes.data());
}

VkResult CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR* info,
                            const VkAllocationCallbacks*, VkSwapchainKHR* handle) {
  if (!planes_of(info->imageFormat).texels) return VK_ERROR_INITIALIZATION_FAILED;
  const VkImageCreateInfo image{.imageType = VK_IMAGE_TYPE_2D,
                                .format = info->imageFormat,
                                .extent = {info->imageExtent.width, info->imageExtent.height, 1},
                                .mipLevels = 1,
                                .arrayLayers = 1,
                                .samples = VK_SAMPLE_COUNT_1_BIT};
  auto swapchain = std::make_unique<VkSwapchainKHR_T>();
  swapchain->surface = info->surface;
  swapchain->size = info->imageExtent;
  for (uint32_t i = 0; i < info->minImageCount; ++i) {
    swapchain->images.emplace_back(*device, image);
    swapchain->free_images.push_back(i);
  }
  *handle = swapchain.release();
  return VK_SUCCESS;
}

void DestroySwapchainKHR(VkDevice, VkSwapchainKHR swapchain, const VkAllocationCallbacks*) {
  delete swapchain;
}

VkResult GetSwapchainImagesKHR(VkDevice, VkSwapchainKHR swapchain, uint32_t* count,
                               VkImage* images) {
  return enumerate(swapchain->images.size(), count, images,
                   [&](VkImage& image, uint32_t i) { image = &swapchain->images[i].image; });
}

// Presenting gives an image back at once, so if none is free, waiting would not help.
VkResult AcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout,
                             VkSemaphore semaphore, VkFence fence, uint32_t* index) {
  const VkResult status = status_of(*swapchain);
  if (status < 0) return status;
  if (swapchain->free_images.empty()) return timeout ? VK_TIMEOUT : VK_NOT_READY;
  *index = swapchain->free_images.front();
  swapchain->free_images.pop_front();
  device->monitor.change([&] {
    if (semaphore) semaphore->value = 1;
    if (fence) fence->signaled = true;
  });
  return status;
}

VkResult AcquireNextImage2KHR(VkDevice device, const VkAcquireNextImageInfoKHR* info,
                              uint32_t* index) {
  return AcquireNextImageKHR(device, info->swapchain, info->timeout, info->semaphore, info->fence,
                             index);
}

// On the caller's thread, because a program's X connection may not be ready for ours.
VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR* info) {
  Submission waiting;
  for (VkSemaphore semaphore : std::span(info->pWaitSemaphores, info->waitSemaphoreCount))
    waiting.waits.push_back({semaphore});
  queue->submit(std::move(waiting));
  const VkResult idle = queue->wait_idle();

  VkResult worst = idle;
  for (uint32_t i = 0; i < info->swapchainCount; ++i) {
    const VkResult result =
        idle == VK_SUCCESS ? present(*info->pSwapchains[i], info->pImageIndices[i]) : idle;
    if (info->pResults) info->pResults[i] = result;
    if (result < 0 || worst == VK_SUCCESS) worst = result;
  }
  return worst;
}

}  // namespace caprock::vk
