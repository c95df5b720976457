#include "vulkan/queue.h"

#include <cfenv>

#include "vulkan/command_buffer.h"
#include "vulkan/log.h"

namespace caprock::vk {
namespace {

// The values of binary semaphores may be missing, and mean nothing.
std::vector<SemaphoreValue> with_values(std::span<const VkSemaphore> semaphores,
                                        const uint64_t* values) {
  std::vector<SemaphoreValue> result;
  for (size_t i = 0; i < semaphores.size(); ++i)
    result.push_back({semaphores[i], semaphores[i]->is_timeline ? values[i] : 1});
  return result;
}

}  // namespace

VkResult Queue::submit(Submission submission) {
  device_.monitor.change([&] { pending_.push_back(std::move(submission)); });
  return device_.monitor.wait(0, [] { return true; });
}

VkResult Queue::wait_idle() {
  return device_.monitor.wait(UINT64_MAX, [&] { return pending_.empty(); });
}

void Queue::serve() {
  // The host program may flush denormals, and a thread starts with its maker's modes.
  std::fesetenv(FE_DFL_ENV);
  const Submission* next = nullptr;
  const auto can_start = [&] {
    next = pending_.empty() ? nullptr : &pending_.front();
    return next && std::ranges::all_of(next->waits, [](const SemaphoreValue& wait) {
             return wait.semaphore->value >= wait.value;
           });
  };
  while (device_.monitor.wait(UINT64_MAX, can_start) == VK_SUCCESS) {
    if (!run(*next)) return device_.monitor.lose();
    device_.monitor.change([&] {
      for (const SemaphoreValue& wait : next->waits)
        if (!wait.semaphore->is_timeline) wait.semaphore->value = 0;
      for (const SemaphoreValue& signal : next->signals) signal.semaphore->value = signal.value;
      if (next->fence) next->fence->signaled = true;
      pending_.pop_front();
    });
  }
}

bool Queue::run(const Submission& submission) {
  try {
    for (VkCommandBuffer commands : submission.command_buffers) {
      Execution execution(device_);
      commands->execute(execution);
    }
    return true;
  } catch (const std::exception& error) {
    report("error: {} is lost: {}", device_.physical.name(), error.what());
    return false;
  }
}

VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* submits, VkFence fence) {
  for (const VkSubmitInfo& info : std::span(submits, count)) {
    const auto* values = find_chained<VkTimelineSemaphoreSubmitInfo>(info.pNext);
    queue->submit({with_values({info.pWaitSemaphores, info.waitSemaphoreCount},
                               values ? values->pWaitSemaphoreValues : nullptr),
                   copy_of(info.pCommandBuffers, info.commandBufferCount),
                   with_values({info.pSignalSemaphores, info.signalSemaphoreCount},
                               values ? values->pSignalSemaphoreValues : nullptr)});
  }
  return queue->submit({.fence = fence});
}

VkResult QueueWaitIdle(VkQueue queue) { return queue->wait_idle(); }

}  // namespace caprock::vk
