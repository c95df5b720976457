#include "vulkan/sync.h"

#include "vulkan/command_buffer.h"
#include "vulkan/device.h"

namespace caprock::vk {
namespace {

template <class IsReady>
VkResult wait_for_several(Device& device, uint32_t count, bool all, uint64_t timeout,
                          IsReady is_ready) {
  return device.monitor.wait(timeout, [&] {
    uint32_t ready = 0;
    for (uint32_t i = 0; i < count; ++i) ready += is_ready(i);
    return all ? ready == count : ready > 0;
  });
}

VkResult set_event(Device& device, Event& event, bool set) {
  device.monitor.change([&] { event.set = set; });
  return VK_SUCCESS;
}

}  // namespace

VkResult CreateFence(VkDevice, const VkFenceCreateInfo* info, const VkAllocationCallbacks*,
                     VkFence* fence) {
  return create(fence, (info->flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0);
}

void DestroyFence(VkDevice, VkFence fence, const VkAllocationCallbacks*) { delete fence; }

VkResult ResetFences(VkDevice device, uint32_t count, const VkFence* fences) {
  device->monitor.change([&] {
    for (VkFence fence : std::span(fences, count)) fence->signaled = false;
  });
  return VK_SUCCESS;
}

VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all,
                       uint64_t timeout) {
  return wait_for_several(*device, count, all, timeout,
                          [&](uint32_t i) { return fences[i]->signaled; });
}

VkResult GetFenceStatus(VkDevice device, VkFence fence) {
  const VkResult result = WaitForFences(device, 1, &fence, true, 0);
  return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

VkResult CreateSemaphore(VkDevice, const VkSemaphoreCreateInfo* info, const VkAllocationCallbacks*,
                         VkSemaphore* semaphore) {
  const auto* type = find_chained<VkSemaphoreTypeCreateInfo>(info->pNext);
  const bool is_timeline = type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
  return create(semaphore, is_timeline, is_timeline ? type->initialValue : 0);
}

void DestroySemaphore(VkDevice, VkSemaphore semaphore, const VkAllocationCallbacks*) {
  delete semaphore;
}

VkResult GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t* value) {
  return device->monitor.wait(0, [&] {
    *value = semaphore->value;
    return true;
  });
}

VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
  return wait_for_several(
      *device, info->semaphoreCount, !(info->flags & VK_SEMAPHORE_WAIT_ANY_BIT), timeout,
      [&](uint32_t i) { return info->pSemaphores[i]->value >= info->pValues[i]; });
}

VkResult SignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo* info) {
  device->monitor.change([&] { info->semaphore->value = info->value; });
  return VK_SUCCESS;
}

VkResult CreateEvent(VkDevice, const VkEventCreateInfo*, const VkAllocationCallbacks*,
                     VkEvent* event) {
  return create(event, false);
}

void DestroyEvent(VkDevice, VkEvent event, const VkAllocationCallbacks*) { delete event; }

VkResult SetEvent(VkDevice device, VkEvent event) { return set_event(*device, *event, true); }

VkResult ResetEvent(VkDevice device, VkEvent event) { return set_event(*device, *event, false); }

VkResult GetEventStatus(VkDevice device, VkEvent event) {
  const VkResult result = device->monitor.wait(0, [&] { return event->set; });
  if (result == VK_ERROR_DEVICE_LOST) return result;
  return result == VK_SUCCESS ? VK_EVENT_SET : VK_EVENT_RESET;
}

void CmdSetEvent(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags) {
  commands->record([=](Execution& run) { set_event(run.device, *event, true); });
}

void CmdResetEvent(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags) {
  commands->record([=](Execution& run) { set_event(run.device, *event, false); });
}

void CmdWaitEvents(VkCommandBuffer commands, uint32_t count, const VkEvent* events,
                   VkPipelineStageFlags, VkPipelineStageFlags, uint32_t, const VkMemoryBarrier*,
                   uint32_t, const VkBufferMemoryBarrier*, uint32_t, const VkImageMemoryBarrier*) {
  commands->record([awaited = copy_of(events, count)](Execution& run) {
    wait_for_several(run.device, awaited.size(), true, UINT64_MAX,
                     [&](uint32_t i) { return awaited[i]->set; });
  });
}

// Each command ends before the next starts, and images have one layout.
void CmdPipelineBarrier(VkCommandBuffer, VkPipelineStageFlags, VkPipelineStageFlags,
                        VkDependencyFlags, uint32_t, const VkMemoryBarrier*, uint32_t,
                        const VkBufferMemoryBarrier*, uint32_t, const VkImageMemoryBarrier*) {}

}  // namespace caprock::vk
